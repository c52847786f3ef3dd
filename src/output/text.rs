//! The format `text`, for a terminal: the details first, so that what matters is on the last
//! screen.

use super::Options;
use super::hunks::{Line, Mark};
use super::outline::{Entry, FindingGroup, Outline, Section, Sign, Tone, WaysOut};
use super::wording::some_of;
use crate::report::plan::Plan;
use anstyle::{AnsiColor, Style};
use std::fmt::Write;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub const PLAIN: Style = Style::new();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const MAGENTA: Style = AnsiColor::Magenta.on_default();
const CYAN: Style = AnsiColor::Cyan.on_default();
pub const BOLD: Style = PLAIN.bold();
const DIM: Style = PLAIN.dimmed();

const SHARED_HINT: &str = "  --full shows these on each object";
const NOTE_COLUMN: usize = 48;
/// Lines are not wrapped to fewer columns than this.
const NARROWEST: usize = 20;
/// A longer word is broken where it meets the edge.
const LONGEST_WORD: usize = 64;

pub fn render(plan: &Plan, options: &Options) -> String {
    let outline = Outline::of(plan, options);
    let mut screen = Screen::new(options);
    for section in &outline.sections {
        screen.section(section);
        screen.paragraph();
        screen.closing_line(section.tone(), &section.totals.closing_line());
    }
    if outline.releases() != 1 {
        screen.overview(&outline, usize::MAX);
    }
    screen.out
}

/// What a format has no place for. Empty if there is nothing to say.
pub fn remarks(plan: &Plan, with_drift: bool, options: &Options) -> String {
    let mut screen = Screen::new(options);
    for report in &plan.releases {
        let mut section = Section::remarks(report, options);
        if !with_drift {
            (section.entries, section.notes) = (Vec::new(), Vec::new());
        }
        if !(section.entries.is_empty() && section.findings.is_empty() && section.notes.is_empty())
        {
            screen.section(&section);
        }
    }
    screen.out
}

pub struct Screen {
    pub out: String,
    color: bool,
    width: Option<usize>,
}

impl Screen {
    pub fn new(options: &Options) -> Self {
        Self { out: String::new(), color: options.color, width: options.width }
    }

    /// For formats whose lines keep their shape, however long they are.
    pub fn unwrapped(options: &Options) -> Self {
        Self { width: None, ..Self::new(options) }
    }

    pub fn line(&mut self, style: Style, text: &str) {
        self.row(&[(style, text)]);
    }

    pub fn paragraph(&mut self) {
        if !self.out.is_empty() && !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }

    pub fn title(&mut self, section: &Section) {
        self.paragraph();
        self.wrapped((PLAIN, ""), "  ", &[(BOLD, &section.title())]);
    }

    fn section(&mut self, section: &Section) {
        self.title(section);
        if !section.values.is_empty() {
            self.paragraph();
            self.line(BOLD, "Values");
            for line in &section.values {
                self.diff_line(line);
            }
        }
        let mut previous: Option<&Entry> = None;
        for entry in &section.entries {
            let continues_list = previous.is_some_and(|previous| {
                previous.lines.is_empty()
                    && entry.lines.is_empty()
                    && previous.sign == entry.sign
                    && previous.is_shared() == entry.is_shared()
            });
            if previous.is_some_and(Entry::is_shared) && !entry.is_shared() {
                self.line(DIM, SHARED_HINT);
            }
            if !continues_list {
                self.paragraph();
            }
            self.entry(entry);
            previous = Some(entry);
        }
        if previous.is_some_and(Entry::is_shared) {
            self.line(DIM, SHARED_HINT);
        }

        for ways_out in &section.ways_out {
            self.ways_out(ways_out);
        }

        for finding in section.findings.iter().rev().filter(|finding| finding.digest.is_some()) {
            self.paragraph();
            for message in &finding.messages {
                self.finding(finding, label_width(section), message);
            }
        }
        if section.findings.iter().any(|finding| finding.digest.is_some()) {
            self.paragraph();
            self.line(BOLD, "In short");
        } else if !section.findings.is_empty() {
            self.paragraph();
        }
        self.in_short(section);
    }

    pub fn in_short(&mut self, section: &Section) {
        for finding in &section.findings {
            for message in finding.headlines() {
                self.finding(finding, label_width(section), message);
            }
        }
        self.notes(&section.notes);
    }

    fn notes(&mut self, notes: &[String]) {
        if !notes.is_empty() {
            self.paragraph();
            for note in notes {
                self.wrapped((PLAIN, ""), "  ", &[(PLAIN, note)]);
            }
        }
    }

    fn ways_out(&mut self, ways_out: &WaysOut) {
        self.paragraph();
        self.wrapped((PLAIN, ""), "  ", &[(BOLD, &ways_out.heading)]);
        for option in &ways_out.options {
            self.wrapped((PLAIN, "  "), "  ", &[(PLAIN, &option.summary)]);
            // A command that is broken across rows cannot be pasted.
            for command in &option.commands {
                self.line(CYAN, &format!("    {command}"));
            }
        }
    }

    /// Names at most `rows` of the releases, the worst first.
    pub fn overview(&mut self, outline: &Outline, rows: usize) {
        self.paragraph();
        if outline.sections.len() > 1 || rows < usize::MAX {
            for section in outline.sections.iter().take(rows) {
                let (symbol, style) = look_of(section.tone());
                self.wrapped(
                    (style, &format!("{symbol} ")),
                    "  ",
                    &[(BOLD, &section.name), (PLAIN, ": "), (PLAIN, &section.summary())],
                );
            }
        }
        if let Some(more) = outline.sections.get(rows..).filter(|more| !more.is_empty()) {
            let names = some_of(more.iter().map(|section| &section.name), 60);
            self.wrapped((PLAIN, "  "), "  ", &[(PLAIN, &format!("... and {names}"))]);
        }
        if let Some(quiet) = outline.quiet_line() {
            self.wrapped(
                (GREEN, "✓ "),
                "  ",
                &[(PLAIN, &format!("{quiet}: {}", some_of(&outline.quiet, 60)))],
            );
        }
        self.notes(&outline.notes);
        self.paragraph();
        let tone = outline.sections.first().map_or(Tone::Fine, Section::tone);
        let scope = if outline.releases() > 1 {
            format!("{} releases in all. ", outline.releases())
        } else {
            String::new()
        };
        self.closing_line(tone, &(scope + &outline.totals.closing_line()));
    }

    pub fn closing_line(&mut self, tone: Tone, text: &str) {
        let style = match tone {
            Tone::Failure => RED.bold(),
            Tone::Fine => GREEN.bold(),
            _ => BOLD,
        };
        self.wrapped((PLAIN, ""), "", &[(style, text)]);
    }

    pub fn finding(&mut self, finding: &FindingGroup, label_width: usize, message: &str) {
        let (symbol, style) = look_of(finding.tone);
        let lead = format!("{symbol} {:label_width$}  ", finding.label);
        self.wrapped((style.bold(), &lead), &" ".repeat(lead.width()), &[(PLAIN, message)]);
    }

    fn entry(&mut self, entry: &Entry) {
        let style = match entry.sign {
            Sign::Create => GREEN,
            Sign::Update => YELLOW,
            Sign::Delete => RED,
            Sign::Drift => MAGENTA,
            Sign::Keep | Sign::Hook => CYAN,
            Sign::Pending => DIM,
        };
        let gap = if entry.note.is_empty() {
            0
        } else {
            NOTE_COLUMN.saturating_sub(entry.title.width() + 2).max(2)
        };
        let title_style = if entry.is_shared() { style } else { style.bold() };
        let pieces =
            [(title_style, entry.title.as_str()), (PLAIN, &" ".repeat(gap)), (style, &entry.note)];
        self.wrapped((title_style, &format!("{} ", entry.sign.symbol())), "    ", &pieces);
        for line in &entry.lines {
            self.diff_line(line);
        }
    }

    fn diff_line(&mut self, line: &Line) {
        let style = style_of(line.mark);
        let comment =
            line.comment.as_ref().map(|comment| format!("  # {comment}")).unwrap_or_default();
        let mut pieces: Vec<_> = line
            .pieces()
            .into_iter()
            .map(|(strong, text)| (if strong { style.invert() } else { style }, text))
            .collect();
        pieces.push((CYAN, &comment));
        let lead = format!("{} ", line.mark.sign());
        self.wrapped((style, &lead), &format!("{lead}{:1$}", "", line.indent() + 4), &pieces);
    }

    /// Writes one line, broken to the terminal's width. Each further row opens with `hang`.
    pub fn wrapped(&mut self, lead: (Style, &str), hang: &str, pieces: &[(Style, &str)]) {
        let Some(width) = self.width.filter(|width| *width >= 2 * NARROWEST) else {
            return self.row(&[&[lead], pieces].concat());
        };
        let hang = &hang[..hang.len().min(width - NARROWEST)];
        // The width of a tab depends on its column.
        let pieces: Vec<_> =
            pieces.iter().map(|(style, text)| (*style, text.replace('\t', "    "))).collect();
        let (mut row, mut room) = (vec![lead], width.saturating_sub(lead.1.width()));
        for (style, text) in &pieces {
            let mut rest = text.as_str();
            while let Some(end) = break_point(rest, room) {
                row.push((*style, &rest[..end]));
                self.row(&row);
                (row, room, rest) = (vec![(lead.0, hang)], width - hang.len(), &rest[end..]);
            }
            row.push((*style, rest));
            room = room.saturating_sub(rest.width());
        }
        self.row(&row);
    }

    fn row(&mut self, pieces: &[(Style, &str)]) {
        for (style, text) in pieces.iter().filter(|(_, text)| !text.is_empty()) {
            let style = if self.color { *style } else { PLAIN };
            let _ = write!(self.out, "{style}{text}{style:#}");
        }
        self.out.push('\n');
    }
}

fn label_width(section: &Section) -> usize {
    section.findings.iter().map(|finding| finding.label.len()).max().unwrap_or_default()
}

/// Where to break a text that is wider than `room`: after a space if one is near, else at the edge.
fn break_point(text: &str, room: usize) -> Option<usize> {
    let mut used = 0;
    let (edge, _) = text.char_indices().find(|(_, c)| {
        used += c.width().unwrap_or_default();
        used > room
    })?;
    let after_space = text[..edge].rfind(' ').map(|at| at + 1);
    Some(
        after_space
            .filter(|at| edge - at < LONGEST_WORD && !text[..*at].trim().is_empty())
            .unwrap_or(edge),
    )
}

fn look_of(tone: Tone) -> (char, Style) {
    match tone {
        Tone::Failure => ('✗', RED),
        Tone::Danger => ('!', RED),
        Tone::Caution => ('!', YELLOW),
        Tone::Notice => ('•', CYAN),
        Tone::Fine => ('✓', GREEN),
    }
}

pub fn style_of(mark: Mark) -> Style {
    match mark {
        Mark::Same => PLAIN,
        Mark::Removed => RED,
        Mark::Added => GREEN,
        Mark::Changed => YELLOW,
        Mark::Drift => MAGENTA,
        Mark::Gap => DIM,
    }
}
