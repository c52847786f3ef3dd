//! What the formats for people say about a plan, and in which order. They differ only in how they
//! lay it out.

mod bulk;
mod causes;
mod caveats;
mod crd;
mod drift;
mod entry;
mod findings;
mod fold;
mod objects;
mod pending;
mod remedies;
mod values;

pub use entry::{Entry, Sign};
pub use findings::{FindingGroup, Tone};
pub use remedies::{WayOut, WaysOut};

use super::Options;
use super::hunks::Line;
use super::wording::{self, Totals, count, sentence, verb};
use crate::model::operation::{Action, Operation};
use crate::report::plan::{Plan, Report};
use pending::Pending;
use std::borrow::Cow;

pub struct Outline {
    /// The releases that there is something to say about, worst first.
    pub sections: Vec<Section>,
    /// The names of the others.
    pub quiet: Vec<String>,
    /// The caveats that several releases share, and the notes on the run.
    pub notes: Vec<String>,
    pub totals: Totals,
    is_drift: bool,
}

pub struct Section {
    pub name: String,
    pub headline: String,
    pub values: Vec<Line>,
    /// The most important first.
    pub entries: Vec<Entry>,
    /// Worst first.
    pub findings: Vec<FindingGroup>,
    pub ways_out: Vec<WaysOut>,
    /// Hints, and the limits of the report.
    pub notes: Vec<String>,
    pub totals: Totals,
}

impl Outline {
    pub fn of(plan: &Plan, options: &Options) -> Self {
        Self::by(plan, options, Section::of)
    }

    /// Without the objects and their lines.
    pub fn in_short(plan: &Plan, options: &Options) -> Self {
        Self::by(plan, options, Section::in_short)
    }

    fn by(plan: &Plan, options: &Options, section_of: fn(&Report, &Options) -> Section) -> Self {
        let mut reports = Cow::Borrowed(plan.releases.as_slice());
        let has_caveat =
            |report: &&Report| report.unchecked.is_some() || !report.warnings.is_empty();
        let may_share = reports.iter().filter(has_caveat).count() > 1;
        let mut notes = if may_share { caveats::take_shared(reports.to_mut()) } else { Vec::new() };
        notes.extend(plan.notes.iter().cloned());
        let (mut sections, mut quiet) = (Vec::new(), Vec::new());
        let names_once = reports.iter().filter_map(drift::restore_hint).count() > 1;
        notes.extend(names_once.then(drift::general_restore_hint));
        for report in reports.iter() {
            let mut section = section_of(report, options);
            if let Some(hint) = drift::restore_hint(report).filter(|_| names_once) {
                section.notes.retain(|note| *note != sentence(&hint));
            }
            if plan.releases.len() > 1 && !options.full && section.is_quiet() {
                quiet.push(section.name);
            } else {
                sections.push(section);
            }
        }
        // A report of one release has no overview to hold them.
        if let ([only], []) = (sections.as_mut_slice(), quiet.as_slice()) {
            only.notes.append(&mut notes);
        }
        sections.sort_by_key(|section| section.tone());
        let is_drift = plan
            .releases
            .iter()
            .all(|report| report.operation == Operation::Drift && !report.is_idle());
        Self { sections, quiet, notes, totals: Totals::of(&plan.own_part().releases), is_drift }
    }

    pub fn releases(&self) -> usize {
        self.sections.len() + self.quiet.len()
    }

    pub fn quiet_line(&self) -> Option<String> {
        let (number, what) = (self.quiet.len(), if self.is_drift { "drift" } else { "changes" });
        (number > 0).then(|| {
            format!("{} {} no {what}", count(number, "release"), verb(number, "has", "have"))
        })
    }
}

impl Section {
    pub fn of(report: &Report, options: &Options) -> Self {
        let mut section = Self::with_entries(&report.own_part(), options);
        section.add_pending(report, options, Self::with_entries);
        section
    }

    fn in_short(report: &Report, options: &Options) -> Self {
        let own = report.own_part();
        let mut section = Self::bare(&own, options);
        section
            .findings
            .extend(findings::drifts(&own).into_iter().chain(findings::creations(&own)));
        section.add_pending(report, options, Self::bare);
        section
    }

    fn with_entries(report: &Report, options: &Options) -> Self {
        let folds = fold::Folds::of(report, options);
        let mut entries = objects::all(report, &folds, options);
        entries.extend(folds.entries(options));
        entries.sort_by_key(|entry| entry.rank);
        if options.shortens() {
            bulk::fold(&mut entries);
        }
        Self {
            values: values::lines(&report.values, options),
            entries,
            ..Self::bare(report, options)
        }
    }

    fn add_pending(
        &mut self,
        report: &Report,
        options: &Options,
        section_of: fn(&Report, &Options) -> Self,
    ) {
        let (Some(base), Some(part)) = (&report.base, report.pending_part()) else { return };
        let Self { totals, values, entries, findings, .. } = section_of(&part, options);
        let pending = Pending { base, totals: &totals, values, entries, findings };
        if !pending.is_empty() {
            self.notes.push(pending.sentence());
            self.findings.extend(pending.gravest());
            self.entries.push(pending.into_entry(options));
        }
    }

    /// Only what helm-diff's formats have no place for: drift, and whatever is not a consequence of
    /// a change.
    pub fn remarks(report: &Report, options: &Options) -> Self {
        let drifted = report.objects.iter().filter(|object| !object.drift.is_empty());
        let mut section = Self::bare(report, options);
        section.entries =
            drifted.map(|object| objects::of_drift(report, object, options)).collect();
        section.findings.retain(|finding| !finding.is_consequence);
        section.ways_out = remedies::of_blockers(report);
        section
    }

    fn bare(report: &Report, options: &Options) -> Self {
        let ignored = (report.ignored > 0)
            .then(|| format!("Ignore rules took out {}.", count(report.ignored, "difference")));
        let notes = [drift::restore_hint(report), report.unchecked.clone(), ignored];
        let mut findings = findings::all(report, options);
        let runs_nothing = !report.worth_running
            && report.objects.iter().all(|object| object.action == Action::None);
        findings.retain(|finding| !(runs_nothing && finding.is_hook));
        findings.extend(causes::summary(report));
        Self {
            name: wording::release_name(report),
            headline: wording::headline(report),
            values: Vec::new(),
            entries: Vec::new(),
            findings,
            ways_out: remedies::all(report),
            notes: notes.iter().flatten().map(|note| sentence(note)).collect(),
            totals: Totals::of([report]),
        }
    }

    pub fn title(&self) -> String {
        if self.headline.is_empty() {
            self.name.clone()
        } else {
            format!("{}: {}", self.name, self.headline)
        }
    }

    /// Hooks that would run in an upgrade that nobody needs to run are not worth a section.
    pub fn is_quiet(&self) -> bool {
        self.tone() == Tone::Fine && self.values.is_empty() && self.notes.is_empty()
    }

    pub fn tone(&self) -> Tone {
        let drift = (self.totals.drifted() > 0).then_some(Tone::Caution);
        let changes = self.totals.changes_something().then_some(Tone::Notice);
        self.findings
            .iter()
            .map(|finding| finding.tone)
            .chain(drift)
            .chain(changes)
            .min()
            .unwrap_or(Tone::Fine)
    }

    /// The closing line with the kinds of finding, for a list of releases.
    pub fn summary(&self) -> String {
        let labels = self
            .findings
            .iter()
            .filter(|finding| finding.is_consequence)
            .map(FindingGroup::counted_label);
        match labels.collect::<Vec<_>>().join(", ") {
            labels if labels.is_empty() => self.totals.closing_line(),
            labels => format!("{} {labels}.", self.totals.closing_line()),
        }
    }
}
