//! `values`: the effective values of a chart, and where each comes from.

use super::context::{Context, Exit, load_config, print};
use crate::cli::{ValuesCommand, ValuesFormat};
use crate::engine::tracing::Unread;
use crate::io::files;
use crate::io::helm::RenderOptions;
use crate::model::helm_behaviour::HelmBehaviour;
use crate::object::{FieldPath, json};
use crate::pipeline::ChartSpec;
use crate::report::unread_message;
use crate::values::{self, Chart, Imports, Mask, Merging, Resolution, Reuse};
use crate::wording::{visible, visible_lines};
use crate::yaml;
use anyhow::{Context as _, Result, bail, ensure};
use std::{fs, io::Write, path::Path};

pub async fn run(args: &ValuesCommand, context: &Context) -> Result<Exit> {
    match &args.chart {
        Some(chart) => of_chart(chart, args, context).await,
        None => of_release(args, context).await,
    }
}

/// A record lacks the subcharts, so it cannot tell what other values would give.
async fn of_release(args: &ValuesCommand, context: &Context) -> Result<Exit> {
    let (input, merging) = (args.values.input(), &args.merging);
    let gives_values =
        !input.files.is_empty() || !input.flags.is_empty() || input.reuse != Reuse::IfNoneGiven;
    let merges =
        !merging.merge_lists.is_empty() || merging.imports_win || merging.overrides.is_some();
    ensure!(
        !gives_values && !merges && args.fail_on.is_none(),
        "with no chart, only the deployed values can be shown. Name the chart to give, merge or \
         check values"
    );
    let release = context.env.release(args.release.as_deref().unwrap_or_default());
    let deployed = context.pipeline().deployed_values(&release).await?;
    let no_chart = Chart::default();
    let resolution = deployed.engine(&no_chart).resolve_deployed()?;
    print(&show(&resolution, context, &[], args)?)?;
    Ok(Exit::Done)
}

async fn of_chart(chart: &str, args: &ValuesCommand, context: &Context) -> Result<Exit> {
    let input = args.values.input();
    let reuses = matches!(input.reuse, Reuse::Values | Reuse::ValuesAndDefaults);
    ensure!(!reuses || args.release.is_some(), "reusing values needs --release NAME");
    let merging = merging(args)?;
    let overrides = args.merging.overrides.as_deref();
    if let Some(path) = overrides {
        check_destination(path, args)?;
    }

    let spec = ChartSpec::new(chart, args.source.source(), input, RenderOptions::default());
    let (pipeline, release) = (context.pipeline(), args.release.as_deref().unwrap_or_default());
    let chart = pipeline.values(&context.env.release(release), &spec).await?;
    if let Some(caveat) = HelmBehaviour::caveat(chart.helm()) {
        warn(&caveat);
    }

    let (engine, arguments) = (chart.engine(), chart.arguments());
    let resolution = engine.resolve(arguments, &merging)?;
    match overrides {
        Some(path) if path == "-" => {
            return print(&overrides_text(&resolution)?).map(|()| Exit::Done);
        }
        Some(path) => write_private(path, &overrides_text(&resolution)?)
            .with_context(|| format!("cannot write {path:?}"))?,
        None if merging == Merging::default() => {}
        None => {
            if engine.resolve(arguments, &Merging::default())?.values() != resolution.values() {
                warn(
                    "Helm does not merge like this. It gets these values only from the file that --overrides writes.",
                );
            }
        }
    }
    let unread = chart.unread().await;
    let unread_paths: Vec<FieldPath> =
        unread.iter().flatten().map(|value| value.path.clone()).collect();
    print(&show(&resolution, context, &unread_paths, args)?)?;
    let exit = tell_unread(unread, args, context)?;
    if !args.skip_schema_validation {
        check_schemas(&resolution)?;
    }
    Ok(exit)
}

fn tell_unread(
    unread: Result<Vec<Unread>>,
    args: &ValuesCommand,
    context: &Context,
) -> Result<Exit> {
    let is_gate = args.fail_on.is_some();
    match unread.context("cannot tell whether the chart reads every value") {
        Ok(unread) => {
            let scrubber = context.secrets.beside_manifests().scrubber();
            for value in &unread {
                warn(&scrubber.scrub_sentence(&unread_message(value)));
            }
            Ok(if is_gate && !unread.is_empty() { Exit::ConditionHolds } else { Exit::Done })
        }
        Err(error) if is_gate => Err(error),
        Err(error) => {
            files::tell(&format!("Warning: {}\n", visible_lines(&context.masked(&error))));
            Ok(Exit::Done)
        }
    }
}

fn check_schemas(resolution: &Resolution) -> Result<()> {
    let check = resolution.check_schemas();
    for file in &check.unusable {
        warn(&format!(
            "{file} was not checked: it is no valid schema, or it refers to another file."
        ));
    }
    ensure!(
        check.violations.is_empty(),
        "Helm will refuse these values, as the chart's schema does not allow them:\n  {}",
        check.violations.join("\n  ")
    );
    Ok(())
}

fn warn(sentence: &str) {
    files::tell(&format!("Warning: {}\n", visible(sentence)));
}

/// The command line's rules come last, and so win.
fn merging(args: &ValuesCommand) -> Result<Merging> {
    let files = args.values.input().files;
    let typed = &args.merging.merge_lists;
    if let Some(name) =
        typed.iter().find_map(|rule| rule.unknown_file(files.iter().map(String::as_str)))
    {
        bail!(
            "--merge-lists is limited to {name:?}, which is not `set`, `files` or a file given with -f"
        );
    }
    let lists = load_config(args.config.as_deref())?
        .merge_lists
        .into_iter()
        .chain(typed.iter().cloned())
        .collect();
    Ok(Merging {
        lists,
        imports: if args.merging.imports_win { Imports::Win } else { Imports::FillGaps },
    })
}

fn show(
    resolution: &Resolution,
    context: &Context,
    unread: &[FieldPath],
    args: &ValuesCommand,
) -> Result<String> {
    // A release's stored manifest tells which of its values are in a Secret.
    let secrets = &context.secrets;
    let known = if args.release.is_some() { secrets.all() } else { secrets.beside_manifests() };
    let mask = if args.show_secrets { Mask::none() } else { resolution.mask(known) };
    let explanations: Vec<_> =
        args.explain.iter().flat_map(|path| resolution.explain(path, &mask, unread)).collect();
    Ok(match (args.output, args.explain.is_empty()) {
        (ValuesFormat::Text, true) => resolution.annotated(&mask, unread),
        (ValuesFormat::Yaml, true) => yaml::print::document(&mask.apply(resolution.values())),
        (ValuesFormat::Json, true) => values::json(&mask.apply(resolution.values()))?,
        (ValuesFormat::Text, false) => {
            explanations.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
        }
        (ValuesFormat::Yaml, false) => yaml::print::document(&json!(explanations)),
        (ValuesFormat::Json, false) => values::json(&explanations)?,
    })
}

fn check_destination(path: &Path, args: &ValuesCommand) -> Result<()> {
    if path == "-" {
        ensure!(
            args.show_secrets,
            "the overrides are never masked; name a file, or add --show-secrets to print them"
        );
        ensure!(
            args.explain.is_empty(),
            "--explain and the overrides cannot both go to standard output"
        );
    } else if let Ok(found) = fs::symlink_metadata(path) {
        // A link such as /dev/stdout would print the secrets after all.
        ensure!(
            found.is_file(),
            "{path:?} is not a regular file; to print the overrides, use --overrides - --show-secrets"
        );
        let is_input = |name: &String| fs::canonicalize(name).ok() == fs::canonicalize(path).ok();
        ensure!(
            !args.values.input().files.iter().any(is_input),
            "{path:?} is also given with -f; write the overrides to another file"
        );
    }
    Ok(())
}

fn overrides_text(resolution: &Resolution) -> Result<String> {
    if let Some(path) = resolution.binary_files().first() {
        bail!(
            "the file for {:?} is not UTF-8, so YAML cannot hold it; give that --set-file to Helm itself",
            path.to_string()
        );
    }
    for path in resolution.integers_that_turn_float() {
        warn(&format!(
            "from a file Helm reads {path} as a float, which templates print as in 1e+06; repeat its --set after -f."
        ));
    }
    Ok(yaml::print::document(&resolution.overrides()))
}

/// A temporary file has mode 0600 from the start, and replacing the old file drops that one's mode.
fn write_private(path: &Path, text: &str) -> std::io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    draft.write_all(text.as_bytes())?;
    draft.persist(path)?;
    Ok(())
}
