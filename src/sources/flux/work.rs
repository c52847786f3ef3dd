//! Turns the fate of one HelmRelease into tasks for the pipeline.

use super::charts::Search;
use super::cluster::Cluster;
use super::fate::Fate;
use super::inputs::{Inputs, part_of};
use super::tools::Tools;
use super::tree::Tree;
use crate::flux::{Deployed, HelmRelease, Identity, Key, Object, Steering};
use crate::io::helm::{ChartSource, HeldFile, RenderOptions, ValuesInput};
use crate::model::manifest::Manifest;
use crate::model::operation::ApplyFlags;
use crate::model::ownership::Owner;
use crate::pipeline::{
    Against, ChartSpec, EvidenceMode, How, IfAbsent, NewSide, ReleaseName, Task,
};
use crate::report::Remark;
use crate::report::plan::FindingKind;
use crate::values::{Reuse, SetKind, compose};
use anyhow::{Context, Result};
use serde_json::Value;
use std::sync::Arc;

pub struct Workshop<'a> {
    pub tools: &'a Tools,
    pub cluster: &'a Cluster,
    pub evidence: EvidenceMode,
    pub asks_why: bool,
}

/// One thing that helm-controller has Helm do.
pub struct Work {
    pub release: ReleaseName,
    pub task: Task,
    pub remarks: Vec<Remark>,
    /// The chart's name and version.
    label: (String, String),
}

pub(super) fn release_name(identity: Identity) -> ReleaseName {
    ReleaseName {
        name: identity.name,
        namespace: Some(identity.namespace),
        storage_namespace: Some(identity.storage_namespace),
    }
}

fn reinstall(key: &Key, what: &str) -> Remark {
    let mut message = format!(
        "{key} gets another {what}, so Flux uninstalls the release and installs it anew. What the uninstall deletes is lost"
    );
    if what == "target namespace" {
        message +=
            ", and objects whose templates name no namespace are left running in the old one";
    }
    Remark::finding(FindingKind::Reinstall, message)
}

fn nothing_deployed(reason: &str) -> Remark {
    Remark::finding(FindingKind::Undelivered, format!("Flux deploys nothing: {reason}"))
}

impl Work {
    fn new(identity: Identity, task: Task) -> Self {
        Self {
            release: release_name(identity),
            task,
            remarks: Vec::new(),
            label: Default::default(),
        }
    }

    fn remarking(mut self, remark: impl IntoIterator<Item = Remark>) -> Self {
        self.remarks.extend(remark);
        self
    }

    pub(super) fn is_removal(&self) -> bool {
        matches!(self.task, Task::Uninstall { .. } | Task::Render(NewSide::Manifest(_)))
    }

    /// With no cluster, what Flux does follows from what the base would have deployed.
    pub(super) fn follow(&mut self, base: &Self) {
        let (Task::Render(NewSide::Chart(own)), Task::Render(NewSide::Chart(old))) =
            (&self.task, &base.task)
        else {
            return;
        };
        let is_same_but_for_files = self.label == base.label
            && own.chart != old.chart
            && (&own.values, &own.post_rendering) == (&old.values, &old.post_rendering);
        if is_same_but_for_files {
            let reason =
                format!("the chart's version is still {}, although it changed", self.label.1);
            (self.task, self.remarks) = (Task::Untouched, vec![nothing_deployed(&reason)]);
        }
    }
}

impl Workshop<'_> {
    fn live(&self, key: &Key) -> Option<&Object> {
        self.cluster.listed.get(key)
    }

    /// The release that a HelmRelease has now.
    fn deployed_identity(&self, key: &Key) -> Option<Identity> {
        let live = self.live(key)?;
        if self.cluster.is_connected() {
            Identity::of_status(live)
        } else {
            Some(live.spec::<HelmRelease>().ok()?.identity(key))
        }
    }

    /// As well as it can be told, for a report that only names the release.
    fn identity(&self, key: &Key, tree: &Tree) -> Identity {
        let spec = tree.objects.get(key).and_then(|own| own.object.spec::<HelmRelease>().ok());
        let named = spec.filter(|_| key.kind == "HelmRelease").map(|spec| spec.identity(key));
        named
            .or(self.deployed_identity(key))
            .unwrap_or_else(|| HelmRelease::default().identity(key))
    }

    pub(super) fn untouched(&self, key: &Key, tree: &Tree, remark: Option<Remark>) -> Work {
        Work::new(self.identity(key, tree), Task::Untouched).remarking(remark)
    }

    /// An uninstall comes before the install that replaces it.
    pub(super) async fn works(&self, key: &Key, fate: &Fate, tree: &Tree) -> Vec<Work> {
        let unknown =
            |reason: String| vec![Work::new(self.identity(key, tree), Task::Unknown(reason))];
        match fate {
            Fate::Deployed(inputs) => self
                .deployment(key, inputs, tree)
                .await
                .unwrap_or_else(|error| unknown(format!("{key}: {error:#}"))),
            Fate::Pruned => {
                let spec = self.live(key).and_then(|live| live.spec().ok()).unwrap_or_default();
                self.deployed_identity(key)
                    .map(|old| self.uninstall(key, &spec, old))
                    .into_iter()
                    .collect()
            }
            Fate::Left(reason) => {
                let remark = Remark::warning(format!(
                    "{key} is not in the checkout, and its release stays installed, as {reason}."
                ));
                vec![self.untouched(key, tree, Some(remark))]
            }
            Fate::Unknown(reason, _) => unknown(reason.clone()),
        }
    }

    fn steering(&self, key: &Key, release: &HelmRelease) -> Steering {
        Steering {
            helm_release: key.clone(),
            helm: self.cluster.controller.helm(),
            install_flags: release.install_flags(&self.cluster.controller),
            values: Value::Null,
            suspension: None,
            deployed: None,
            replaces: None,
            drift_detection: None,
            is_chart_from_git: false,
        }
    }

    fn how(&self, flags: ApplyFlags, steering: Steering) -> How {
        // No dry run can show what becomes of an object once it has been deleted.
        let evidence =
            if steering.replaces.is_some() { EvidenceMode::Local } else { self.evidence };
        How {
            flags,
            typed_flags: Vec::new(),
            against: Against::Live(evidence),
            steering: Some(steering.into()),
        }
    }

    fn uninstall(&self, key: &Key, release: &HelmRelease, old: Identity) -> Work {
        if !self.cluster.is_connected() {
            return Work::new(old, Task::Render(NewSide::Manifest(Manifest::default())));
        }
        let flags = ApplyFlags {
            is_in_wrong_namespace: release.identity(key).namespace != old.namespace,
            ..release.uninstall_flags(&self.cluster.controller)
        };
        let how = self.how(flags, self.steering(key, release));
        Work::new(
            old,
            Task::Uninstall {
                keep_history: release.uninstall.keep_history,
                ignore_not_found: true,
                how,
            },
        )
    }

    async fn deployment(&self, key: &Key, inputs: &Inputs, tree: &Tree) -> Result<Vec<Work>> {
        let (release, controller) = (&inputs.release, &self.cluster.controller);
        let search = Search {
            inputs: &inputs.chart,
            root: tree.checkout.as_ref().map(|checkout| checkout.source.root.as_path()),
            cluster: self.cluster,
            charts: &self.tools.charts,
            repositories: &self.tools.repositories,
        };
        let (draft, (values, given)) = tokio::try_join!(search.chart(), self.values(key, inputs))?;
        let (label, post_rendering) = (draft.label()?, release.post_rendering(key, controller));
        let deployed = self.live(key).and_then(|live| Deployed::of(live, &post_rendering));
        let (mut identity, old) = (release.identity(key), self.deployed_identity(key));
        let has_new_chart_name = deployed.as_ref().is_some_and(|own| own.chart_name != label.0)
            && release.reinstalls_for_chart_name();
        let mut novelty = old
            .as_ref()
            .and_then(|old| old.novelty(&identity))
            .or(has_new_chart_name.then_some("chart name"));
        let mut suspension = inputs.suspension.clone();
        if let (Some(reason), Some(old), Some(what)) = (&mut suspension, &old, novelty) {
            *reason += &format!(
                ". Once it is resumed, the new {what} has the release uninstalled and installed anew"
            );
            (identity, novelty) = (old.clone(), None);
        }

        let is_install = deployed.is_none() || novelty.is_some();
        let render = RenderOptions {
            enable_dns: controller.has_gate("AllowDNSLookups"),
            skip_schema_validation: if is_install { &release.install } else { &release.upgrade }
                .disable_schema_validation,
            ..RenderOptions::default()
        };
        let chart = ChartSpec {
            asks_why: self.asks_why,
            post_rendering: Some(Arc::new(post_rendering)),
            ..ChartSpec::new(
                &draft.folder.display().to_string(),
                ChartSource::default(),
                values,
                render,
            )
        };
        let mut remarks: Vec<Remark> =
            novelty.map(|what| reinstall(key, what)).into_iter().collect();
        remarks.extend(caveats(key, inputs, deployed.as_ref()));
        let to = NewSide::Chart(chart.into());
        let replaced = old.filter(|_| novelty.is_some());
        let task = match (self.cluster.is_connected(), suspension) {
            (false, None) => Task::Render(to),
            (false, Some(reason)) => {
                remarks.push(nothing_deployed(&reason));
                Task::Untouched
            }
            (true, suspension) => {
                let steering = Steering {
                    values: given,
                    suspension,
                    deployed: deployed.filter(|own| {
                        novelty.is_none()
                            && self.deployed_identity(key) == Some(release.identity(key))
                            && own.chart_name == label.0
                    }),
                    replaces: replaced
                        .clone()
                        .map(|old| Owner { name: old.name, namespace: old.namespace }),
                    drift_detection: Some(release.drift_detection.clone())
                        .filter(|_| !inputs.is_suspended_itself),
                    is_chart_from_git: inputs.chart.files.is_some()
                        || inputs.chart.source.kind == "GitRepository",
                    ..self.steering(key, release)
                };
                Task::Upgrade {
                    to,
                    if_absent: IfAbsent::Install,
                    how: self.how(release.upgrade_flags(controller), steering),
                }
            }
        };
        let removal = replaced.map(|old| self.uninstall(key, release, old));
        Ok(removal
            .into_iter()
            .chain([Work { label, ..Work::new(identity, task).remarking(remarks) }])
            .collect())
    }

    /// As Helm takes them, and as one tree.
    async fn values(&self, key: &Key, inputs: &Inputs) -> Result<(ValuesInput, Value)> {
        let label = format!("HelmRelease {}", key.name);
        let composed = compose(&inputs.parts, &label, &inputs.release.values)
            .context("cannot read its values")?;
        let mut values = ValuesInput {
            flags: composed.integers.into_iter().map(|text| (SetKind::Typed, text)).collect(),
            reuse: if inputs.release.upgrade.preserve_values {
                Reuse::ValuesAndDefaults
            } else {
                Reuse::Nothing
            },
            decrypted: inputs.secrets.clone(),
            ..ValuesInput::default()
        };
        for file in composed.files {
            values.files.push(file.name.clone());
            values
                .held
                .insert(file.name, HeldFile { bytes: file.bytes.into(), is_generated: true });
        }
        // The deployed values may be from a Secret that the release no longer takes.
        let live =
            self.live(key).and_then(|live| live.spec::<HelmRelease>().ok()).unwrap_or_default();
        for reference in live.values_from.iter().filter(|own| own.kind == "Secret") {
            let holder = Key::new("Secret", &key.namespace, &reference.name);
            let text = self
                .cluster
                .get(&holder)
                .await?
                .and_then(|secret| secret.data().remove(reference.entry()));
            values.decrypted.extend(text.map(|text| part_of(reference, &holder, text).alone()));
        }
        Ok((values, composed.values))
    }
}

fn caveats(
    key: &Key,
    inputs: &Inputs,
    deployed: Option<&Deployed>,
) -> impl Iterator<Item = Remark> {
    let follows_checkout = inputs.chart.files.is_some()
        && inputs.chart.helm_chart.as_ref().is_some_and(|(_, chart)| chart.follows_revision());
    let of_commit = follows_checkout.then(|| {
        "Every commit upgrades it, as the chart's version ends in the commit's hash. That of HEAD stands in for the merge's.".to_owned()
    });
    let of_retries = deployed.is_some_and(|own| own.is_stalled).then(|| {
        format!("Flux has given up on {key}, and tries again only once it, its chart or its values change.")
    });
    of_commit.into_iter().chain(of_retries).map(Remark::warning)
}
