//! Errors, blockers, consequences and warnings, grouped so that they fit one screen.

use crate::object::ObjectRef;

use crate::render::wording::{count, sentence, some_of, verb};
use crate::report::{Effect, Report};

/// What a 24-line terminal leaves for findings, at about `COLUMNS` characters a row.
const ROWS: usize = 16;
const COLUMNS: usize = 100;

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Failure,
    Danger,
    Caution,
    Notice,
    Fine,
}

/// The messages of one kind.
pub struct Finding {
    pub tone: Tone,
    pub label: &'static str,
    pub messages: Vec<String>,
    /// One counted line that stands for the messages, if they take too much room. They are then listed apart.
    pub digest: Option<String>,
    pub is_consequence: bool,
    pub is_hook: bool,
}

impl Finding {
    pub fn counted_label(&self) -> String {
        format!("{} ×{}", self.label, self.messages.len())
    }

    /// What belongs on the one screen.
    pub fn headlines(&self) -> &[String] {
        self.digest.as_ref().map_or(&self.messages, std::slice::from_ref)
    }

    fn rows(&self) -> usize {
        self.headlines().iter().map(|text| (text.chars().count() + self.label.len()).div_ceil(COLUMNS)).sum()
    }
}

/// How one kind of finding reads. Its digest is a count of `noun` and one of the `verbs`; without verbs, it quotes a message.
struct Kind {
    tone: Tone,
    label: &'static str,
    noun: &'static str,
    verbs: [&'static str; 2],
}

const ERROR: Kind = Kind { tone: Tone::Failure, label: "Error", noun: "error", verbs: ["", ""] };
const BLOCKER: Kind = Kind { tone: Tone::Failure, label: "Blocker", noun: "problem", verbs: ["", ""] };
const WARNING: Kind = Kind { tone: Tone::Caution, label: "Warning", noun: "warning", verbs: ["", ""] };

fn kind_of(effect: Effect) -> Kind {
    let (tone, label, noun, verbs) = match effect {
        Effect::DataLoss => (Tone::Danger, "Data loss", "deletion", [" loses data", " lose data"]),
        Effect::FixOverwritten => (Tone::Danger, "Overwrite", "manual edit", [" is overwritten", " are overwritten"]),
        Effect::ScaleDown => (Tone::Danger, "Scale-down", "workload", [" loses replicas", " lose replicas"]),
        Effect::Rotation => (Tone::Danger, "Rotation", "Secret", [" gets new values", " get new values"]),
        Effect::Undelivered => (Tone::Caution, "No effect", "change", [" does not take effect", " do not take effect"]),
        Effect::Restart => (Tone::Notice, "Restart", "workload", [" restarts", " restart"]),
        Effect::Image => (Tone::Notice, "Image", "image", [" changes", " change"]),
        Effect::RightsWiden => (Tone::Notice, "Rights", "grant", [" widens", " widen"]),
        Effect::Hook => (Tone::Notice, "Hook", "hook", [" runs", " run"]),
    };
    Kind { tone, label, noun, verbs }
}

/// A finding, and the digest that it would get.
fn group<'a>(kind: &Kind, items: impl Iterator<Item = (&'a String, Option<&'a ObjectRef>)>) -> (Finding, String) {
    let (messages, objects): (Vec<_>, Vec<_>) = items.map(|(message, object)| (sentence(message), object)).unzip();
    let mut names: Vec<String> = objects.into_iter().flatten().map(|object| sentence(&object.name)).collect();
    names.dedup();
    let mut digest = count(messages.len(), kind.noun) + verb(messages.len(), kind.verbs[0], kind.verbs[1]);
    if let (["", ""], Some(first)) = (kind.verbs, messages.first()) {
        digest = format!("{digest}, of which the first is: {first}");
    } else if !names.is_empty() {
        digest = format!("{digest}: {}", some_of(&names, COLUMNS + COLUMNS / 4));
    }
    let Kind { tone, label, .. } = *kind;
    (Finding { tone, label, messages, digest: None, is_consequence: false, is_hook: false }, digest)
}

pub fn all(report: &Report) -> Vec<Finding> {
    let mut effects: Vec<Effect> = report.consequences.iter().map(|consequence| consequence.kind).collect();
    effects.sort();
    effects.dedup();

    let mut groups = vec![
        group(&ERROR, report.error.iter().map(|error| (error, None))),
        group(&BLOCKER, report.blockers.iter().map(|blocker| (&blocker.message, blocker.object.as_ref()))),
    ];
    for effect in effects {
        let alike = report.consequences.iter().filter(|consequence| consequence.kind == effect);
        let (finding, digest) = group(&kind_of(effect), alike.map(|item| (&item.message, item.object.as_ref())));
        groups.push((Finding { is_consequence: true, is_hook: effect == Effect::Hook, ..finding }, digest));
    }
    groups.push(group(&WARNING, report.warnings.iter().map(|warning| (warning, None))));
    groups.retain(|(finding, _)| !finding.messages.is_empty());

    while groups.iter().map(|(finding, _)| finding.rows()).sum::<usize>() > ROWS {
        let open = groups.iter_mut().filter(|(finding, _)| finding.digest.is_none() && finding.messages.len() > 1);
        // The milder a finding, the fewer rows it is worth.
        let cost = |finding: &Finding| finding.rows() * (1 + finding.tone as usize + 4 * usize::from(finding.is_hook));
        let Some((finding, digest)) = open.max_by_key(|(finding, _)| cost(finding)) else { break };
        finding.digest = Some(digest.clone());
    }
    groups.into_iter().map(|(finding, _)| finding).collect()
}
