//! Ways to merge two lists, which Helm never does.

use super::origin::Source;
use super::tree::{Node, Table};
use crate::object::{FieldPath, PathPattern, PathStep};
use std::collections::{HashMap, HashSet};
use std::str::FromStr;

/// Under `key:FIELD`, an item with `$patch: delete` removes its match, as in a Kubernetes patch.
const DIRECTIVE: &str = "$patch";

#[derive(Clone, Debug, PartialEq)]
enum Strategy {
    Replace,
    Append,
    Index,
    Sparse,
    Key(String),
}

/// Whose lists a rule merges into the earlier ones.
#[derive(Clone, Debug, PartialEq)]
enum RuleScope {
    All,
    Flags,
    Files,
    File(String),
}

/// `PATH=STRATEGY`, or `PATH=STRATEGY@SOURCE`.
#[derive(Clone, Debug, PartialEq)]
pub struct ListRule {
    pattern: PathPattern,
    strategy: Strategy,
    scope: RuleScope,
}

impl FromStr for ListRule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((path, strategy, source)) = split_rule(text) else {
            return Err("expected PATH=STRATEGY, where STRATEGY is replace, append, index, \
                        sparse or key:FIELD"
                .into());
        };
        let scope = match source {
            None => RuleScope::All,
            Some("") => {
                return Err("expected set, files or the name of a values file after @".into());
            }
            Some("set") => RuleScope::Flags,
            Some("files") => RuleScope::Files,
            Some(name) => RuleScope::File(name.to_owned()),
        };
        Ok(Self {
            pattern: path.parse::<PathPattern>().map_err(|error| error.to_string())?,
            strategy,
            scope,
        })
    }
}

/// A path and a file's name may both hold `=`, so the cut is at the first that a strategy follows.
fn split_rule(text: &str) -> Option<(&str, Strategy, Option<&str>)> {
    for (at, _) in text.match_indices('=') {
        let (path, rest) = (&text[..at], &text[at + 1..]);
        let (name, source) = match rest.split_once('@') {
            Some((name, source)) => (name, Some(source)),
            None => (rest, None),
        };
        if !path.is_empty()
            && let Some(strategy) = Strategy::named(name)
        {
            return Some((path, strategy, source));
        }
    }
    None
}

impl Strategy {
    fn named(name: &str) -> Option<Self> {
        match name {
            "replace" => Some(Self::Replace),
            "append" => Some(Self::Append),
            "index" => Some(Self::Index),
            "sparse" => Some(Self::Sparse),
            "key:" => None,
            _ => Some(Self::Key(name.strip_prefix("key:")?.to_owned())),
        }
    }
}

impl ListRule {
    /// The file that the rule is limited to, if that is none of `files`.
    pub fn unknown_file<'a>(&self, mut files: impl Iterator<Item = &'a str>) -> Option<&str> {
        let RuleScope::File(wanted) = &self.scope else { return None };
        if files.any(|name| is_same_file(wanted, name)) { None } else { Some(wanted) }
    }

    fn applies(&self, path: &FieldPath, source: &Source) -> bool {
        let in_scope = match (&self.scope, source) {
            (RuleScope::All, _)
            | (RuleScope::Flags, Source::Flag { .. })
            | (RuleScope::Files, Source::File(_)) => true,
            (RuleScope::File(wanted), Source::File(name)) => is_same_file(wanted, name),
            _ => false,
        };
        in_scope && self.pattern.matches(path)
    }
}

/// `prod.yaml` and `./prod.yaml` both name `env/prod.yaml`.
fn is_same_file(wanted: &str, name: &str) -> bool {
    std::path::Path::new(name).ends_with(wanted.trim_start_matches("./"))
}

/// Merges the lists of one source by the last rule that fits each.
pub struct ListMerger<'a> {
    pub rules: &'a [ListRule],
    pub source: &'a Source,
}

impl ListMerger<'_> {
    /// What becomes of each list in `later` that a rule merges. It goes into the list at the same
    /// path of `earlier`, or else of `base`.
    pub fn merge_all(
        &self,
        later: &Table,
        earlier: &Table,
        base: &Table,
    ) -> Vec<(FieldPath, Node)> {
        let mut merged = Vec::new();
        if self.rules.is_empty() {
            return merged;
        }
        for (path, node) in later.leaves() {
            if node.items().is_none()
                || matches!(self.strategy(&path), None | Some(Strategy::Replace))
            {
                continue;
            }
            let earlier = earlier.at(&path.0).or_else(|| base.at(&path.0));
            let list = self.node(&path, earlier.as_ref(), &node, &Strategy::Replace);
            merged.push((path, list));
        }
        merged
    }

    fn strategy(&self, path: &FieldPath) -> Option<&Strategy> {
        self.rules
            .iter()
            .rev()
            .find(|rule| rule.applies(path, self.source))
            .map(|rule| &rule.strategy)
    }

    /// `outer` is the strategy of the list that this value lies in.
    fn node(
        &self,
        path: &FieldPath,
        earlier: Option<&Node>,
        later: &Node,
        outer: &Strategy,
    ) -> Node {
        if let Some(table) = later.table() {
            return Node::map(
                self.members(path, earlier.and_then(Node::table), table, outer),
                &later.origin,
            );
        }
        let Some(items) = later.items() else { return later.clone() };
        let is_item = matches!(path.0.last(), Some(PathStep::Index(_)));
        let inherited = match outer {
            Strategy::Index => outer,
            Strategy::Sparse if !is_item => outer,
            _ => &Strategy::Replace,
        };
        let earlier = earlier.and_then(Node::items).unwrap_or_default();
        Node::list(
            self.items(path, earlier, items, self.strategy(path).unwrap_or(inherited)),
            &later.origin,
        )
    }

    fn members(
        &self,
        path: &FieldPath,
        earlier: Option<&Table>,
        later: &Table,
        outer: &Strategy,
    ) -> Table {
        let merged = earlier.map(Table::copy).unwrap_or_default();
        for (key, node) in later.members() {
            match merged.get(&key) {
                // helmfile's nulls never delete.
                Some(_) if node.is_null() && *outer == Strategy::Sparse => {}
                // Helm would keep a null inside a list, so it must delete here.
                Some(_) if node.is_null() => merged.remove(&key),
                earlier => {
                    let member = self.node(
                        &path.child(PathStep::field(&key)),
                        earlier.as_ref(),
                        &node,
                        outer,
                    );
                    merged.insert(key, member);
                }
            }
        }
        merged
    }

    fn items(
        &self,
        path: &FieldPath,
        earlier: &[Node],
        later: &[Node],
        strategy: &Strategy,
    ) -> Vec<Node> {
        let from_flags = matches!(self.source, Source::Flag { .. });
        let replaces = *strategy == Strategy::Replace
            || (*strategy == Strategy::Sparse && !later.iter().any(Node::is_null));
        let mut merged: Vec<Node> =
            if replaces { vec![] } else { earlier.iter().map(Node::copy).collect() };
        let (mut places, mut deleted) = (Places::default(), HashSet::new());
        for (index, item) in later.iter().enumerate() {
            let same_index = (index < earlier.len()).then_some(index);
            // The earlier item that this one merges into, if any.
            let place = match strategy {
                _ if replaces => None,
                Strategy::Index | Strategy::Sparse => same_index,
                // The gaps that `--set list[2]=x` leaves are not items.
                _ if from_flags && item.is_null() => continue,
                Strategy::Key(field) => match member_text(item, field) {
                    Some(key) => places.first_with(field, &key, &merged),
                    // `--set list[0].x=1` names its item by the index alone.
                    None if from_flags && item.table().is_some() => same_index,
                    None => None,
                },
                Strategy::Append | Strategy::Replace => None,
            };
            let is_deletion = member_text(item, DIRECTIVE).is_some_and(|word| word == "delete");
            if is_deletion && matches!(strategy, Strategy::Key(_)) {
                if let Some(at) = place {
                    // Blanked for now, so that indexes hold and a later item of that name is new.
                    merged[at] = Node::map(Table::default(), &item.origin);
                    deleted.insert(at);
                }
                continue;
            }
            let path = path.child(PathStep::Index(place.unwrap_or(merged.len())));
            match place {
                Some(_) if item.is_null() => {}
                Some(at) => merged[at] = self.node(&path, Some(&merged[at]), item, strategy),
                None => merged.push(self.node(&path, None, item, strategy)),
            }
        }
        let mut kept = Vec::new();
        for (at, item) in merged.into_iter().enumerate() {
            if !deleted.contains(&at) {
                kept.push(item);
            }
        }
        kept
    }
}

/// Where the items of a growing list stand, by their keys.
#[derive(Default)]
struct Places {
    by_key: HashMap<String, Vec<usize>>,
    noted: usize,
}

impl Places {
    fn first_with(&mut self, field: &str, key: &str, list: &[Node]) -> Option<usize> {
        for (at, item) in list.iter().enumerate().skip(self.noted) {
            if let Some(key) = member_text(item, field) {
                self.by_key.entry(key).or_default().push(at);
            }
        }
        self.noted = list.len();
        // An item may have been deleted since.
        let still_has_key = |at: &usize| member_text(&list[*at], field).as_deref() == Some(key);
        self.by_key.get(key)?.iter().copied().find(still_has_key)
    }
}

/// As text, so that a file's `80` matches the `"80"` of `--set-string`.
fn member_text(item: &Node, field: &str) -> Option<String> {
    let member = item.table()?.get(field).filter(|member| !member.is_null())?;
    Some(crate::object::text_of(&member.value()).into_owned())
}
