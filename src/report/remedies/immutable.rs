//! Ways to change a field that the server holds fixed: the object has to be made anew.

use super::commands::Commands;
use crate::engine::verdict::{Outcome, Surroundings, amount};
use crate::object::{ObjectRef, Value, items, json};
use crate::report::plan::Remedy;

pub fn remedies(
    outcome: &Outcome,
    surroundings: &Surroundings,
    commands: &Commands<'_>,
) -> Vec<Remedy> {
    let object = &outcome.object;
    let keep = Remedy::saying("Keep the field as it is, through the chart's values");
    let (Some(before), Some(after)) = (&outcome.before, &outcome.after) else { return vec![keep] };
    let delete = |cost: &str| {
        Remedy::saying(format!("Delete it, and the upgrade creates it anew. {cost}"))
            .running([commands.delete(object)])
    };
    let orphan = commands.kubectl("delete", object, &["--cascade=orphan"]);
    let keeps_its_pods = before["spec"]["selector"] == after["spec"]["selector"];
    let deletes_claims =
        before["spec"]["persistentVolumeClaimRetentionPolicy"]["whenDeleted"] == "Delete";
    match (object.group(), object.kind.as_str()) {
        ("apps", "StatefulSet") if keeps_its_pods => {
            let resizes = resize_claims(object, before, after, surroundings, commands);
            let summary = if resizes.is_empty() {
                "Delete only the StatefulSet, and the upgrade creates it anew. Its pods keep running, \
                 and the claims that exist stay as they are"
            } else {
                "Resize its claims, which their storage class must allow, and delete only the \
                 StatefulSet. Its pods keep running, and the upgrade creates it anew"
            };
            vec![Remedy::saying(summary).running(resizes).running([orphan]), keep]
        }
        ("apps", "StatefulSet") if deletes_claims => vec![keep, delete("Its claims are deleted too, with their data")],
        ("apps", "StatefulSet") => vec![delete("Its pods are down until then, and its claims stay"), keep],
        ("apps", _) => vec![
            delete("Its pods are down until then"),
            Remedy::saying("Delete it without its pods. They keep serving beside the new ones, until you delete them")
                .running([orphan]),
            keep,
        ],
        ("batch", "Job") | ("", "Pod") => vec![delete("It then runs again, and its logs are lost"), keep],
        ("", "Service") => vec![delete("It is down until then, and may get other addresses"), keep],
        ("", "PersistentVolumeClaim" | "PersistentVolume") => {
            vec![keep, delete("Its data is lost unless the volume is retained")]
        }
        ("apiextensions.k8s.io", _) => vec![keep, delete("All its custom resources are deleted with it")],
        ("", "ConfigMap" | "Secret") => vec![delete("A pod that starts in between cannot read it"), keep],
        ("rbac.authorization.k8s.io", _) => vec![delete("Its subjects lack those rights until then"), keep],
        ("storage.k8s.io" | "scheduling.k8s.io" | "networking.k8s.io" | "node.k8s.io" | "discovery.k8s.io" | "", _) => {
            vec![delete("What already uses it keeps the old settings"), keep]
        }
        _ => vec![keep, delete("Its controller may then delete what it stands for")],
    }
}

/// A patch for each existing claim whose template grows.
fn resize_claims(
    set: &ObjectRef,
    before: &Value,
    after: &Value,
    surroundings: &Surroundings,
    commands: &Commands<'_>,
) -> Vec<String> {
    let size = |claim: &Value| claim["spec"]["resources"]["requests"]["storage"].clone();
    let mut patches = Vec::new();
    for template in items(&after["spec"]["volumeClaimTemplates"]) {
        let Some(name) = template["metadata"]["name"].as_str() else { continue };
        let existed = items(&before["spec"]["volumeClaimTemplates"])
            .iter()
            .any(|old| old["metadata"]["name"] == name);
        let prefix = format!("{name}-{}-", set.name);
        for (claim, live) in &surroundings.found {
            let is_its_claim = claim.is("", "PersistentVolumeClaim")
                && claim.namespace == set.namespace
                && claim
                    .name
                    .strip_prefix(&prefix)
                    .is_some_and(|ordinal| ordinal.parse::<u32>().is_ok());
            if existed && is_its_claim && amount(&size(&live.body)) < amount(&size(template)) {
                patches.push(commands.patch(
                    claim,
                    &json!({"spec": {"resources": {"requests": {"storage": size(template)}}}}),
                ));
            }
        }
    }
    patches
}
