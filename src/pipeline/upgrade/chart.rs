//! An upgrade to a chart. Helm renders while the live objects are read.

use super::caveats::{caveats, overruled_flags};
use super::common::{Goal, Settled, Upgrade};
use super::head_starts::HeadStarts;
use crate::engine::blocker::{Blocker, Cause, RecordSize};
use crate::engine::predict::{Phase, size_if_large};
use crate::io::chart::CrdFile;
use crate::io::helm::{Rendered, Rendering};
use crate::io::progress;
use crate::model::manifest::Manifest;
use crate::model::release::Record;
use crate::model::scope::with_namespaces;
use crate::object::Value;
use crate::pipeline::background::{Background, in_background};
use crate::pipeline::compute::compute;
use crate::pipeline::open_chart::OpenChart;
use crate::pipeline::post_rendering::keep_layout;
use crate::pipeline::probes::{self, Generated, Means, Questions, Render};
use crate::pipeline::renderer::Renderer;
use crate::pipeline::secrets::SecretSource;
use crate::pipeline::skipped_crds::Examinations;
use crate::pipeline::spec::ChartSpec;
use crate::pipeline::stored::manifest_of;
use crate::report::Notice;
use crate::report::preview::{ChartFacts, Preview, SkippedCrds, Traces};
use anyhow::{Context, Result};
use semver::Version;
use std::path::Path;
use std::sync::Arc;

/// A chart that Helm has rendered once, with all that is needed to go on from there.
struct FirstRender {
    record: Arc<Record>,
    /// The record's size, if it is near the limit.
    size: Background<Option<RecordSize>>,
    renderer: Renderer,
    chart: OpenChart,
}

pub async fn preview(upgrade: Upgrade<'_>, spec: &ChartSpec) -> Result<Preview> {
    progress::stage("rendering the chart");
    let job = upgrade.job;
    let mut head_starts = HeadStarts::default();
    let (first, version, baseline) = tokio::join!(
        render(upgrade, spec, &mut head_starts),
        job.shared.helm_version(),
        upgrade.baseline()
    );
    // An old or missing Helm fails to render too, and its version says why.
    let (version, first, baseline) = (version?, first?, baseline?);
    let settled = Settled {
        upgrade,
        standing: upgrade.standing().await?,
        helm: upgrade.how.behaviour(version),
        baseline,
    };
    progress::stage("rendered; comparing");

    let context = upgrade.values_context(spec).await?;
    let HeadStarts { examinations, second_render } = head_starts;
    let objects = async {
        let (old, goal) = manifests(&settled, &first, spec, version).await?;
        let new = goal.manifest.clone();
        let (basis, traces) = tokio::join!(
            settled.basis(goal),
            trace(&settled, &first, spec, &old, &new, second_render)
        );
        anyhow::Ok((old, new, basis?, traces?))
    };
    let ((old, new, basis, traces), review, skipped_crds, overruled) = tokio::try_join!(
        objects,
        first.chart.files.review(first.chart.arguments.clone(), context, first.record.clone()),
        skipped_crds(&settled, &first, spec, version, examinations),
        overruled_flags(spec, &job.session.client),
    )?;

    let mut notices = settled.notices();
    notices.extend(
        review
            .warnings
            .into_iter()
            .map(Notice::Sentence)
            .chain(overruled)
            .chain(caveats(&basis, &new)),
    );
    notices.extend(
        first.size.await.filter(|size| size.bytes <= RecordSize::LIMIT).map(Notice::LargeRecord),
    );
    notices
        .extend((spec.asks_why && traces.attribution.is_none()).then_some(Notice::CausesUnknown));
    let folder = (Path::new(&spec.chart).is_dir() && upgrade.how.steering.is_none())
        .then(|| spec.chart.clone());
    let chart = ChartFacts { folder, values: review.changes, skipped_crds };
    Ok(Preview {
        heading: settled.heading(first.record.chart_label()),
        old,
        new,
        basis,
        chart: Some(chart),
        traces,
        base: None,
        steering: None,
        notices,
    })
}

/// Starts Helm at once, and hands it the release's history as soon as that is read.
async fn render(
    upgrade: Upgrade<'_>,
    spec: &ChartSpec,
    head_starts: &mut HeadStarts,
) -> Result<FirstRender> {
    let job = upgrade.job;
    let start = async {
        let mut chart = OpenChart::open(spec, &job.location.name, job.shared, &job.secrets).await?;
        chart.request.other_flags.extend(upgrade.how.typed_flags.clone());
        let renderer = Renderer::open(job, &chart.request).await?;
        let started = renderer.head_start(&chart.request)?;
        // Otherwise Helm is still writing the chart's dependencies.
        if !chart.request.options.dependency_update {
            chart.files.load_in_background();
        }
        anyhow::Ok((started, renderer, chart))
    };
    let ((started, renderer, chart), standing) = tokio::try_join!(start, upgrade.standing())?;
    progress::stage("read the release; waiting for Helm");

    let (rendered, ..) = tokio::join!(
        renderer.render(&chart.request, standing.history(), started),
        head_starts.take(upgrade, &chart, &renderer, standing.history()),
        chart.note_defaults(&job.secrets),
    );
    let Rendered { record, json } = match rendered {
        Ok(rendered) => rendered,
        Err(error) => return Err(chart.explain(error, upgrade.values_context(spec).await?).await),
    };
    let record = Arc::new(record);
    job.secrets.add(SecretSource::Record(record.clone()));
    let is_limited = job.record_place().is_some();
    let measure = compute(move || is_limited.then(|| size_if_large(&json)).flatten());
    let size = in_background(async { measure.await.ok().flatten() });
    Ok(FirstRender { record, size, renderer, chart })
}

async fn trace(
    settled: &Settled<'_>,
    first: &FirstRender,
    spec: &ChartSpec,
    old: &Manifest,
    new: &Manifest,
    begun: Option<Rendering>,
) -> Result<Traces> {
    let history = settled.standing.history();
    let render = Render {
        chart: &first.chart,
        means: Means::Cluster { renderer: &first.renderer, history },
        context: settled.upgrade.values_context(spec).await?,
        config: Some(&first.record.config),
        old,
        new,
    };
    let old_values = history.map_or(&Value::Null, |history| &history.base().config);
    let questions = Questions {
        old_values: spec.asks_why.then_some(old_values),
        generated: match (spec.finds_generated, settled.baseline) {
            (true, _) => Generated::Always,
            (false, Some(_)) => Generated::IfSuspected,
            (false, None) => Generated::Never,
        },
        begun,
    };
    Ok(probes::trace(settled.upgrade.job.shared, render, questions).await)
}

/// The old manifest and the goal, with their namespaces resolved.
async fn manifests(
    settled: &Settled<'_>,
    first: &FirstRender,
    spec: &ChartSpec,
    helm: &Version,
) -> Result<(Manifest, Goal)> {
    let history = settled.standing.history();
    let namespace = settled.upgrade.job.owner(history).namespace;
    let (installs_crds, old) =
        match (settled.baseline, history.map(|history| history.base().clone())) {
            (Some(baseline), _) => (settled.writes_crds(), baseline.stored.deployed.clone()),
            (None, Some(base)) => (
                spec.render.include_crds,
                compute(move || manifest_of(&base, &Manifest::default())).await??,
            ),
            (None, None) => (spec.render.include_crds, Manifest::default()),
        };
    let files = match installs_crds {
        true => first
            .chart
            .files
            .crds(helm, &first.record.config)
            .await
            .context("cannot read the chart's crds/")?,
        false => Vec::new(),
    };
    let (record, earlier) = (first.record.clone(), old.clone());
    let mut goal = compute(move || parse(&record, &earlier, files)).await??;
    if let Some(rules) = &spec.post_rendering {
        goal.manifest = first.chart.post_rendered(goal.manifest).await?;
        keep_layout(&mut goal.manifest, &old);
        // Flux passes over whatever else is in `crds/`.
        goal.blockers.clear();
        goal.definitions.retain(|resource| resource.object.is_crd());
        goal.definitions.iter_mut().for_each(|resource| rules.mark_origin(resource));
    }
    if let Some(size) = first.size.clone().await.filter(|size| size.bytes > RecordSize::LIMIT) {
        goal.blockers.push((Phase::Record, Blocker::of_release(Cause::RecordTooLarge(size))));
    }
    let Some(baseline) = settled.baseline else {
        goal.manifest.resources.append(&mut goal.definitions);
        goal.blockers.retain(|(phase, _)| *phase != Phase::Definitions);
        goal.manifest = with_namespaces(goal.manifest, &namespace);
        return Ok((with_namespaces(old, &namespace), goal));
    };
    baseline
        .resolve(&mut goal.manifest, &mut goal.definitions, &settled.upgrade.job.groundwork)
        .await?;
    Ok((old, goal))
}

fn parse(rendered: &Record, earlier: &Manifest, crds: Vec<CrdFile>) -> Result<Goal> {
    let manifest =
        Manifest::of_record(rendered, earlier).context("cannot read the rendered manifest")?;
    let files: Vec<_> = crds.into_iter().map(|file| (file.path, file.text)).collect();
    let definitions = Manifest::resources_of_files(&files)?;
    let mut blockers = Vec::new();
    for (path, _) in files {
        if !definitions.iter().any(|definition| definition.source.as_ref() == Some(&path)) {
            blockers
                .push((Phase::Definitions, Blocker::of_release(Cause::EmptyDefinitionFile(path))));
        }
    }
    Ok(Goal { manifest, definitions, blockers })
}

/// They are looked for when the chart is another than the deployed one, or when asked.
async fn skipped_crds(
    settled: &Settled<'_>,
    first: &FirstRender,
    spec: &ChartSpec,
    helm: &Version,
    examinations: Examinations,
) -> Result<SkippedCrds> {
    let is_worth_a_look = settled.standing.history().is_some_and(|history| {
        let (old, new) = (&history.base().chart, &first.record.chart);
        spec.render.include_crds
            || old.metadata != new.metadata
            || old.crds_fingerprint != new.crds_fingerprint
    });
    let files = match is_worth_a_look && settled.baseline.is_some() && !settled.writes_crds() {
        true => first.chart.files.crds(helm, &first.record.config).await.unwrap_or_default(),
        false => Vec::new(),
    };
    Ok(examinations.finish(&settled.upgrade.job.session.client, files, spec).await)
}
