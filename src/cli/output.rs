//! The flags that choose and shape the output.

use super::environment::{Environment, parse_bool};
use crate::output::{Context, Format};
use clap::Args;
use regex::Regex;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// text (the default), summary, markdown, html, junit, plan, patch or values; or helm-diff's
    /// diff, simple, json, structured, template or dyff
    #[arg(short, long, value_name = "FORMAT", value_parser = format, overrides_with = "output")]
    pub output: Option<Format>,

    /// Also write a report to a file; the format follows the extension (.md, .html, .xml, .json)
    /// unless it is given
    #[arg(long, value_name = "[FORMAT=]FILE", value_parser = report_file)]
    pub report: Vec<ReportFile>,

    /// Unchanged lines around each change; -1 shows whole objects [default: up to 3 from the same
    /// block]
    #[arg(short = 'C', long, value_name = "LINES", value_parser = context)]
    #[arg(allow_negative_numbers = true, overrides_with = "context")]
    pub context: Option<Context>,

    /// Show every change in full: fold, summarise and shorten nothing
    #[arg(long, overrides_with = "full")]
    pub full: bool,

    /// Split Markdown that is too long for one comment into several, instead of cutting it
    #[arg(long, overrides_with = "split")]
    pub split: bool,

    /// Colour the output: always, never or auto
    #[arg(long, value_name = "WHEN", value_parser = color, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "always", overrides_with = "color")]
    pub color: Option<Color>,

    /// The same as --color=never
    #[arg(long, value_name = "BOOL", value_parser = switch, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", overrides_with = "no_color")]
    pub no_color: Option<bool>,

    /// Name objects of this kind, but leave out their content
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    pub suppress: Vec<String>,

    /// The same as --suppress Secret
    #[arg(short = 'q', long, value_name = "BOOL", value_parser = switch, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", overrides_with = "suppress_secrets")]
    pub suppress_secrets: Option<bool>,

    /// Leave out the lines that match
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    pub suppress_output_line_regex: Vec<Regex>,

    /// Do not show a carriage return at the end of a line as a difference
    #[arg(long, value_name = "BOOL", value_parser = switch, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", overrides_with = "strip_trailing_cr")]
    pub strip_trailing_cr: Option<bool>,

    /// The command's report can hold what the format `values` prints.
    #[arg(skip)]
    pub can_have_values: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ReportFile {
    pub format: Format,
    pub path: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Color {
    Always,
    Never,
    /// Only on a terminal.
    Auto,
}

#[derive(Debug, thiserror::Error)]
#[error("invalid value {value:?} in {name}: {problem}")]
pub struct VariableError {
    name: &'static str,
    value: String,
    problem: String,
}

impl OutputArgs {
    pub fn format(&self, env: &Environment) -> Result<Format, VariableError> {
        let default = if env.is_helm_diff() { Format::Diff } else { Format::Text };
        Ok(flag_or(self.output, env, "HELM_DIFF_OUTPUT", format)?.unwrap_or(default))
    }

    pub fn context(&self, env: &Environment) -> Result<Option<Context>, VariableError> {
        flag_or(self.context, env, "HELM_DIFF_OUTPUT_CONTEXT", context)
    }

    pub fn color(&self, env: &Environment) -> Color {
        let variable = |name| color(env.get(name)?).ok().filter(|when| *when != Color::Auto);
        let flag = if self.no_color == Some(true) { Some(Color::Never) } else { self.color };
        let when = flag
            .or_else(|| variable("HELM_DIFF_COLOR"))
            .or_else(|| env.get("NO_COLOR").map(|_| Color::Never))
            .or_else(|| variable("HELM_COLOR"))
            .or_else(|| variable("CLICOLOR_FORCE").filter(|when| *when == Color::Always))
            .unwrap_or(Color::Auto);
        if when == Color::Auto && env.get("TERM") == Some("dumb") { Color::Never } else { when }
    }

    pub fn suppressed_kinds(&self) -> Vec<String> {
        let secrets = (self.suppress_secrets == Some(true)).then(|| "Secret".to_owned());
        self.suppress.iter().cloned().chain(secrets).collect()
    }
}

fn flag_or<T>(
    flag: Option<T>,
    env: &Environment,
    name: &'static str,
    parse: fn(&str) -> Result<T, String>,
) -> Result<Option<T>, VariableError> {
    match (flag, env.get(name)) {
        (None, Some(value)) => parse(value).map(Some).map_err(|problem| VariableError {
            name,
            value: value.to_owned(),
            problem,
        }),
        (flag, _) => Ok(flag),
    }
}

fn format(name: &str) -> Result<Format, String> {
    Format::named(name)
        .ok_or_else(|| format!("the formats are {}", Format::ALL.map(Format::name).join(", ")))
}

fn report_file(text: &str) -> Result<ReportFile, String> {
    let (format, path) = match text.split_once('=') {
        Some((name, path)) if name.chars().all(|c| c.is_ascii_alphabetic()) => {
            (format(name)?, path)
        }
        _ => {
            let extension = Path::new(text).extension().and_then(|extension| extension.to_str());
            (extension.and_then(Format::for_extension).unwrap_or(Format::Text), text)
        }
    };
    if path.is_empty() {
        Err("a file name is needed".to_owned())
    } else {
        Ok(ReportFile { format, path: path.into() })
    }
}

fn context(text: &str) -> Result<Context, String> {
    let lines: i64 =
        text.parse().map_err(|_| "expected a number of lines, or -1 for whole objects")?;
    Ok(usize::try_from(lines).map_or(Context::Whole, Context::Lines))
}

fn color(text: &str) -> Result<Color, String> {
    match (text, parse_bool(text)) {
        ("always", _) | (_, Some(true)) => Ok(Color::Always),
        ("never", _) | (_, Some(false)) => Ok(Color::Never),
        ("auto", _) => Ok(Color::Auto),
        _ => Err("expected always, never or auto".to_owned()),
    }
}

fn switch(text: &str) -> Result<bool, String> {
    parse_bool(text).ok_or_else(|| "expected true or false".to_owned())
}
