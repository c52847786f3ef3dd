//! `manifest`: what will an upgrade to these rendered manifests do?

use super::context::{Context, Exit};
use super::reporter::Reporter;
use crate::cli::ManifestArgs;
use crate::io::files;
use crate::model::manifest::Manifest;
use crate::model::operation::ApplyFlags;
use crate::pipeline::{Against, EvidenceMode, How, IfAbsent, NewSide, ReleaseSpec, Task, compute};
use anyhow::{Context as _, Result, ensure};
use std::path::PathBuf;

/// Far above the 1 MiB into which Helm must compress a release.
const MAX_INPUT: u64 = 64 << 20;

pub async fn run(args: &ManifestArgs, context: &Context) -> Result<Exit> {
    let mut reporter = Reporter::new(&args.reporting, context)?;
    // These manifests have been through other hands than Helm's.
    reporter.options.ignore_layout = true;
    let new = read(args.file.clone().unwrap_or("-".into())).await?;
    let flags = ApplyFlags { no_hooks: args.reporting.compare.no_hooks, ..args.apply.flags() };
    reporter
        .one(&ReleaseSpec::new(
            context.env.release(&args.release),
            task(new, flags, args.evidence.mode()),
        ))
        .await
}

pub async fn read(path: PathBuf) -> Result<Manifest> {
    let name = files::label(&path);
    let input = compute(move || files::read(&path, MAX_INPUT))
        .await?
        .with_context(|| format!("cannot read {name}"))?;
    let manifest = parse(&input).with_context(|| name.clone())?;
    // A `helm template` that failed earlier in a pipe leaves nothing, which would read as deleting
    // everything.
    ensure!(
        manifest.all().next().is_some(),
        "{name} holds no manifests. To see what removing the release does, run `helm rdiff uninstall`"
    );
    Ok(manifest)
}

pub fn parse(input: &[u8]) -> Result<Manifest> {
    Ok(Manifest::of_text(&crate::yaml::decode(input)?, &Manifest::default())?)
}

pub fn task(new: Manifest, flags: ApplyFlags, evidence: EvidenceMode) -> Task {
    let how =
        How { steering: None, flags, typed_flags: Vec::new(), against: Against::Live(evidence) };
    Task::Upgrade { to: NewSide::Manifest(new), if_absent: IfAbsent::Install, how }
}
