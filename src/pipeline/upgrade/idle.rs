//! A release for which Flux runs no Helm. All there is to show is its drift, and why nothing
//! happens.

use super::common::{Settled, Upgrade};
use crate::engine::tracing::Unread;
use crate::flux::Idleness;
use crate::model::helm_behaviour::HelmBehaviour;
use crate::model::manifest::Manifest;
use crate::model::operation::Operation;
use crate::model::release::Record;
use crate::object::leaves;
use crate::pipeline::open_chart::OpenChart;
use crate::pipeline::probes::{self, Means, Prober};
use crate::pipeline::renderer::Renderer;
use crate::pipeline::spec::ChartSpec;
use crate::report::NAMES;
use crate::report::preview::{Basis, Heading, LiveState, Preview, Traces};
use crate::report::{Notice, Remark};
use crate::wording::some_of;
use crate::yaml;
use anyhow::Result;

/// `None` if Helm is run.
pub async fn preview(upgrade: Upgrade<'_>, spec: &ChartSpec) -> Result<Option<Preview>> {
    let (job, Some(steering)) = (upgrade.job, &upgrade.how.steering) else { return Ok(None) };
    let standing = upgrade.standing().await?;
    let Some(idleness) = steering.idleness(standing.history()) else { return Ok(None) };
    let chart = OpenChart::open(spec, &job.location.name, job.shared, &job.secrets);
    let (chart, baseline) = tokio::try_join!(chart, upgrade.baseline())?;
    chart.note_defaults(&job.secrets).await?;
    let settled = Settled { upgrade, standing, helm: HelmBehaviour::of(&steering.helm), baseline };
    let reason = match (idleness, settled.standing.history()) {
        (Idleness::Held(suspension), _) => Some(suspension),
        (Idleness::InSync, Some(history)) if steering.is_chart_from_git => {
            unversioned_edits(&chart, &history.newest).await?
        }
        (Idleness::InSync, _) => None,
    };
    let (mut old, mut basis) = (Manifest::default(), Basis::OldManifest(None));
    if let Some(baseline) = settled.baseline {
        let view = baseline.view().await;
        baseline.check_no_other_helm().await?;
        old.resources.clone_from(&baseline.stored.deployed.resources);
        basis = Basis::Live(LiveState {
            cluster: view.cluster,
            drift: view.drift,
            deployed_by: baseline.stored.deployed_by,
            out_of_reach: Vec::new(),
            forecast: None,
        });
    }
    let unread = unread_values(upgrade, spec, &chart, &old).await.ok();
    let heading =
        Heading { operation: Operation::Drift, to: None, is_due: false, ..settled.heading(None) };
    let remark = reason.map(|reason| Remark::nothing_deployed(&reason));
    Ok(Some(Preview {
        traces: Traces { unread, ..Traces::default() },
        notices: remark.map(Notice::Remark).into_iter().collect(),
        ..Preview::new(heading, old, Manifest::default(), basis)
    }))
}

/// The chart is rendered only if some value is suspect.
async fn unread_values(
    upgrade: Upgrade<'_>,
    spec: &ChartSpec,
    chart: &OpenChart,
    deployed: &Manifest,
) -> Result<Vec<Unread>> {
    let (job, context) = (upgrade.job, upgrade.values_context(spec).await?);
    let given = context.given(chart.arguments.clone(), None).await?;
    let renderer = Renderer::open(job, &chart.request).await?;
    let means =
        Means::Cluster { renderer: &renderer, history: upgrade.standing().await?.history() };
    probes::unread(&Prober::new(job.shared, chart, means, context, given), deployed).await
}

/// Says which of the chart's templates and defaults are not those that the record has.
async fn unversioned_edits(chart: &OpenChart, record: &Record) -> Result<Option<String>> {
    let (own, stored) = (chart.files.usage().await?.chart(), record.templates());
    let templates = own.templates.iter().filter(|file| file.path.starts_with("templates/"));
    let is_stored =
        |path: &str, text: &str| stored.iter().any(|file| file.0 == path && file.1 == text);
    let mut edited: Vec<&str> = templates
        .filter(|file| !is_stored(&file.path, &file.text))
        .map(|file| &*file.path)
        .collect();
    let paths = stored.iter().map(|(path, _)| path.as_str());
    edited.extend(paths.filter(|path| own.templates.iter().all(|file| file.path != *path)));

    let defaults = yaml::load_first(&String::from_utf8_lossy(&own.values)).unwrap_or_default();
    let has_new_default = leaves(&defaults).into_iter().any(|(path, value)| {
        let stored = path.get(&record.chart.values);
        // A subchart's own defaults are folded into the record's, and numbers pass through floats.
        (value.is_string() || value.is_boolean() || value.is_number())
            && stored.is_none_or(|stored| {
                stored != value && (!value.is_number() || stored.as_f64() != value.as_f64())
            })
    });
    edited.extend(has_new_default.then_some("values.yaml"));
    Ok((!edited.is_empty()).then(|| {
        format!(
            "the chart's version is still {}, although it changed in {}",
            own.version,
            some_of(edited, NAMES)
        )
    }))
}
