//! `upgrade`: what will this upgrade do?

use super::chart_review::ChartReview;
use super::rendering::{self, Renderer};
use super::reporting::Reporting;
use super::session::Session;
use super::target::{Manner, Target};
use super::{Exit, progress, stored};
use crate::cli::{Environment, RenderArgs, UpgradeArgs};
use crate::engine::predict::Outcome;
use crate::io::cluster::Client;
use crate::io::helm::RenderRequest;
use crate::model::manifest::{Manifest, Resource};
use crate::model::release::History;
use crate::object::{FieldPath, ResourceId};
use crate::report::compare::{Facts, collect_secrets, volatile};
use crate::report::plan::{Operation, Reason};
use anyhow::{Context, Result, bail};
use std::{collections::HashMap, sync::Arc};

pub async fn run(args: UpgradeArgs, env: &Environment) -> Result<Exit> {
    let reporting = Reporting::new(&args.reporting, env)?;
    let mut seen = Seen::default();
    let facts = match args.dry_run {
        Some(true) => stored::offline_upgrade(&args, env).await,
        _ => connected(&args, env, &mut seen).await,
    };
    reporting.conclude(facts.map_err(|error| {
        let mut known = rendering::given_secrets(&args.values);
        args.source.password.iter().for_each(|password| known.add(password.as_bytes()));
        seen.renderer.iter().for_each(|renderer| renderer.add_secrets(&mut known));
        rendering::masked(error, &reporting.options, known, seen.history.as_ref())
    })?)
}

/// What a run has met so far that holds secrets, so that its error can be masked.
#[derive(Default)]
struct Seen {
    history: Option<History>,
    renderer: Option<Renderer>,
}

async fn connected(args: &UpgradeArgs, env: &Environment, seen: &mut Seen) -> Result<Facts> {
    let mut request = render_request(args)?;
    let session = Session::open(env).await?;
    progress::stage("rendering the chart");
    let helm_version = tokio::spawn({
        let helm = session.helm.clone();
        async move { helm.version().await }
    });
    session.client.start_discovery();
    let start_helm = async {
        let chart = session.helm.locate(&args.chart, &args.source.flags()).await?;
        // A pulled chart has been verified already.
        if chart.path == request.chart {
            request.flags.extend(args.source.flags());
        }
        request.chart.clone_from(&chart.path);
        anyhow::Ok((chart, Renderer::start(&session, request, &args.values, &args.render).await?))
    };
    let (target, (chart, renderer)) = tokio::try_join!(Target::of_upgrade(&session, &args.release), start_helm)?;
    seen.history.clone_from(&target.history);
    let renderer = seen.renderer.insert(renderer);
    progress::stage("read the release; waiting for Helm");
    if target.history.is_none() && !args.install && env.is_helm_diff() {
        bail!(target.absence());
    }
    let reads_live =
        args.apply.take_ownership || args.three_way_merge.or(env.flag("HELM_DIFF_THREE_WAY_MERGE")) != Some(false);
    let baseline = reads_live.then(|| target.read_baseline(&session, args.evidence.mode()));

    let mut review =
        ChartReview::new(args, &chart.path, &session.client, target.history.as_ref().map(History::base).cloned());
    let prepare = async {
        let version = helm_version.await??;
        review.begin(&version, reads_live).await;
        anyhow::Ok(version)
    };
    // An old or missing Helm fails to render too, and the version says why.
    let (rendered, version) = tokio::join!(renderer.render(&target), prepare);
    let (version, rendered) = (version?, Arc::new(rendered?));
    review.trace_values(&version, &rendered).await;
    progress::stage("rendered; comparing");

    let crds = review.crds_to_install(&version, &rendered, reads_live).await?;
    let mut facts = match baseline {
        None => stored::upgrade_facts(&target, &rendered, crds)?,
        Some(baseline) => {
            let (mut baseline, mut crds) = (baseline.await??, crds);
            let mut new = Manifest::of_record(&rendered, &baseline.stored.deployed)
                .context("cannot read the rendered manifest")?;
            baseline.resolve(&mut new, &mut crds).await?;
            let suspected =
                renderer.can_repeat() && volatile::is_suspected(&baseline.stored.deployed.resources, &new.resources);
            let second = volatile_fields(renderer, &target, suspected.then(|| new.clone()));
            let manner = Manner {
                apply: &args.apply,
                helm: &version,
                evidence: args.evidence.mode(),
                runs_hooks: !args.reporting.compare.no_hooks,
            };
            progress::stage("asking the server");
            let (volatile, facts) = tokio::join!(second, target.predict_upgrade(baseline, &manner, new, crds));
            Facts { volatile, ..facts? }
        }
    };
    progress::stage("writing the report");
    target.describe_upgrade(&mut facts, args.install, rendered.chart_label());
    review.finish(&mut facts).await?;
    collect_secrets(&rendered.config, &mut facts.secrets);
    renderer.add_secrets(&mut facts.secrets);
    facts.report.warnings.extend(overruled_flags(&args.render, &session.client).await?);
    if args.disable_validation {
        excuse_unserved_kinds(&mut facts);
    }
    facts.report.warnings.extend(caveat_of_new_crds(&facts));
    Ok(facts)
}

fn render_request(args: &UpgradeArgs) -> Result<RenderRequest> {
    let mut request = rendering::request(&args.release, args.chart.as_ref(), &args.values, &args.render)?;
    request.flags.extend(args.values.reuse_flags().into_iter().chain(args.apply.versioned_flags()));
    request.flags.extend(args.labels.iter().map(|labels| format!("--labels={labels}")));
    Ok(request)
}

/// The fields that differ when Helm renders again. They only get a label, so a failure here is no error.
async fn volatile_fields(
    renderer: &mut Renderer,
    target: &Target,
    first: Option<Manifest>,
) -> HashMap<ResourceId, Vec<FieldPath>> {
    let Some(first) = first else { return HashMap::new() };
    let second = renderer.render(target).await.ok().and_then(|record| Manifest::of_record(&record, &first).ok());
    let mut second = second.unwrap_or_default().resources;
    let same_object = |(first, second): &(&Resource, &mut Resource)| {
        first.object.kind == second.object.kind && first.object.name == second.object.name
    };
    first
        .resources
        .iter()
        .zip(&mut second)
        .filter(same_object)
        .for_each(|(first, second)| second.object = first.object.clone());
    volatile::fields(&first.resources, &second)
}

/// When connected, the cluster decides what templates see, as it does for the real upgrade.
async fn overruled_flags(args: &RenderArgs, client: &Client) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    if let Some(given) = &args.kube_version
        && let Some(actual) = client.minor_version().await?
    {
        let minor = given.split('.').nth(1).and_then(|minor| minor.trim_end_matches('+').parse().ok());
        if minor != Some(actual) {
            warnings.push(format!(
                "--kube-version {given} has no effect: the upgrade renders for the cluster's own version, 1.{actual}."
            ));
        }
    }
    for given in &args.api_versions {
        let (api_version, kind) =
            given.rsplit_once('/').filter(|(_, kind)| kind.starts_with(char::is_uppercase)).unwrap_or((given, ""));
        if !client.serves(api_version, kind).await? {
            warnings.push(format!("--api-versions {given} has no effect: the cluster does not serve it, and the upgrade renders for the cluster."));
        }
    }
    Ok(warnings)
}

fn caveat_of_new_crds(facts: &Facts) -> Option<String> {
    const CAVEAT: &str = "The real install renders after it has created crds/, so a template that tests for those APIs \
        will render more than is shown here.";
    let is_new_crd = |outcome: &Outcome| outcome.object.is_crd() && !outcome.is_owned && outcome.before.is_none();
    (facts.report.operation == Operation::Install && facts.outcomes.iter().any(is_new_crd)).then(|| CAVEAT.to_owned())
}

/// People pass `--disable-validation` when another release is about to bring the CRDs.
fn excuse_unserved_kinds(facts: &mut Facts) {
    for outcome in &mut facts.outcomes {
        let excused = outcome.blockers.extract_if(.., |blocker| blocker.reason == Reason::ApiNotServed);
        facts.report.warnings.extend(excused.map(|blocker| format!("{}.", blocker.message)));
    }
}
