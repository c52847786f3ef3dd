//! Combines the files and flags of a command line, in Helm's order.

use super::lists::{ListRule, Merger};
use super::origin::{Origin, SetKind, Source};
use super::tree::{Node, Table};
use super::{Error, file, rules::Rules, set};
use crate::object::FieldPath;
use std::collections::BTreeMap;

pub struct ValuesFile {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// The values arguments of a command line.
#[derive(Default)]
pub struct Arguments {
    pub files: Vec<ValuesFile>,
    /// Flags of one kind must be in the order typed.
    pub flags: Vec<(SetKind, String)>,
    /// The text of each file that `--set-file` names.
    pub texts: BTreeMap<String, String>,
}

/// The values given on a command line.
pub struct Given {
    pub values: Table,
    /// What each file and flag set, weakest first.
    pub layers: Vec<Table>,
}

impl Arguments {
    fn flags_in_order(&self) -> Vec<(SetKind, &str, Origin)> {
        let mut flags = Vec::new();
        for (at, (kind, text)) in self.flags.iter().enumerate() {
            let count = |flags: &[(SetKind, String)]| flags.iter().filter(|(other, _)| other == kind).count();
            let nth = (count(&self.flags) > 1).then(|| count(&self.flags[..=at]));
            flags.push((*kind, text.as_str(), Source::Flag { kind: *kind, nth }.into()));
        }
        flags.sort_by_key(|(kind, ..)| *kind);
        flags
    }

    pub(super) fn text(&self, name: &str) -> Option<String> {
        self.texts.get(name).cloned()
    }

    /// Combines the arguments as Helm does.
    pub fn combine(&self, rules: &Rules) -> Result<Given, Error> {
        self.combine_merging(&[], &Table::default(), rules)
    }

    /// Combines the arguments, merging the lists that `list_rules` name into earlier ones, or else into those of `base`.
    pub fn combine_merging(&self, list_rules: &[ListRule], base: &Table, rules: &Rules) -> Result<Given, Error> {
        let (values, mut layers) = (Table::default(), Vec::new());
        let merged_lists = |layer: &Table, earlier: &Table, source: &Source| -> Vec<_> {
            let merger = Merger { rules: list_rules, source };
            let leaves = if list_rules.is_empty() { vec![] } else { layer.leaves() };
            let merge = |(path, list): (FieldPath, Node)| {
                let merged = merger.merge(&path, earlier.at(&path.0).or_else(|| base.at(&path.0)).as_ref(), &list)?;
                Some((path, merged))
            };
            leaves.into_iter().filter_map(merge).collect()
        };
        for ValuesFile { name, bytes } in &self.files {
            let source = Source::File(name.clone());
            let layer = file::read(bytes, source.clone(), rules)?;
            let lists = merged_lists(&layer, &values, &source);
            values.overlay(&layer);
            lists.into_iter().for_each(|(path, list)| values.put(&path.0, list));
            layers.push(layer);
        }

        // For merging, all flags count as one source, since one item often takes several of them.
        let (of_files, of_flags) = (values.copy(), Table::default());
        let flags = self.flags_in_order();
        for (kind, text, origin) in &flags {
            let apply = |values: &Table| set::apply(*kind, text, origin, values, rules, &|name| self.text(name));
            let layer = Table::default();
            apply(&values)?;
            // On other values than Helm's a flag may stop early, which is no fault of the command line.
            let _ = (apply(&layer), apply(&of_flags));
            layers.push(layer);
        }
        if let Some((_, _, origin)) = flags.first() {
            merged_lists(&of_flags, &of_files, &origin.source)
                .into_iter()
                .for_each(|(path, list)| values.put(&path.0, list));
        }
        Ok(Given { values, layers })
    }
}
