//! Delivers a plan: to standard output, and to the files that `--report` names.

use crate::cli::{Color, Environment, OutputArgs, ReportFile};
use crate::output::{self as render, Format, Options};
use crate::report::plan::Plan;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

pub struct Output {
    format: Format,
    files: Vec<ReportFile>,
    color: Color,
    /// As for a file: no colour and no width.
    options: Options,
}

impl Output {
    /// Fails on anything that would otherwise fail only once the work is done.
    pub fn new(args: &OutputArgs, env: &Environment) -> Result<Self> {
        let format = args.format(env)?;
        let mut options = Options {
            context: args.context(env)?,
            full: args.full,
            now: jiff::Timestamp::now(),
            suppressed_kinds: args.suppressed_kinds(),
            suppressed_lines: args.suppress_output_line_regex.clone(),
            strip_trailing_cr: args.strip_trailing_cr == Some(true),
            kube_context: env.get("HELM_KUBECONTEXT").map(str::to_owned),
            ..Options::default()
        };
        let uses_template =
            format == Format::Template || args.report.iter().any(|file| file.format == Format::Template);
        if let Some(path) = env.get("HELM_DIFF_TPL").filter(|_| uses_template) {
            let template = fs::read_to_string(path).with_context(|| format!("cannot read HELM_DIFF_TPL, {path}"))?;
            render::check_template(&template)?;
            options.template = Some(template);
        }
        for file in &args.report {
            ensure!(!file.path.is_dir(), "cannot write the report {}: it is a directory", file.path.display());
            if is_replaceable(&file.path) {
                draft_of(&file.path).with_context(|| cannot_write(file))?;
            }
        }
        Ok(Self { format, files: args.report.clone(), color: args.color(env), options })
    }

    pub fn print(&self, plan: &Plan) -> Result<()> {
        print_bytes(&self.render(plan, io::stdout().is_terminal())?)?;
        let mut stderr = io::stderr().lock();
        let remarks = self.remarks(plan, stderr.is_terminal());
        // There is nowhere left to report that standard error is gone.
        let _ = stderr.write_all(remarks.as_bytes());
        self.write_files(plan)
    }

    pub fn render(&self, plan: &Plan, is_terminal: bool) -> Result<Vec<u8>> {
        Ok(render::render(plan, self.format, &self.options_for(is_terminal))?.into_bytes())
    }

    /// What a person must be told although the format has no place for it.
    pub fn remarks(&self, plan: &Plan, is_terminal: bool) -> String {
        render::remarks(plan, self.format, &self.options_for(is_terminal))
    }

    pub fn write_files(&self, plan: &Plan) -> Result<()> {
        for file in &self.files {
            let report = render::render(plan, file.format, &self.options)?;
            write_whole(&file.path, report.as_bytes()).with_context(|| cannot_write(file))?;
        }
        Ok(())
    }

    fn options_for(&self, is_terminal: bool) -> Options {
        Options {
            color: self.color == Color::Always || (self.color == Color::Auto && is_terminal),
            width: is_terminal.then(terminal_size::terminal_size).flatten().map(|(width, _)| width.0.into()),
            ..self.options.clone()
        }
    }
}

/// Writes to standard output. A reader that has gone away is no fault.
pub fn print_bytes(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

fn cannot_write(file: &ReportFile) -> String {
    format!("cannot write the report {}", file.path.display())
}

/// A device, a pipe or a link, such as `/dev/stderr`, must be written through and not renamed over.
fn is_replaceable(path: &Path) -> bool {
    fs::symlink_metadata(path).map_or(true, |found| found.is_file())
}

fn draft_of(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let permissions = fs::metadata(path).map_or(fs::Permissions::from_mode(0o666), |found| found.permissions());
    tempfile::Builder::new().permissions(permissions).tempfile_in(path.parent().unwrap_or(Path::new(".")))
}

fn write_whole(path: &Path, content: &[u8]) -> io::Result<()> {
    if !is_replaceable(path) {
        return fs::write(path, content);
    }
    let mut draft = draft_of(path)?;
    draft.write_all(content)?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}
