//! `report`: saved plans, merged into one report.

use super::context::{Context, Exit};
use super::delivery::Delivery;
use super::reporter::ExitRule;
use crate::cli::ReportArgs;
use crate::io::files;
use crate::report::Masked;
use crate::report::plan::{Condition, PLAN_VERSION, Plan};
use anyhow::{Context as _, Result, bail, ensure};
use regex::Regex;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::path::Path;

pub fn run(args: &ReportArgs, context: &Context) -> Result<Exit> {
    let delivery = Delivery::new(&args.output, &context.env)?;
    let mut plan = Masked::from_iter([]);
    for path in &args.plans {
        plan.append(read(path).with_context(|| format!("cannot read {}", files::label(path)))?);
    }
    delivery.deliver(&plan)?;
    context.is_delivered.set(true);
    ExitRule::new(Some(Condition::Blocker), &args.verdict).exit_code(&plan)
}

/// PowerShell saves what it redirects as UTF-16, and a log around a plan may hold any bytes.
pub(super) fn read(path: &Path) -> Result<Masked<Plan>> {
    plans_in(&encoding_rs::UTF_8.decode(&files::read(path, u64::MAX)?).0)
}

/// As much of a plan as every version has.
#[derive(Deserialize)]
struct Envelope<'a> {
    version: Option<crate::object::Value>,
    #[serde(borrow)]
    releases: Option<&'a RawValue>,
}

/// Merges every plan in a text, such as helmfile's output.
fn plans_in(text: &str) -> Result<Masked<Plan>> {
    let opening = Regex::new(r#"\{\s*"(version|releases)"\s*:"#)?;
    let (mut merged, mut plans, mut done) = (Masked::from_iter([]), 0, 0);
    loop {
        let start = opening.find_at(text, done).map_or(text.len(), |found| found.start());
        let place = |at: usize| format!("line {}", text[..at].matches('\n').count() + 1);
        // To skip the remains of a plan would be to pass its release off as unchanged.
        if let Some(at) = text[done..start].find("\"worthRunning\"") {
            bail!("{} belongs to a plan whose beginning is missing", place(done + at));
        }
        let mut stream = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Envelope>();
        let Some(envelope) = stream.next() else { break };
        let broken = || format!("the plan that begins on {} is broken or cut short", place(start));
        let Envelope { version, releases: listed } = envelope.with_context(broken)?;
        done = start + stream.byte_offset();
        match (version.as_ref().and_then(crate::object::Value::as_u64), listed) {
            (Some(version), _) if version > PLAN_VERSION.into() => {
                bail!(
                    "the plan has version {version}, and this helm rdiff reads version {PLAN_VERSION}: update it"
                )
            }
            (None, None) => continue,
            _ => merged.append(Masked::of_saved(&text[start..done]).with_context(broken)?),
        }
        plans += 1;
    }
    ensure!(plans > 0, "it holds no plan; save one with --output plan");
    Ok(merged)
}
