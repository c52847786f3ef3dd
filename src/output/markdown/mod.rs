//! The format `markdown`, for a comment on a pull request: what matters first, and never more than
//! GitHub takes.

mod budget;
mod escape;

use super::Options;
use super::hunks::{Line, Mark};
use super::outline::{Entry, FindingGroup, Outline, Section, Tone, WaysOut};
use super::wording::{count, some_of};
use crate::report::plan::Plan;
use budget::{Part, Round};
use escape::{cell, fence, html, prose};

/// GitHub's 65,536 characters, counted as bytes, less room for the closing notice and a bot's own
/// heading.
const SIZE: usize = 64_500;
const EXCERPT_LINES: usize = 30;
/// With `--split`, this line stands between two comments.
const NEXT_COMMENT: &str = "<!-- helm rdiff: next comment -->\n\n";
const LONGEST_MESSAGE: usize = 1500;

pub fn render(plan: &Plan, options: &Options) -> String {
    let outline = Outline::of(plan, options);
    let is_single = outline.releases() == 1;
    let mut parts = if is_single { Vec::new() } else { overview(&outline) };
    let level = if is_single { "##" } else { "###" };
    for section in &outline.sections {
        let heading = format!("{level} {} {}\n\n", icon(section.tone()), prose(&section.name));
        let headline = if section.headline.is_empty() {
            String::new()
        } else {
            format!("<br>{}", prose(&section.headline))
        };
        parts.push(vec![(
            Round::Findings,
            format!("{heading}**{}**{headline}\n\n", section.totals.closing_line()),
        )]);
        parts.extend(findings(section));
        parts.extend(section.ways_out.iter().map(ways_out));
    }
    for section in outline
        .sections
        .iter()
        .filter(|section| !section.entries.is_empty() || !section.values.is_empty())
    {
        let heading = if is_single {
            "Details".to_owned()
        } else {
            format!("Details of {}", prose(&section.name))
        };
        parts.push(vec![(Round::Sections, format!("### {heading}\n\n"))]);
        if !section.values.is_empty() {
            parts
                .push(vec![(Round::Lists, details("Values", false, &diff_block(&section.values)))]);
        }
        let is_short = is_single
            && section.entries.iter().map(|entry| entry.lines.len()).sum::<usize>()
                <= 2 * EXCERPT_LINES;
        let (shared, own): (Vec<_>, Vec<_>) =
            section.entries.iter().partition(|entry| entry.is_folded());
        let mut listed: &[String] = &[];
        for entry in own.into_iter().chain(shared) {
            // Labels tend to change together, and one list of their objects is enough.
            let members = if entry.members == listed { &[] } else { entry.members.as_slice() };
            if options.split {
                parts.extend(pieces(entry, members, is_short));
            } else {
                parts.push(versions(entry, members, is_short));
            }
            listed = &entry.members;
        }
    }

    if options.split {
        return budget::split(&parts, SIZE).join(NEXT_COMMENT).trim_end().to_owned() + "\n";
    }
    let fitted = budget::fit(&parts, SIZE);
    let mut text = fitted.text;
    if fitted.shortened + fitted.dropped > 0 {
        text += &format!(
            "> **This report is truncated to fit a comment:** {} shortened and {} omitted, the least important first. \
             `--split` and `--output html` have no limit.\n",
            count(fitted.shortened, "part"),
            fitted.dropped
        );
    }
    text.trim_end().to_owned() + "\n"
}

fn overview(outline: &Outline) -> Vec<Part> {
    let tone = outline.sections.first().map_or(Tone::Fine, Section::tone);
    let quiet = outline
        .quiet_line()
        .map(|line| format!("{line}: {}\n\n", prose(&some_of(&outline.quiet, 300))))
        .unwrap_or_default();
    let heading = format!(
        "## {} {}\n\n**{}**\n\n{quiet}",
        icon(tone),
        count(outline.releases(), "release"),
        outline.totals.closing_line()
    );
    let mut parts = vec![vec![(Round::Frame, heading)]];
    let notes: String = outline.notes.iter().map(|note| note_item(note)).collect();
    if outline.sections.len() > 1 {
        let rows = outline.sections.iter().take(EXCERPT_LINES);
        let rows: String = rows
            .map(|section| {
                format!(
                    "| {} | {} | {} |\n",
                    icon(section.tone()),
                    cell(&section.name),
                    section.summary()
                )
            })
            .collect();
        let more = outline.sections.len().saturating_sub(EXCERPT_LINES);
        let more = if more > 0 { format!("| | and {more} more | |\n") } else { String::new() };
        parts.push(vec![(
            Round::Frame,
            format!("| | Release | Result |\n|---|---|---|\n{rows}{more}\n"),
        )]);
    }
    parts.extend((!notes.is_empty()).then(|| vec![(Round::Frame, notes + "\n")]));
    parts
}

fn note_item(note: &str) -> String {
    format!("- ℹ️ {}\n", prose(&clipped(note)))
}

fn findings(section: &Section) -> Vec<Part> {
    let bullet = |finding: &FindingGroup, message: &String| {
        format!("- {} **{}:** {}\n", icon(finding.tone), finding.label, prose(&clipped(message)))
    };
    let headlines: String = section
        .findings
        .iter()
        .flat_map(|finding| finding.headlines().iter().map(move |message| bullet(finding, message)))
        .collect();
    let notes: String = section.notes.iter().map(|note| note_item(note)).collect();
    let mut parts = Vec::new();
    if !headlines.is_empty() || !notes.is_empty() {
        parts.push(vec![(Round::Findings, format!("{headlines}{notes}\n"))]);
    }
    for finding in section.findings.iter().filter(|finding| finding.digest.is_some()) {
        let list = |most| {
            let bullets: String = finding
                .messages
                .iter()
                .take(most)
                .map(|message| bullet(finding, message))
                .collect();
            details(&finding.counted_label(), false, &bullets)
        };
        let round =
            if finding.tone <= Tone::Danger { Round::ImportantExcerpts } else { Round::Lists };
        let mut part = vec![(round, list(EXCERPT_LINES))];
        part.extend(
            (finding.messages.len() > EXCERPT_LINES)
                .then(|| (Round::ImportantWholes, list(usize::MAX))),
        );
        parts.push(part);
    }
    parts
}

fn ways_out(ways_out: &WaysOut) -> Part {
    let mut paragraphs = Vec::new();
    for option in &ways_out.options {
        paragraphs.push(prose(&option.summary) + "\n");
        if !option.commands.is_empty() {
            paragraphs.push(code_block("sh", &(option.commands.join("\n") + "\n")));
        }
    }
    vec![(
        Round::ImportantExcerpts,
        details(&html(&ways_out.heading), false, &paragraphs.join("\n")),
    )]
}

fn clipped(message: &str) -> String {
    match message.floor_char_boundary(LONGEST_MESSAGE) {
        end if end < message.len() => format!("{} …", &message[..end]),
        _ => message.to_owned(),
    }
}

/// An entry that is too long for one comment goes on under the same heading.
fn pieces(entry: &Entry, members: &[String], is_open: bool) -> Vec<Part> {
    let (mut pieces, mut size): (Vec<Vec<Line>>, _) = (vec![Vec::new()], 0);
    for line in &entry.lines {
        for text in chunks(&line.text) {
            size += text.len() + line.comment.as_ref().map_or(0, String::len) + 8;
            if size > SIZE / 2 {
                pieces.push(Vec::new());
                size = text.len();
            }
            pieces.last_mut().into_iter().for_each(|piece| {
                piece.push(Line::new(line.mark, text).commented(line.comment.as_deref()))
            });
        }
    }
    let piece = |(nth, lines)| {
        let note = if nth == 0 { entry.note.clone() } else { "continued".to_owned() };
        let piece =
            Entry { title: entry.title.clone(), note, lines, members: Vec::new(), ..*entry };
        versions(&piece, if nth == 0 { members } else { &[] }, is_open)
    };
    pieces.into_iter().enumerate().map(piece).collect()
}

/// A line in parts that each fit a comment. An empty line is one part.
fn chunks(mut text: &str) -> Vec<&str> {
    let mut chunks = Vec::new();
    while text.len() > SIZE / 4 {
        let (chunk, rest) = text.split_at(text.floor_char_boundary(SIZE / 4));
        chunks.push(chunk);
        text = rest;
    }
    chunks.push(text);
    chunks
}

/// An entry as a heading alone, with its first lines, and whole.
fn versions(entry: &Entry, members: &[String], is_open: bool) -> Part {
    let note =
        if entry.note.is_empty() { String::new() } else { format!(" — {}", html(&entry.note)) };
    let summary = format!("<b>{}</b> {}{note}", entry.sign.word(), html(&entry.title));
    let members = members.iter().map(|name| Line::new(Mark::Same, name));
    let lines: Vec<Line> = entry.lines.iter().cloned().chain(members).collect();
    let is_open = is_open && !entry.is_folded();

    let is_first = entry.is_important() || entry.is_shared();
    let mut part = vec![(
        if is_first { Round::ImportantExcerpts } else { Round::Headings },
        format!("<div>{summary}</div>\n\n"),
    )];
    let (excerpt, whole) = if entry.is_important() {
        (Round::ImportantExcerpts, Round::ImportantWholes)
    } else {
        (Round::Excerpts, Round::Wholes)
    };
    if lines.len() > 2 * EXCERPT_LINES {
        let rest = Line::new(
            Mark::Gap,
            &format!("... {} omitted", count(lines.len() - EXCERPT_LINES, "more line")),
        );
        part.push((
            excerpt,
            details(&summary, is_open, &diff_block(&[&lines[..EXCERPT_LINES], &[rest]].concat())),
        ));
    }
    if !lines.is_empty() {
        let round = if part.len() == 1 && !entry.is_shared() { excerpt } else { whole };
        part.push((round, details(&summary, is_open, &diff_block(&lines))));
    }
    part
}

fn details(summary: &str, is_open: bool, body: &str) -> String {
    format!(
        "<details{}><summary>{summary}</summary>\n\n{body}\n</details>\n\n",
        if is_open { " open" } else { "" }
    )
}

fn diff_block(lines: &[Line]) -> String {
    code_block("diff", &lines.iter().map(|line| format!("{line}\n")).collect::<String>())
}

fn code_block(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}{language}\n{text}{fence}\n")
}

fn icon(tone: Tone) -> &'static str {
    match tone {
        Tone::Failure => "❌",
        Tone::Danger => "🔴",
        Tone::Caution => "🟡",
        Tone::Notice => "🔵",
        Tone::Fine => "✅",
    }
}
