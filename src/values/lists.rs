//! Ways to merge two lists, which Helm never does.

use super::origin::Source;
use super::tree::{Node, Table};
use crate::object::{FieldPath, PathPattern, Step};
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
enum Scope {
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
    scope: Scope,
}

impl FromStr for ListRule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // A path and a file's name may both hold `=`, so the cut is at the first one that a strategy follows.
        let cut = text.match_indices('=').find_map(|(at, _)| {
            let (strategy, source) =
                text[at + 1..].split_once('@').map_or((&text[at + 1..], None), |(left, right)| (left, Some(right)));
            let strategy = match strategy {
                "replace" => Strategy::Replace,
                "append" => Strategy::Append,
                "index" => Strategy::Index,
                "sparse" => Strategy::Sparse,
                other => Strategy::Key(other.strip_prefix("key:").filter(|field| !field.is_empty())?.to_owned()),
            };
            Some((&text[..at], strategy, source)).filter(|_| at > 0)
        });
        let (path, strategy, source) =
            cut.ok_or("expected PATH=STRATEGY, where STRATEGY is replace, append, index, sparse or key:FIELD")?;
        let scope = match source {
            None => Scope::All,
            Some("") => return Err("expected set, files or the name of a values file after @".into()),
            Some("set") => Scope::Flags,
            Some("files") => Scope::Files,
            Some(name) => Scope::File(name.to_owned()),
        };
        Ok(Self { pattern: path.parse::<PathPattern>().map_err(|error| error.to_string())?, strategy, scope })
    }
}

impl ListRule {
    /// The file that the rule is limited to, if that is none of `files`.
    pub fn unknown_file<'a>(&self, mut files: impl Iterator<Item = &'a str>) -> Option<&str> {
        let Scope::File(wanted) = &self.scope else { return None };
        (!files.any(|name| is_same_file(wanted, name))).then_some(wanted)
    }

    fn applies(&self, path: &FieldPath, source: &Source) -> bool {
        let in_scope = match (&self.scope, source) {
            (Scope::All, _) | (Scope::Flags, Source::Flag { .. }) | (Scope::Files, Source::File(_)) => true,
            (Scope::File(wanted), Source::File(name)) => is_same_file(wanted, name),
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
pub struct Merger<'a> {
    pub rules: &'a [ListRule],
    pub source: &'a Source,
}

impl Merger<'_> {
    /// What becomes of the list `later`, or nothing if Helm's way stands.
    pub fn merge(&self, path: &FieldPath, earlier: Option<&Node>, later: &Node) -> Option<Node> {
        later.items()?;
        self.strategy(path).filter(|strategy| **strategy != Strategy::Replace)?;
        Some(self.node(path, earlier, later, &Strategy::Replace))
    }

    fn strategy(&self, path: &FieldPath) -> Option<&Strategy> {
        self.rules.iter().rev().find(|rule| rule.applies(path, self.source)).map(|rule| &rule.strategy)
    }

    /// `outer` is the strategy of the list that this value lies in.
    fn node(&self, path: &FieldPath, earlier: Option<&Node>, later: &Node, outer: &Strategy) -> Node {
        if let Some(table) = later.table() {
            return Node::map(self.members(path, earlier.and_then(Node::table), table, outer), &later.origin);
        }
        let Some(items) = later.items() else { return later.clone() };
        let is_item = matches!(path.0.last(), Some(Step::Index(_)));
        let inherited = match outer {
            Strategy::Index => outer,
            Strategy::Sparse if !is_item => outer,
            _ => &Strategy::Replace,
        };
        let earlier = earlier.and_then(Node::items).unwrap_or_default();
        Node::list(self.items(path, earlier, items, self.strategy(path).unwrap_or(inherited)), &later.origin)
    }

    fn members(&self, path: &FieldPath, earlier: Option<&Table>, later: &Table, outer: &Strategy) -> Table {
        let merged = earlier.map(Table::copy).unwrap_or_default();
        for (key, node) in later.members() {
            match merged.get(&key) {
                // helmfile's nulls never delete. Helm would keep a null inside a list, so the others delete here.
                Some(_) if node.is_null() && *outer == Strategy::Sparse => {}
                Some(_) if node.is_null() => merged.remove(&key),
                earlier => merged
                    .insert(key.clone(), self.node(&path.child(Step::field(&key)), earlier.as_ref(), &node, outer)),
            }
        }
        merged
    }

    fn items(&self, path: &FieldPath, earlier: &[Node], later: &[Node], strategy: &Strategy) -> Vec<Node> {
        let from_flags = matches!(self.source, Source::Flag { .. });
        let replaces =
            *strategy == Strategy::Replace || (*strategy == Strategy::Sparse && !later.iter().any(Node::is_null));
        let mut merged: Vec<Node> = if replaces { vec![] } else { earlier.iter().map(Node::copy).collect() };
        let mut deleted = Vec::new();
        for (index, item) in later.iter().enumerate() {
            let place = match strategy {
                _ if replaces => None,
                Strategy::Index | Strategy::Sparse => Some(index).filter(|index| *index < earlier.len()),
                // The gaps that `--set list[2]=x` leaves are not items.
                _ if from_flags && item.is_null() => continue,
                Strategy::Key(field) => match member_text(item, field) {
                    Some(key) => merged.iter().position(|other| member_text(other, field).as_ref() == Some(&key)),
                    None => Some(index).filter(|index| from_flags && item.table().is_some() && *index < earlier.len()),
                },
                Strategy::Append | Strategy::Replace => None,
            };
            if matches!(strategy, Strategy::Key(_)) && member_text(item, DIRECTIVE).is_some_and(|word| word == "delete")
            {
                // Blanked rather than removed, so that positions hold and a later item of that name is new.
                place.into_iter().for_each(|at| merged[at] = Node::map(Table::default(), &item.origin));
                deleted.extend(place);
                continue;
            }
            let path = path.child(Step::Index(place.unwrap_or(merged.len())));
            match place {
                Some(_) if item.is_null() => {}
                Some(at) => merged[at] = self.node(&path, Some(&merged[at]), item, strategy),
                None => merged.push(self.node(&path, None, item, strategy)),
            }
        }
        merged.into_iter().enumerate().filter(|(at, _)| !deleted.contains(at)).map(|(_, item)| item).collect()
    }
}

/// As text, so that a file's `80` matches the `"80"` of `--set-string`.
fn member_text(item: &Node, field: &str) -> Option<String> {
    let member = item.table()?.get(field).filter(|member| !member.is_null())?;
    Some(crate::object::text_of(&member.value()).into_owned())
}
