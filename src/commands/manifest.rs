//! `manifest`: what will an upgrade to these rendered manifests do?

use super::reporting::Reporting;
use super::session::Session;
use super::target::{Manner, Target};
use super::{Exit, progress};
use crate::cli::{ApplyArgs, Environment, ManifestArgs};
use crate::model::manifest::Manifest;
use crate::pipeline::EvidenceMode;
use crate::report::compare::Facts;
use anyhow::{Context, Result, ensure};
use std::io::Read;

/// Far above the 1 MiB into which Helm must compress a release.
const MAX_INPUT: u64 = 64 << 20;

pub async fn run(args: ManifestArgs, env: &Environment) -> Result<Exit> {
    let mut reporting = Reporting::new(&args.reporting, env)?;
    // These manifests have been through other hands than Helm's.
    reporting.options.ignore_layout = true;
    let file = args.file.clone().filter(|path| path.as_os_str() != "-");
    let name = file.as_ref().map_or("standard input".into(), |path| path.display().to_string());
    let read =
        move || file.map_or_else(|| read_limited(std::io::stdin()), |path| read_limited(std::fs::File::open(path)?));
    let input = tokio::task::spawn_blocking(read).await?.with_context(|| format!("cannot read {name}"))?;
    let new = parse(&input).with_context(|| name.clone())?;
    // A `helm template` that failed earlier in a pipe leaves nothing, which would read as deleting everything.
    ensure!(
        new.all().next().is_some(),
        "{name} holds no manifests. To see what removing the release does, run `helm rdiff uninstall`"
    );
    let asked = Asked {
        release: &args.release,
        apply: &args.apply,
        evidence: args.evidence.mode(),
        runs_hooks: reporting.options.hooks,
    };
    reporting.conclude(predict(&Session::open(env).await?, &asked, new).await?)
}

fn read_limited(source: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    ensure!((source.take(MAX_INPUT).read_to_end(&mut bytes)? as u64) < MAX_INPUT, "it is larger than 64 MiB");
    Ok(bytes)
}

pub fn parse(input: &[u8]) -> Result<Manifest> {
    Ok(Manifest::of_text(&crate::yaml::decode(input)?, &Manifest::default())?)
}

pub struct Asked<'a> {
    pub release: &'a str,
    pub apply: &'a ApplyArgs,
    pub evidence: EvidenceMode,
    pub runs_hooks: bool,
}

pub async fn predict(session: &Session, asked: &Asked<'_>, mut new: Manifest) -> Result<Facts> {
    progress::stage("reading the release");
    session.client.start_discovery();
    let read = async {
        let target = Target::of_upgrade(session, asked.release).await?;
        let baseline = target.read_baseline(session, asked.evidence).await??;
        anyhow::Ok((target, baseline))
    };
    let (helm, (target, mut baseline)) = tokio::try_join!(async { Ok(session.helm.version().await?) }, read)?;
    // Helm 3 keeps hooks from a post-renderer, and `helm get manifest` has none either: they are unknown, not gone.
    let has_hooks = !new.hooks.is_empty();
    let crds =
        new.resources.extract_if(.., |resource| resource.source.as_deref().is_some_and(is_in_crds_folder)).collect();
    let mut crds: Vec<_> = if target.history.is_none() { crds } else { Vec::new() };
    baseline.resolve(&mut new, &mut crds).await?;
    progress::stage("asking the server");
    let manner = Manner { apply: asked.apply, helm: &helm, evidence: asked.evidence, runs_hooks: asked.runs_hooks };
    let mut facts = target.predict_upgrade(baseline, &manner, new, crds).await?;
    if !has_hooks {
        facts.old_hooks.clear();
    }
    target.describe_upgrade(&mut facts, true, None);
    Ok(facts)
}

/// `helm template --include-crds` prints those files too, though they are no part of the release.
fn is_in_crds_folder(source: &str) -> bool {
    source.split('/').skip(1).step_by(2).find(|folder| *folder != "charts") == Some("crds")
}
