//! A small release, what is done to the cluster around it, and its next version.

use std::fmt;

use helm_rdiff::object::{Value, json};

use super::dice::Dice;
use super::{themes, twists};
use crate::differential::scenario::Manifest;
use crate::support::Helm;

/// As in a scenario, `$NS` stands for the case's own namespace.
pub struct Case {
    pub seed: u64,
    pub helm: Helm,
    /// Cases that run at the same time have different lanes, which keeps their ports and addresses
    /// apart.
    pub lane: u64,
    /// Created by hand before the install.
    pub given: Vec<Value>,
    /// The `crds/` of both versions.
    pub crds: Vec<Value>,
    /// With none, nothing is installed and the upgrade is the install.
    pub old: Vec<Value>,
    pub edits: Vec<Edit>,
    pub new: Vec<Value>,
    pub flags: Vec<&'static str>,
}

/// Something done between the install and the upgrade.
pub enum Edit {
    Create(Value),
    Patch(Value, Value),
    /// Stands in for a controller.
    Status(Value, Value),
    Delete(Value),
}

/// Where an object that others depend on comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Given,
    BothVersions,
    OldVersion,
    NewVersion,
    Hook(&'static str),
    Nowhere,
}

impl Source {
    pub fn draw(dice: &mut Dice) -> Self {
        dice.weighted(&[
            (4, Self::Given),
            (6, Self::BothVersions),
            (3, Self::OldVersion),
            (6, Self::NewVersion),
            (3, Self::Hook("pre-install,pre-upgrade")),
            (1, Self::Hook("post-install,post-upgrade")),
            (1, Self::Nowhere),
        ])
    }

    pub fn serves_old_version(self) -> bool {
        matches!(self, Self::Given | Self::BothVersions | Self::OldVersion)
    }
}

impl Case {
    pub fn draw(seed: u64, helm: Helm, lane: u64) -> Self {
        let [given, crds, old, new] = Default::default();
        let mut case =
            Self { seed, helm, lane, given, crds, old, edits: Vec::new(), new, flags: Vec::new() };
        let mut dice = Dice::new(seed);
        themes::add_some(&mut case, &mut dice);
        twists::add_some(&mut case, &mut dice);
        case
    }

    pub fn in_both(&mut self, old: Value, new: Value) {
        self.old.push(old);
        self.new.push(new);
    }

    /// Adds an object, which has the form `new` where the new version brings it.
    pub fn supply(&mut self, source: Source, old: Value, mut new: Value) {
        match source {
            Source::Given => self.given.push(old),
            Source::BothVersions => self.in_both(old, new),
            Source::OldVersion => self.old.push(old),
            Source::NewVersion => self.new.push(new),
            Source::Hook(events) => {
                annotate(&mut new, "helm.sh/hook", events);
                self.new.push(new);
            }
            Source::Nowhere => {}
        }
    }
}

/// One of the scenarios' parts, with changes in the form that their README gives.
pub fn part(name: &str, changes: Value) -> Value {
    serde_json::from_str(&json!({name: changes}).to_typed::<Manifest>().unwrap().text()).unwrap()
}

pub fn annotate(object: &mut Value, key: &str, value: &str) {
    object["metadata"]["annotations"][key] = value.into();
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (title, objects) in
            [("given", &self.given), ("crds", &self.crds), ("old", &self.old), ("new", &self.new)]
        {
            objects.iter().try_for_each(|object| writeln!(f, "  {title} {object}"))?;
        }
        let name = |object: &Value| format!("{} {}", object["kind"], object["metadata"]["name"]);
        for edit in &self.edits {
            match edit {
                Edit::Create(object) => writeln!(f, "  create {object}"),
                Edit::Patch(object, patch) => writeln!(f, "  patch {} {patch}", name(object)),
                Edit::Status(object, status) => writeln!(f, "  status {} {status}", name(object)),
                Edit::Delete(object) => writeln!(f, "  delete {}", name(object)),
            }?;
        }
        write!(f, "  flags {}", self.flags.join(" "))
    }
}
