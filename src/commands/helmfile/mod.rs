//! `helmfile`: what will `helmfile apply` do?

mod connection;
mod tasks;

use super::context::{Context, Exit};
use super::reporter::Reporter;
use crate::cli::HelmfileArgs;
use crate::io::progress;
use crate::pipeline::{BaseSpec, ReleaseName, ReleaseSpec, Task};
use crate::report::Remark;
use crate::sources::base::Base;
use crate::sources::helmfile::{Helmfile, Key, Listing};
use anyhow::Result;
use connection::Connection;
use std::collections::BTreeMap;
use std::path::Path;
use tasks::Tasks;

pub async fn run(args: &HelmfileArgs, context: &Context) -> Result<Exit> {
    let connection = Connection::of(args, &context.env);
    let reporter = Reporter::new(&args.reporting, context)?;
    let here = std::env::current_dir()?.canonicalize()?;
    let tasks = Tasks { args, env: &connection.env, reporter: &reporter };

    // The base goes first, so that Helm's list of repositories is left as this checkout has it.
    let base = match &args.review.base {
        Some(name) => Some(Base::export(name, &here).await?),
        None => None,
    };
    let of_base = match &base {
        Some(base) => Some(list_base(args, &connection, base, &here).await),
        None => None,
    };
    progress::stage("running helmfile");
    let listing = helmfile(args, &connection, args.own.file.clone()).list(&here).await?;
    let mut own_tasks = tasks.of(&listing, &here);
    let decrypted = of_base
        .iter()
        .flatten()
        .flatten()
        .chain([&listing])
        .flat_map(|listing| listing.decrypted.clone());
    let decrypted: Vec<_> = decrypted.collect();

    let mut base_tasks = BTreeMap::new();
    if let (Some(base), Some(Ok(Some(of_base)))) = (&base, &of_base) {
        base_tasks = tasks.of(of_base, &base.copy_of(&here).unwrap_or_default());
        for (key, task) in &mut base_tasks {
            tasks.settle_base(task, own_tasks.get_mut(key), base).await;
        }
    }
    let mut by_context: BTreeMap<String, Vec<ReleaseSpec>> = BTreeMap::new();
    for entry in listing.releases.iter().map(|release| &release.entry) {
        let Some(task) = own_tasks.remove(&entry.key) else { continue };
        let mut spec = ReleaseSpec::new(connection.release(&entry.key), task);
        let needs = entry.needs().into_iter().filter(|need| need.context == entry.key.context);
        spec.needs = needs.map(|need| connection.release(&need)).collect();
        spec.base = base.as_ref().map(|base| BaseSpec {
            name: base.name.clone(),
            remarks: Vec::new(),
            task: match &of_base {
                Some(Err(error)) => Some(Task::Unknown(format!("{error:#}"))),
                _ => base_tasks.remove(&entry.key),
            },
        });
        by_context.entry(entry.key.context.clone()).or_default().push(spec);
    }
    for (key, _) in base_tasks.into_iter().filter(|(_, task)| !task.is_removal()) {
        by_context
            .entry(key.context.clone())
            .or_default()
            .push(left_behind(connection.release(&key), &key));
    }
    reporter.in_contexts(&connection.env, by_context, decrypted).await
}

fn helmfile(args: &HelmfileArgs, connection: &Connection, file: Option<String>) -> Helmfile {
    let environment =
        args.own.environment.as_deref().or(connection.env.get("HELMFILE_ENVIRONMENT"));
    let file = file.map(|file| format!("--file={file}"));
    Helmfile {
        flags: file.into_iter().chain(args.own.global()).chain(connection.flags.clone()).collect(),
        selectors: args.own.selector.clone(),
        diff_flags: args.own.of_diff(),
        environment: environment.unwrap_or("default").to_owned(),
        helm: connection.env.helm(),
    }
}

/// `None` if the base has no such helmfile.
async fn list_base(
    args: &HelmfileArgs,
    connection: &Connection,
    base: &Base,
    here: &Path,
) -> Result<Option<Listing>> {
    progress::stage(format!("running helmfile on {}", base.name));
    let file = args
        .own
        .file
        .as_ref()
        .map(|file| base.copy_of(Path::new(file)).unwrap_or_else(|| here.join(file)));
    let Some(place) = base.copy_of(here).filter(|place| place.exists()) else { return Ok(None) };
    if file.as_ref().is_some_and(|file| !file.exists()) {
        return Ok(None);
    }
    let mut helmfile = helmfile(args, connection, file.map(|file| file.display().to_string()));
    helmfile.flags.push("--allow-no-matching-release".to_owned());
    helmfile.list(&place).await.map(Some)
}

/// People take a release out of a helmfile and believe that it will be uninstalled.
fn left_behind(release: ReleaseName, key: &Key) -> ReleaseSpec {
    let remark = format!(
        "This change takes {} out of the helmfile or the selection, which leaves it installed. To uninstall it, set `installed: false`.",
        key.name
    );
    ReleaseSpec {
        remarks: vec![Remark::warning(remark)],
        ..ReleaseSpec::new(release, Task::Untouched)
    }
}
