//! The work for a HelmRelease that the checkout has: an install or an upgrade, perhaps after an
//! uninstall.

use super::chart_edits::Draft;
use super::charts::Search;
use super::inputs::Inputs;
use super::tree::Tree;
use super::values::{self, ReleaseValues};
use super::work::Work;
use super::workshop::Workshop;
use crate::flux::{Deployed, Identity, Key, Novelty, PostRendering, Steering};
use crate::io::helm::{ChartSource, RenderOptions};
use crate::model::ownership::Owner;
use crate::pipeline::{ChartSpec, IfAbsent, NewSide, Task};
use crate::report::Remark;
use crate::report::plan::FindingKind;
use anyhow::Result;
use std::sync::Arc;

pub struct Deployment<'a> {
    workshop: &'a Workshop<'a>,
    key: &'a Key,
    inputs: &'a Inputs,
    chart: Arc<Draft>,
    /// The chart's name and version.
    label: (String, String),
    values: ReleaseValues,
    post_rendering: PostRendering,
    deployed: Option<Deployed>,
}

impl<'a> Deployment<'a> {
    pub async fn prepare(
        workshop: &'a Workshop<'a>,
        key: &'a Key,
        inputs: &'a Inputs,
        tree: &Tree,
    ) -> Result<Self> {
        let cluster = workshop.cluster;
        let search = Search {
            inputs: &inputs.chart,
            root: tree.checkout.as_ref().map(|checkout| checkout.source.root.as_path()),
            cluster,
            charts: &workshop.tools.charts,
            repositories: &workshop.tools.repositories,
        };
        let (chart, values) = tokio::try_join!(search.chart(), values::of(key, inputs, cluster))?;
        let post_rendering = inputs.release.post_rendering(key, &cluster.controller);
        let deployed = cluster.listed.get(key).and_then(|live| Deployed::of(live, &post_rendering));
        Ok(Self {
            workshop,
            key,
            inputs,
            label: chart.label()?,
            chart,
            values,
            post_rendering,
            deployed,
        })
    }

    pub fn works(&self) -> Vec<Work> {
        let (key, release) = (self.key, &self.inputs.release);
        let Some((old, novelty)) = self.predecessor() else {
            let steering = Steering { deployed: self.deployed.clone(), ..self.steering() };
            return vec![self.work(release.identity(key), steering)];
        };
        if let Some(reason) = &self.inputs.suspension {
            let reason = format!(
                "{reason}. Once it is resumed, the new {novelty} has the release uninstalled and installed anew"
            );
            return vec![self.work(old, Steering { suspension: Some(reason), ..self.steering() })];
        }
        let replaces = Some(Owner { name: old.name.clone(), namespace: old.namespace.clone() });
        let install = self.work(release.identity(key), Steering { replaces, ..self.steering() });
        vec![
            self.workshop.uninstall(key, release, old),
            install.remarking([reinstall(key, novelty)]),
        ]
    }

    /// The release that must go first, and why.
    fn predecessor(&self) -> Option<(Identity, Novelty)> {
        let (release, old) = (&self.inputs.release, self.workshop.deployed_identity(self.key)?);
        let has_other_chart =
            self.deployed.as_ref().is_some_and(|own| own.chart_name != self.label.0);
        let of_chart =
            (has_other_chart && release.reinstalls_for_chart_name()).then_some(Novelty::ChartName);
        let novelty = old.novelty(&release.identity(self.key)).or(of_chart)?;
        Some((old, novelty))
    }

    fn steering(&self) -> Steering {
        let Inputs { release, chart, suspension, is_suspended_itself, .. } = self.inputs;
        Steering {
            chart: format!("{}-{}", self.label.0, self.label.1),
            values: self.values.whole.clone(),
            suspension: suspension.clone(),
            drift_detection: (!is_suspended_itself).then(|| release.drift_detection.clone()),
            is_chart_from_git: chart.files.is_some() || chart.source.kind == "GitRepository",
            ..self.workshop.steering(self.key, release)
        }
    }

    fn work(&self, identity: Identity, steering: Steering) -> Work {
        let cluster = self.workshop.cluster;
        let to = NewSide::Chart(self.chart_spec(steering.deployed.is_none()).into());
        let work = if cluster.is_connected() {
            let how =
                self.workshop.how(self.inputs.release.upgrade_flags(&cluster.controller), steering);
            Work::new(identity, Task::Upgrade { to, if_absent: IfAbsent::Install, how })
        } else if let Some(reason) = &steering.suspension {
            Work::new(identity, Task::Untouched).remarking([Remark::nothing_deployed(reason)])
        } else {
            Work::new(identity, Task::Render(to))
        };
        let reinstalls = self.inputs.release.reinstalls_for_chart_name();
        let on_new_chart_name = reinstalls.then(|| reinstall(self.key, Novelty::ChartName));
        Work { label: self.label.clone(), on_new_chart_name, ..work.remarking(self.caveats()) }
    }

    fn chart_spec(&self, is_install: bool) -> ChartSpec {
        let release = &self.inputs.release;
        let action = if is_install { &release.install } else { &release.upgrade };
        let render = RenderOptions {
            enable_dns: self.workshop.cluster.controller.has_gate("AllowDNSLookups"),
            skip_schema_validation: action.disable_schema_validation,
            ..RenderOptions::default()
        };
        let folder = self.chart.folder.display().to_string();
        ChartSpec {
            asks_why: self.workshop.asks_why,
            post_rendering: Some(Arc::new(self.post_rendering.clone())),
            ..ChartSpec::new(&folder, ChartSource::default(), self.values.input.clone(), render)
        }
    }

    fn caveats(&self) -> Vec<Remark> {
        let (chart, mut caveats) = (&self.inputs.chart, Vec::new());
        if chart.files.is_some()
            && chart.helm_chart.as_ref().is_some_and(|(_, own)| own.follows_revision())
        {
            caveats.push(
                "Every commit upgrades it, as the chart's version ends in the commit's hash. That of HEAD stands in for the merge's.".to_owned(),
            );
        }
        if self.deployed.as_ref().is_some_and(|own| own.is_stalled) {
            caveats.push(format!("Flux has given up on {}, and tries again only once it, its chart or its values change.", self.key));
        }
        caveats.into_iter().map(Remark::warning).collect()
    }
}

fn reinstall(key: &Key, novelty: Novelty) -> Remark {
    let mut message = format!(
        "{key} gets another {novelty}, so Flux uninstalls the release and installs it anew. What the uninstall deletes is lost"
    );
    if novelty == Novelty::TargetNamespace {
        message +=
            ", and objects whose templates name no namespace are left running in the old one";
    }
    Remark::finding(FindingKind::Reinstall, message)
}
