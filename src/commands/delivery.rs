//! Delivers a plan: to standard output, and to the files that `--report` names.

use super::context::print;
use crate::cli::{Color, Environment, OutputArgs, ReportFile};
use crate::io::files;
use crate::output::{self, Format, Options};
use crate::report::Masked;
use crate::report::plan::{Plan, Report};
use anyhow::{Context, Result, ensure};
use std::io::{self, IsTerminal};

pub struct Delivery {
    format: Format,
    files: Vec<ReportFile>,
    color: Color,
    /// As for a file: no colour and no width.
    options: Options,
}

impl Delivery {
    /// Fails on anything that would otherwise fail only once the work is done.
    pub fn new(args: &OutputArgs, env: &Environment) -> Result<Self> {
        let format = args.format(env)?;
        let uses =
            |wanted| format == wanted || args.report.iter().any(|file| file.format == wanted);
        ensure!(
            args.can_have_values || !uses(Format::Values),
            "the format values needs `drift RELEASE --chart CHART`"
        );
        let options = Options {
            context: args.context(env)?,
            full: args.full,
            split: args.split,
            color: false,
            width: None,
            now: jiff::Timestamp::now(),
            suppressed_kinds: args.suppressed_kinds(),
            suppressed_lines: args.suppress_output_line_regex.clone(),
            strip_trailing_cr: args.strip_trailing_cr == Some(true),
            template: if uses(Format::Template) { read_template(env)? } else { None },
            kube_context: env.get("HELM_KUBECONTEXT").map(str::to_owned),
        };
        for file in &args.report {
            files::check_writable(&file.path).with_context(|| cannot_write(file))?;
        }
        Ok(Self { format, files: args.report.clone(), color: args.color(env), options })
    }

    pub fn deliver(&self, plan: &Masked<Plan>) -> Result<()> {
        print(&self.render(plan, io::stdout().is_terminal())?)?;
        files::tell(&self.remarks(plan, io::stderr().is_terminal()));
        self.write_files(plan)
    }

    pub fn has_plan(&self) -> bool {
        self.format == Format::Plan || self.files.iter().any(|file| file.format == Format::Plan)
    }

    pub fn render(&self, plan: &Masked<Plan>, is_terminal: bool) -> Result<String> {
        Ok(output::render(plan, self.format, &self.options_for(is_terminal))?)
    }

    /// What a person must be told although the format has no place for it.
    pub fn remarks(&self, plan: &Masked<Plan>, is_terminal: bool) -> String {
        output::remarks(plan, self.format, &self.options_for(is_terminal))
    }

    pub fn write_files(&self, plan: &Masked<Plan>) -> Result<()> {
        for file in &self.files {
            let report = output::render(plan, file.format, &self.options)?;
            files::write_whole(&file.path, report.as_bytes())
                .with_context(|| cannot_write(file))?;
        }
        Ok(())
    }

    fn options_for(&self, is_terminal: bool) -> Options {
        let size = if is_terminal { terminal_size::terminal_size() } else { None };
        Options {
            color: self.color == Color::Always || (self.color == Color::Auto && is_terminal),
            width: size.map(|(width, _)| width.0.into()),
            ..self.options.clone()
        }
    }
}

/// A file from an earlier run must not pass for this one's.
pub fn write_failure(
    args: &OutputArgs,
    env: &Environment,
    release: Option<&str>,
    error: Masked<String>,
) -> Result<()> {
    let heading = Report {
        name: release.unwrap_or("helm rdiff").to_owned(),
        namespace: release.and(env.get("HELM_NAMESPACE")).unwrap_or_default().to_owned(),
        ..Report::default()
    };
    let plan = [Masked::of_failure(&heading, error)].into_iter().collect();
    let mut outcome = Ok(());
    for file in &args.report {
        // Only the formats for people, and the plan, have a place for an error.
        let format = if file.format.shows_errors() { file.format } else { Format::Text };
        let report = output::render(&plan, format, &Options::default())?;
        outcome = outcome.and(
            files::write_whole(&file.path, report.as_bytes()).with_context(|| cannot_write(file)),
        );
    }
    outcome
}

fn read_template(env: &Environment) -> Result<Option<String>> {
    let Some(path) = env.get("HELM_DIFF_TPL") else { return Ok(None) };
    let template = std::fs::read_to_string(path)
        .with_context(|| format!("cannot read HELM_DIFF_TPL, {path}"))?;
    output::check_template(&template)?;
    Ok(Some(template))
}

fn cannot_write(file: &ReportFile) -> String {
    format!("cannot write the report {}", file.path.display())
}
