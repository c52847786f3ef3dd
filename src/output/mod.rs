//! Turns a plan into text, in each of the output formats.
//!
//! `hunks` makes the lines of a difference, `outline` decides what to say and what to fold, and
//! each format for people lays that outline out. The formats for programs read the plan directly.

mod helm_diff;
mod html;
mod hunks;
mod junit;
mod markdown;
mod options;
mod outline;
mod patch;
mod summary;
mod text;
mod values;
mod wording;

pub use helm_diff::check_template;
pub use options::{Context, Format, Options};

use crate::report::Masked;
use crate::report::plan::Plan;
use crate::yaml::print::is_unprintable;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot write JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error("cannot write the page: {0}")]
    Html(#[from] askama::Error),
    #[error("cannot write JUnit XML: {0}")]
    Junit(#[from] quick_junit::SerializeError),
    #[error("the template in HELM_DIFF_TPL failed: {0}")]
    Template(String),
}

pub fn render(plan: &Masked<Plan>, format: Format, options: &Options) -> Result<String, Error> {
    // The formats for programs have no place for what was pending.
    let own = || plan.own_part();
    Ok(match format {
        Format::Text => text::render(plan, options),
        Format::Summary => summary::render(plan, options),
        Format::Plan => inert_json(serde_json::to_string_pretty(&**plan)?) + "\n",
        Format::Markdown => markdown::render(plan, options),
        Format::Html => html::render(plan, options)?,
        Format::Junit => junit::render(&own(), options)?,
        Format::Patch => patch::render(plan, options),
        Format::Values => values::render(plan),
        Format::Diff => helm_diff::diff(&own(), options),
        Format::Simple => helm_diff::simple(&own(), options),
        Format::Json => helm_diff::json(&own(), options),
        Format::Structured => helm_diff::structured(&own(), options)?,
        Format::Template => helm_diff::template(&own(), options)?,
        Format::Dyff => helm_diff::dyff(&own(), options),
    })
}

/// What a person must be told although the format has no place for it, as text. Often empty.
pub fn remarks(plan: &Masked<Plan>, format: Format, options: &Options) -> String {
    match format {
        Format::Json | Format::Structured | Format::Template => {
            text::remarks(&plan.own_part(), true, options)
        }
        Format::Patch => text::remarks(plan, false, options) + &patch::omissions(plan, options),
        Format::Values => text::remarks(plan, false, options) + &values::omissions(plan),
        _ => String::new(),
    }
}

/// Escapes the characters that JSON allows within a string, but that a terminal would act on.
fn inert_json(json: String) -> String {
    let is_hostile = |c| c > '~' && is_unprintable(c);
    if !json.contains(is_hostile) {
        return json;
    }
    let mut out = String::with_capacity(json.len());
    for c in json.chars() {
        if is_hostile(c) { out.push_str(&format!("\\u{:04x}", u32::from(c))) } else { out.push(c) }
    }
    out
}
