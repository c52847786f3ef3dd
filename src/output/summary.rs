//! The format `summary`: blockers, findings and the count, on one screen.

use super::Options;
use super::outline::{FindingGroup, Outline, Section, Tone};
use super::text::{BOLD, PLAIN, Screen};
use super::wording::count;
use crate::report::plan::Plan;

/// For a run of many releases: the rows that name them, and those for their gravest findings.
const RELEASE_ROWS: usize = 10;
const FINDING_ROWS: usize = 10;

pub fn render(plan: &Plan, options: &Options) -> String {
    let outline = Outline::in_short(plan, options);
    let mut screen = Screen::new(options);
    match outline.sections.as_slice() {
        [only] if outline.releases() == 1 => {
            screen.title(only);
            screen.paragraph();
            screen.in_short(only);
            screen.paragraph();
            screen.closing_line(only.tone(), &only.totals.closing_line());
        }
        sections => {
            gravest(&mut screen, sections);
            screen.overview(&outline, RELEASE_ROWS);
        }
    }
    screen.out
}

fn gravest(screen: &mut Screen, sections: &[Section]) {
    let mut grave: Vec<(&Section, &FindingGroup, &String)> = Vec::new();
    for section in sections {
        for finding in section.findings.iter().filter(|finding| finding.tone <= Tone::Caution) {
            grave.extend(finding.headlines().iter().map(|message| (section, finding, message)));
        }
    }
    grave.sort_by_key(|(_, finding, _)| finding.tone);
    let shown = &grave[..grave.len().min(FINDING_ROWS)];
    let label_width =
        shown.iter().map(|(_, finding, _)| finding.label.len()).max().unwrap_or_default();
    for (section, finding, message) in shown {
        screen.finding(finding, label_width, &format!("{}: {message}", section.name));
    }
    if grave.len() > shown.len() {
        let more = count(grave.len() - shown.len(), "more finding");
        screen.wrapped((PLAIN, "  "), "  ", &[(BOLD, &format!("... and {more}"))]);
    }
}
