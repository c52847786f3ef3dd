//! The formats of helm-diff, in its shapes and its order.

mod dyff;
mod records;
mod structured;

pub use dyff::dyff;
pub use records::{check_template, json, template};
pub use structured::structured;

use super::hunks::{Mark, line_diff};
use super::text::{self, GREEN, MAGENTA, PLAIN, RED, Screen, YELLOW};
use super::{Context, Options};
use crate::model::operation::{Action, Operation};
use crate::report::plan::{ObjectReport, Plan, Report};
use crate::wording::visible;
use crate::yaml::print;
use anstyle::{AnsiColor, Style};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Ownership,
    Modify,
    /// A modification with no line left to show.
    ModifySuppressed,
    Remove,
    Add,
}

impl Change {
    fn name(self) -> &'static str {
        match self {
            Self::Ownership => "OWNERSHIP",
            Self::Modify => "MODIFY",
            Self::ModifySuppressed => "MODIFY_SUPPRESSED",
            Self::Remove => "REMOVE",
            Self::Add => "ADD",
        }
    }

    /// Its colour, and its words in the formats `diff` and `simple`.
    fn look(self) -> (Style, &'static str, &'static str) {
        const EMPTY: &str = "has changed, but diff is empty after suppression.";
        match self {
            Self::Ownership => (MAGENTA, "changed ownership:", "to change ownership."),
            Self::Modify => (YELLOW, "has changed:", "to be changed."),
            Self::ModifySuppressed => (AnsiColor::BrightBlue.on_default(), EMPTY, EMPTY),
            Self::Remove => (RED, "has been removed:", "to be removed."),
            Self::Add => (GREEN, "has been added:", "to be added."),
        }
    }
}

struct Entry<'a> {
    change: Change,
    report: &'a Report,
    object: &'a ObjectReport,
}

impl Entry<'_> {
    fn namespace(&self) -> &str {
        Some(&self.object.object.namespace)
            .filter(|own| !own.is_empty())
            .unwrap_or(&self.report.namespace)
    }

    fn name(&self) -> &str {
        self.object.renamed_from.as_ref().unwrap_or(&self.object.object.name)
    }

    fn api(&self) -> &str {
        let object = &self.object.object;
        if object.group().is_empty() { &object.api_version } else { object.group() }
    }

    fn key(&self) -> String {
        visible(&format!(
            "{}, {}, {} ({})",
            self.namespace(),
            self.name(),
            self.object.object.kind,
            self.api()
        ))
        .into_owned()
    }

    /// The whole object, line by line.
    fn lines(&self, options: &Options) -> Vec<(Mark, String)> {
        if let (Change::Ownership, Some(owner)) = (self.change, &self.object.adopted_from) {
            let release = format!("{}/{}", self.report.namespace, self.report.name);
            return [(Mark::Removed, owner), (Mark::Added, &release)]
                .map(|(mark, text)| (mark, visible(text).into_owned()))
                .into();
        }
        let source = self
            .object
            .source
            .as_ref()
            .map(|path| format!("# Source: {}\n", visible(path)))
            .unwrap_or_default();
        let texts = options
            .sides(self.object)
            .map(|side| side.map(|value| source.clone() + &print::document(&value)));
        let [old, new] = texts
            .each_ref()
            .map(|text| text.iter().flat_map(|text| text.lines()).collect::<Vec<_>>());
        let lines =
            line_diff(&old, &new).into_iter().filter(|(_, text)| !options.suppresses_line(text));
        lines.map(|(mark, text)| (mark, text.to_owned())).collect()
    }
}

fn entries<'a>(plan: &'a Plan, options: &Options) -> Vec<Entry<'a>> {
    let may_lose_lines = !options.suppressed_lines.is_empty() || options.strip_trailing_cr;
    let mut all = Vec::new();
    for report in &plan.releases {
        let mut entries = Vec::new();
        for object in report.objects.iter().chain(report.hooks.iter().map(|hook| &hook.manifest)) {
            let change = match object.action {
                Action::Create => Some(Change::Add),
                Action::Update => Some(Change::Modify),
                Action::Delete => Some(Change::Remove),
                Action::Keep | Action::None => None,
            };
            let adoption = object.adopted_from.as_ref().map(|_| Change::Ownership);
            entries.extend(adoption.into_iter().chain(change).map(|change| Entry {
                change,
                report,
                object,
            }));
        }
        entries.sort_by_cached_key(|entry| (entry.change, entry.key()));
        for entry in
            entries.iter_mut().filter(|entry| may_lose_lines && entry.change == Change::Modify)
        {
            if !entry.lines(options).iter().any(|(mark, _)| mark.is_change()) {
                entry.change = Change::ModifySuppressed;
            }
        }
        all.append(&mut entries);
    }
    all
}

/// For the formats that programs read, a drift check's findings are the changes that would undo
/// them.
fn records<'a>(plan: &'a Plan, options: &Options) -> Vec<Entry<'a>> {
    let mut records = entries(plan, options);
    for report in plan.releases.iter().filter(|report| report.operation == Operation::Drift) {
        for object in &report.objects {
            let change = match object.drift.first() {
                None => continue,
                Some(drift) if !drift.path.is_root() => Change::Modify,
                Some(drift) if drift.half_applied => Change::Remove,
                Some(_) => Change::Add,
            };
            records.push(Entry { change, report, object });
        }
    }
    records
}

pub fn diff(plan: &Plan, options: &Options) -> String {
    let mut screen = Screen::unwrapped(options);
    for entry in entries(plan, options) {
        let (style, words, _) = entry.change.look();
        screen.line(style, &format!("{} {words}", entry.key()));
        if entry.change != Change::Ownership && options.suppresses(&entry.object.object) {
            screen.line(YELLOW, &suppression(&entry));
        } else if entry.change != Change::ModifySuppressed {
            write_lines(
                &mut screen,
                &entry.lines(options),
                options.context.unwrap_or(Context::Whole),
            );
        }
    }
    with_remarks(screen, plan, options).out
}

fn suppression(entry: &Entry) -> String {
    format!(
        "+ Changes suppressed on sensitive content of type {}",
        visible(&entry.object.object.kind)
    )
}

fn write_lines(screen: &mut Screen, lines: &[(Mark, String)], context: Context) {
    let changes: Vec<usize> = (0..lines.len()).filter(|at| lines[*at].0.is_change()).collect();
    let is_shown = |at: usize| match context {
        Context::Whole => true,
        Context::Lines(count) => {
            let nearest = changes.partition_point(|change| change + count < at);
            changes.get(nearest).is_some_and(|change| *change <= at + count)
        }
    };
    for (at, (mark, text)) in lines.iter().enumerate() {
        match mark {
            _ if !is_shown(at) && at > 0 && !is_shown(at - 1) => {}
            _ if !is_shown(at) => screen.line(PLAIN, "..."),
            Mark::Removed => screen.line(RED, &format!("- {text}")),
            Mark::Added => screen.line(GREEN, &format!("+ {text}")),
            _ if text.is_empty() => screen.line(PLAIN, ""),
            _ => screen.line(PLAIN, &format!("  {text}")),
        }
    }
}

pub fn simple(plan: &Plan, options: &Options) -> String {
    let entries = entries(plan, options);
    let mut screen = Screen::unwrapped(options);
    for entry in &entries {
        let (style, _, words) = entry.change.look();
        screen.line(style, &format!("{} {words}", entry.key()));
    }
    let [add, change, destroy, ownership] =
        [Change::Add, Change::Modify, Change::Remove, Change::Ownership]
            .map(|change| entries.iter().filter(|entry| entry.change == change).count());
    let mut screen = with_remarks(screen, plan, options);
    screen.line(
        PLAIN,
        &format!("Plan: {add} to add, {change} to change, {destroy} to destroy, {ownership} to change ownership."),
    );
    screen.out
}

/// helmfile drops a plugin's standard error, so the formats for people carry their remarks with
/// them.
fn with_remarks(mut screen: Screen, plan: &Plan, options: &Options) -> Screen {
    let remarks = text::remarks(plan, true, options);
    if !remarks.is_empty() {
        screen.paragraph();
        screen.out += &remarks;
        screen.paragraph();
    }
    screen
}
