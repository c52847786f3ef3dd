//! Errors, blockers, findings and warnings, grouped so that they fit one screen.

use crate::model::operation::{Action, Operation};
use crate::output::Options;
use crate::output::wording::{count, sentence, some_of, verb};
use crate::report::plan::{Finding, FindingKind, Report};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// What a terminal of 24 lines leaves for findings.
const ROWS: usize = 16;
/// The width of a comment, and of output that goes to no terminal.
const COLUMNS: usize = 120;
const LABEL_COLUMNS: usize = 15;
const NAMES_IN_DIGEST: usize = 160;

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
pub struct FindingGroup {
    pub tone: Tone,
    pub label: &'static str,
    pub messages: Vec<String>,
    /// One counted line that stands for the messages, if they take too much room. They are then
    /// listed apart.
    pub digest: Option<String>,
    /// It says what a change means, and not what is wrong.
    pub is_consequence: bool,
    pub is_hook: bool,
}

impl FindingGroup {
    pub fn counted_label(&self) -> String {
        format!("{} ×{}", self.label, self.messages.len())
    }

    /// What belongs on the one screen.
    pub fn headlines(&self) -> &[String] {
        self.digest.as_ref().map_or(&self.messages, std::slice::from_ref)
    }

    fn rows(&self, columns: usize) -> usize {
        let room = columns.saturating_sub(LABEL_COLUMNS).max(1);
        self.headlines().iter().map(|text| text.chars().count().div_ceil(room)).sum()
    }
}

/// How one kind of finding reads. Its digest is a count of `noun` and one of the `verbs`; without
/// verbs, it quotes a message.
struct Look {
    tone: Tone,
    label: &'static str,
    noun: &'static str,
    verbs: [&'static str; 2],
}

const ERROR: Look = Look { tone: Tone::Failure, label: "Error", noun: "error", verbs: ["", ""] };
const BLOCKER: Look =
    Look { tone: Tone::Failure, label: "Blocker", noun: "problem", verbs: ["", ""] };
const WARNING: Look =
    Look { tone: Tone::Caution, label: "Warning", noun: "warning", verbs: ["", ""] };

fn look_of(kind: FindingKind) -> Look {
    let (tone, label, noun, verbs) = match kind {
        FindingKind::Unapproved => (Tone::Failure, "Unapproved", "difference", ["", ""]),
        FindingKind::Exposure => {
            (Tone::Danger, "Exposure", "object", [" opens more", " open more"])
        }
        FindingKind::AdoptionOverwrite => {
            (Tone::Danger, "Adoption", "adopted object", [" is overwritten", " are overwritten"])
        }
        FindingKind::AltersPending => (
            Tone::Caution,
            "Supersedes",
            "pending change",
            [" is undone or altered", " are undone or altered"],
        ),
        FindingKind::Deletion => {
            (Tone::Caution, "Deletion", "object", [" is deleted", " are deleted"])
        }
        FindingKind::Restriction => {
            (Tone::Caution, "Traffic", "network rule", [" restricts more", " restrict more"])
        }
        FindingKind::ImageJump => (
            Tone::Caution,
            "Version",
            "image",
            [" goes down, or up a major version", " go down, or up a major version"],
        ),
        FindingKind::Reinstall => (Tone::Danger, "Reinstall", "release", ["", ""]),
        FindingKind::Unseen => (Tone::Caution, "Unseen", "input", ["", ""]),
        FindingKind::ApplyMethod => (Tone::Caution, "Method", "change", ["", ""]),
        FindingKind::HalfApplied => (Tone::Danger, "Half done", "effect", ["", ""]),
        FindingKind::DataLoss => {
            (Tone::Danger, "Data loss", "deletion", [" loses data", " lose data"])
        }
        FindingKind::FixOverwritten => {
            (Tone::Danger, "Overwrite", "manual edit", [" is overwritten", " are overwritten"])
        }
        FindingKind::ScaleDown => {
            (Tone::Danger, "Scale-down", "workload", [" loses replicas", " lose replicas"])
        }
        FindingKind::Rotation => {
            (Tone::Danger, "Rotation", "Secret", [" gets new values", " get new values"])
        }
        FindingKind::UnreadValue => {
            (Tone::Caution, "Unread", "value", [" is not read", " are not read"])
        }
        FindingKind::Undelivered => (
            Tone::Caution,
            "Not applied",
            "change",
            [" will not reach the cluster", " will not reach the cluster"],
        ),
        FindingKind::ServerWarning => (Tone::Caution, "API warning", "warning", ["", ""]),
        FindingKind::Restart => (Tone::Notice, "Restart", "workload", [" restarts", " restart"]),
        FindingKind::Image => (Tone::Notice, "Image", "image", [" changes", " change"]),
        FindingKind::RightsWiden => (Tone::Notice, "Rights", "grant", [" widens", " widen"]),
        FindingKind::Hook => (Tone::Notice, "Hook", "hook", [" runs", " run"]),
    };
    Look { tone, label, noun, verbs }
}

/// A finding, and the digest that it would get.
fn group<'a>(
    look: &Look,
    messages: impl Iterator<Item = &'a String>,
    mut names: Vec<String>,
) -> (FindingGroup, String) {
    let messages: Vec<String> = messages.map(|message| sentence(message)).collect();
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(name.clone()));
    let mut digest =
        count(messages.len(), look.noun) + verb(messages.len(), look.verbs[0], look.verbs[1]);
    if let (["", ""], Some(first)) = (look.verbs, messages.first()) {
        digest = format!("{digest}, of which the first is: {first}");
    } else if !names.is_empty() {
        digest = format!("{digest}: {}", sentence(&some_of(&names, NAMES_IN_DIGEST)));
    }
    let Look { tone, label, .. } = *look;
    (
        FindingGroup { tone, label, messages, digest: None, is_consequence: false, is_hook: false },
        digest,
    )
}

pub fn all(report: &Report, options: &Options) -> Vec<FindingGroup> {
    let mut groups = vec![
        group(&ERROR, report.error.iter(), Vec::new()),
        group(&BLOCKER, report.blockers.iter().map(|blocker| &blocker.message), Vec::new()),
    ];
    let with_kind = |kinds: &'static [FindingKind]| {
        report.findings.iter().filter(|finding| kinds.contains(&finding.kind))
    };
    let lost: HashSet<_> = with_kind(&[FindingKind::DataLoss, FindingKind::Exposure])
        .map(|finding| &finding.object)
        .collect();
    // A graver finding has said the same already.
    let repeats = |finding: &Finding| match finding.kind {
        FindingKind::Deletion => lost.contains(&finding.object),
        FindingKind::Image => with_kind(&[FindingKind::ImageJump])
            .any(|jump| jump.message.starts_with(&finding.message)),
        _ => false,
    };
    for kind in report.findings.iter().map(|finding| finding.kind).collect::<BTreeSet<_>>() {
        let alike =
            || report.findings.iter().filter(|finding| finding.kind == kind && !repeats(finding));
        let names = alike().filter_map(short_name).collect();
        let (mut group, digest) =
            group(&look_of(kind), alike().map(|finding| &finding.message), names);
        group.is_consequence = !matches!(
            kind,
            FindingKind::HalfApplied | FindingKind::ServerWarning | FindingKind::UnreadValue
        );
        group.is_hook = kind == FindingKind::Hook;
        groups.push((group, digest));
    }
    groups.push(group(&WARNING, report.warnings.iter(), Vec::new()));
    groups.retain(|(finding, _)| !finding.messages.is_empty());

    let columns = options.width.unwrap_or(COLUMNS);
    let is_too_long = |groups: &[(FindingGroup, String)]| {
        groups.iter().map(|(finding, _)| finding.rows(columns)).sum::<usize>() > ROWS
    };
    if is_too_long(&groups) {
        let consequences = groups.iter_mut().filter(|(finding, _)| finding.is_consequence);
        for message in consequences.flat_map(|(finding, _)| &mut finding.messages) {
            *message = without_namespace(message, &report.namespace);
        }
    }
    while is_too_long(&groups) {
        let open = groups
            .iter_mut()
            .filter(|(finding, _)| finding.digest.is_none() && finding.messages.len() > 1);
        // The milder a finding, the fewer rows it is worth.
        let cost = |finding: &FindingGroup| {
            finding.rows(columns) * (1 + finding.tone as usize + usize::from(finding.is_hook))
        };
        let Some((finding, digest)) = open.max_by_key(|(finding, _)| cost(finding)) else { break };
        finding.digest = Some(digest.clone());
    }
    groups.into_iter().map(|(finding, _)| finding).collect()
}

/// The kinds of the new objects, for a format that does not list them.
pub fn creations(report: &Report) -> Option<FindingGroup> {
    let mut kinds: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for entry in report.objects.iter().filter(|entry| entry.action == Action::Create) {
        kinds.entry(&entry.object.kind).or_default().push(&entry.object.name);
    }
    let name = |(kind, names): (&&str, &Vec<&str>)| match names.as_slice() {
        [only] => format!("{kind} {only}"),
        _ => format!("{kind} ×{}", names.len()),
    };
    let message = some_of(kinds.iter().map(name), COLUMNS - LABEL_COLUMNS);
    let look = Look { tone: Tone::Notice, label: "New", noun: "object", verbs: ["", ""] };
    (!kinds.is_empty()).then(|| group(&look, [message].iter(), Vec::new()).0)
}

/// For the same summary: the objects that have drifted, which a drift check has no finding for.
pub fn drifts(report: &Report) -> Option<FindingGroup> {
    let drifted = report.objects.iter().filter(|entry| !entry.drift.is_empty());
    let names: Vec<String> =
        drifted.map(|entry| format!("{} {}", entry.object.kind, entry.object.name)).collect();
    let look = Look { tone: Tone::Caution, label: "Drift", noun: "object", verbs: ["", ""] };
    let message = some_of(&names, COLUMNS - LABEL_COLUMNS);
    (report.operation == Operation::Drift && !names.is_empty())
        .then(|| group(&look, [message].iter(), Vec::new()).0)
}

fn short_name(finding: &Finding) -> Option<String> {
    finding.subject.clone().or_else(|| Some(finding.object.as_ref()?.name.clone()))
}

/// Turns `Deployment prod/web` into `Deployment web`, for the namespace that the report's title
/// gives.
fn without_namespace(message: &str, namespace: &str) -> String {
    let mut follows_kind = false;
    let words = message.split(' ').map(|word| {
        let name = word
            .strip_prefix(namespace)
            .and_then(|rest| rest.strip_prefix('/'))
            .filter(|_| follows_kind);
        follows_kind = word.starts_with(char::is_uppercase);
        name.unwrap_or(word)
    });
    words.collect::<Vec<_>>().join(" ")
}
