//! The values that templates mention, as a tree of names.

use crate::object::{FieldPath, PathStep};
use std::collections::{BTreeMap, HashSet};

/// A mentioned value, by its place among the nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention(usize);

/// How far the templates get towards a value. The weakest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    #[default]
    None,
    /// A map around it goes to a helper or a function, where it cannot be followed.
    HandedOn,
    /// It is named, or a map around it is written out whole.
    Read,
}

#[derive(Default)]
struct Node {
    members: BTreeMap<String, Mention>,
    /// Stands for whichever member or item a loop or a computed key picks.
    any: Option<Mention>,
    /// What becomes of it as a whole.
    whole: Reach,
}

pub struct Mentions {
    nodes: Vec<Node>,
    /// Names that are looked up in something that could not be followed, and the words of strings.
    loose: HashSet<String>,
}

impl Default for Mentions {
    fn default() -> Self {
        Self { nodes: vec![Node::default()], loose: HashSet::new() }
    }
}

impl Mentions {
    /// `.Values` itself.
    pub const ROOT: Mention = Mention(0);

    pub fn member(&mut self, parent: Mention, name: &str) -> Mention {
        if let Some(known) = self.nodes[parent.0].members.get(name) {
            return *known;
        }
        let added = self.add_node();
        self.nodes[parent.0].members.insert(name.to_owned(), added);
        added
    }

    pub fn any_member(&mut self, parent: Mention) -> Mention {
        let any = self.nodes[parent.0].any.unwrap_or_else(|| self.add_node());
        self.nodes[parent.0].any = Some(any);
        any
    }

    fn add_node(&mut self) -> Mention {
        self.nodes.push(Node::default());
        Mention(self.nodes.len() - 1)
    }

    pub fn use_whole(&mut self, mentions: &[Mention], reach: Reach) {
        for mention in mentions {
            let node = &mut self.nodes[mention.0];
            node.whole = node.whole.max(reach);
        }
    }

    pub fn add_loose(&mut self, name: &str) {
        if !self.loose.contains(name) {
            self.loose.insert(name.to_owned());
        }
    }

    pub fn is_loose(&self, name: &str) -> bool {
        self.loose.contains(name)
    }

    pub fn loose(&self) -> impl Iterator<Item = &str> {
        self.loose.iter().map(String::as_str)
    }

    /// Also gives how many of the path's steps are named.
    pub fn reach(&self, path: &[PathStep]) -> (Reach, usize) {
        let (mut here, mut reach) = (vec![Self::ROOT], Reach::None);
        for (named, step) in path.iter().enumerate() {
            reach = here.iter().map(|at| self.nodes[at.0].whole).fold(reach, Reach::max);
            here = self.step(&here, step);
            if here.is_empty() {
                return (reach, named);
            }
        }
        (Reach::Read, path.len())
    }

    /// The names that are mentioned within the map at `path`.
    pub fn names_in(&self, path: &[PathStep]) -> Vec<&str> {
        let here = path.iter().fold(vec![Self::ROOT], |here, step| self.step(&here, step));
        here.iter().flat_map(|at| self.nodes[at.0].members.keys()).map(String::as_str).collect()
    }

    /// Every path that is named in full, and that nothing is named within.
    pub fn paths(&self) -> Vec<FieldPath> {
        let (mut pending, mut paths) = (vec![(FieldPath::default(), Self::ROOT)], Vec::new());
        while let Some((path, mention)) = pending.pop() {
            let members = &self.nodes[mention.0].members;
            pending
                .extend(members.iter().map(|(name, at)| (path.child(PathStep::field(name)), *at)));
            if members.is_empty() && !path.is_root() {
                paths.push(path);
            }
        }
        paths
    }

    fn step(&self, here: &[Mention], step: &PathStep) -> Vec<Mention> {
        let mut next = Vec::new();
        for node in here.iter().map(|at| &self.nodes[at.0]) {
            if let PathStep::Field(name) = step {
                next.extend(node.members.get(name));
            }
            next.extend(node.any);
        }
        next
    }
}
