//! Ways out of the blockers that concern one object.

use super::commands::Commands;
use super::immutable;
use super::release::missing_namespace;
use crate::engine::blocker::{Blocker, Cause, Obstacle};
use crate::engine::drift::is_controller;
use crate::engine::verdict::Surroundings;
use crate::engine::verdict::{Endpoint, Outcome, storage_class_of};
use crate::model::ownership::Owner;
use crate::object::{ObjectRef, json};
use crate::report::manifests;
use crate::report::plan::Remedy;
use crate::report::preview::{Forecast, Preview};

const FIX_THE_CHART: &str = "Correct it in the chart or its values";

pub fn remedies(
    blocker: &Blocker,
    object: &ObjectRef,
    preview: &Preview,
    commands: &Commands<'_>,
) -> Vec<Remedy> {
    let Some(forecast) = preview.forecast() else {
        let outcomes = manifests::outcomes(&preview.old.resources, &preview.new.resources);
        let outcome = outcomes.iter().find(|outcome| outcome.object == *object);
        let remedies = |outcome| immutable::remedies(outcome, &Surroundings::default(), commands);
        return outcome.map(remedies).unwrap_or_default();
    };
    let outcome = forecast.verdict.outcomes.iter().find(|outcome| outcome.object == *object);
    let advice = |summary: &str| vec![Remedy::saying(summary)];
    let without_hooks = |summary: &str| {
        let skip = Remedy::saying("Run none of the chart's hooks, and do their work yourself")
            .with(["--no-hooks"]);
        vec![Remedy::saying(summary), skip]
    };
    match &blocker.cause {
        Cause::Immutable | Cause::RefusedAsImmutable(_) => match outcome {
            Some(outcome) => immutable::remedies(outcome, &forecast.surroundings, commands),
            None => vec![delete_hook(object, commands)],
        },
        Cause::Conflict { .. } if outcome.is_none() => vec![delete_hook(object, commands)],
        Cause::Conflict { manager } => conflict(manager, preview, commands),
        Cause::NotOwned { owner, has_conflicts } => {
            adoption(object, owner.as_ref(), *has_conflicts, forecast, commands)
        }
        Cause::AlsoInDefinitions => {
            let adopt = Remedy::saying(
                "Let the release adopt it. An uninstall then deletes it with all its resources",
            );
            let skip = Remedy::saying(
                "Create nothing from crds/. Templates of those kinds then fail on this install",
            );
            let adopt =
                forecast.intent.helm.has_take_ownership.then(|| adopt.with(["--take-ownership"]));
            adopt.into_iter().chain([skip.with(["--skip-crds"])]).collect()
        }
        Cause::CreatedEarlier if object.is("", "Namespace") => {
            vec![missing_namespace(&object.name, preview, commands)]
        }
        Cause::CreatedEarlier => {
            advice("Keep it in one place of the chart only, or give each copy its own name")
        }
        Cause::NotInOldManifest => {
            vec![
                Remedy::saying("Delete it, and Helm creates it anew. What it holds is lost")
                    .running([commands.delete(object)]),
            ]
        }
        Cause::KindNotServed { is_defined_in_templates: true } => advice(
            "Install the CRD first, for example by one upgrade with this object switched off",
        ),
        Cause::KindNotServed { .. } | Cause::HookKindNotServed => {
            advice("Install its CRD first, or use an API version that the cluster serves")
        }
        Cause::StoredKindNotServed => {
            advice("Serve that API again, or rewrite the record with Helm's mapkubeapis plugin")
        }
        Cause::HookInTheWay => vec![delete_hook(object, commands)],
        Cause::HookWithoutName => without_hooks("Give the hook a name"),
        Cause::HookNeeds(_) => without_hooks(
            "Make what it needs a hook too, with a lower weight, or run the hook later",
        ),
        Cause::PastedBookkeeping => advice("Remove that field from the template"),
        Cause::AmbiguousItem => vec![
            Remedy::saying("Apply client-side, for this upgrade and the later ones")
                .with(["--server-side=false"]),
            Remedy::saying("List the item only once in the chart or its values"),
        ],
        Cause::Obstructed(obstacle, _) => {
            vec![obstacle_remedy(obstacle, outcome, preview, forecast, commands)]
        }
        _ => advice(FIX_THE_CHART),
    }
}

fn delete_hook(hook: &ObjectRef, commands: &Commands<'_>) -> Remedy {
    Remedy::saying("Delete what the earlier run left, with any logs or data in it")
        .running([commands.delete(hook)])
}

fn conflict(manager: &str, preview: &Preview, commands: &Commands<'_>) -> Vec<Remedy> {
    let (force, yield_it) = if is_controller(manager) {
        (
            format!(
                "Overwrite it, and every other conflict. {manager} may set it again, and block the next upgrade"
            ),
            format!("Leave the field to {manager} for good, by dropping it from the chart"),
        )
    } else {
        (
            "Overwrite that edit, and every other conflict, with the chart's value".to_owned(),
            commands.advice_on_keeping(preview),
        )
    };
    vec![Remedy::saying(force).with(["--force-conflicts"]), Remedy::saying(yield_it)]
}

fn adoption(
    object: &ObjectRef,
    owner: Option<&Owner>,
    has_conflicts: bool,
    forecast: &Forecast,
    commands: &Commands<'_>,
) -> Vec<Remedy> {
    let cost = match owner {
        Some(owner) => {
            format!("The release {owner} still lists it, and deletes it when it drops it")
        }
        None => "The chart's values overwrite its own, and an uninstall deletes it".to_owned(),
    };
    let force = has_conflicts.then_some("--force-conflicts");
    let mut remedies = Vec::new();
    if forecast.intent.helm.has_take_ownership {
        let summary = format!("Adopt it, and every other object that is in the way. {cost}");
        remedies.push(Remedy::saying(summary).with(["--take-ownership"]).with(force));
    }
    let mark = commands.mark_as_owned(object, &forecast.intent.owner);
    remedies.push(
        Remedy::saying(format!("Adopt this object alone. {cost}")).running([mark]).with(force),
    );
    remedies
}

fn obstacle_remedy(
    obstacle: &Obstacle,
    outcome: Option<&Outcome>,
    preview: &Preview,
    forecast: &Forecast,
    commands: &Commands<'_>,
) -> Remedy {
    match obstacle {
        Obstacle::MissingNamespace(name) => missing_namespace(name, preview, commands),
        Obstacle::TerminatingNamespace => Remedy::saying("Wait until the namespace is gone, and create it again"),
        Obstacle::Quota(name) => Remedy::saying(format!("Ask for less in the values, or have the quota {name} raised")),
        Obstacle::LimitRange => {
            Remedy::saying("Ask for an amount within the namespace's limit range, or have that changed")
        }
        Obstacle::StorageClass => {
            let class = outcome.and_then(|outcome| storage_class_of(outcome.before.as_ref()?));
            match class.filter(|class| !forecast.surroundings.absent.contains(class)) {
                Some(class) => {
                    Remedy::saying("Allow expansion for every claim of that class. Its driver must support that")
                        .running([commands.patch(&class, &json!({"allowVolumeExpansion": true}))])
                }
                None => Remedy::saying("Keep the claim's size, or move its data to a new claim"),
            }
        }
        Obstacle::NodePort => match outcome.and_then(|outcome| dropped_holder(outcome, forecast)) {
            Some(holder) => Remedy::saying(
                "Delete the Service that the upgrade drops anyway. The port is closed until the upgrade has run",
            )
            .running([commands.delete(holder)]),
            None => Remedy::saying("Choose another node port, or leave it out and let the server choose"),
        },
        Obstacle::ClusterIp => match outcome.and_then(|outcome| dropped_holder(outcome, forecast)) {
            Some(holder) => Remedy::saying(
                "Delete the Service that the upgrade drops anyway. The address is dead until the upgrade has run",
            )
            .running([commands.delete(holder)]),
            None => Remedy::saying("Choose another cluster IP, or leave it out and let the server choose"),
        },
        Obstacle::PodSecurity => Remedy::saying("Meet the namespace's Pod Security level, or have that lowered"),
        Obstacle::Webhook(name) => {
            Remedy::saying(format!("Meet what the webhook {name} asks, or repair it if it is down"))
        }
        Obstacle::Policy(name) => {
            Remedy::saying(format!("Meet what the policy {name} asks, or have an exception made"))
        }
        Obstacle::MissingReference => Remedy::saying("Create what it refers to first"),
        Obstacle::Plugin => Remedy::saying(FIX_THE_CHART),
    }
}

/// The Service that the same upgrade deletes too late to free its node port or cluster IP.
fn dropped_holder<'a>(service: &Outcome, forecast: &'a Forecast) -> Option<&'a ObjectRef> {
    let wanted = Endpoint::all_of(service.after.as_ref()?);
    let mut dropped = forecast
        .verdict
        .outcomes
        .iter()
        .filter(|other| other.after.is_none() && other.object.is("", "Service"));
    let holder = dropped.find(|other| {
        other.before.as_ref().is_some_and(|before| !Endpoint::all_of(before).is_disjoint(&wanted))
    })?;
    Some(&holder.object)
}
