//! Combines the files and flags of a command line, in Helm's order.
//!
//! Upstream: `Options.MergeValues` in Helm 3.19.0 (`pkg/cli/values/options.go`).

use super::lists::{ListMerger, ListRule};
use super::origin::{Origin, SetKind, Source};
use super::tree::Table;
use super::{Error, file, set};
use crate::model::helm_behaviour::HelmBehaviour;
use std::collections::{BTreeMap, BTreeSet};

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
    /// The names of the files and texts that were kept encrypted.
    pub decrypted: BTreeSet<String>,
    /// The names of the files that a program wrote, whose lines would mislead.
    pub generated: BTreeSet<String>,
}

/// The values given on a command line.
pub struct Given {
    pub values: Table,
    /// What each file and flag set, weakest first.
    pub layers: Vec<Table>,
}

impl Arguments {
    /// Helm applies the flags kind by kind. Each is numbered if its kind has several.
    fn flags_in_order(&self) -> Vec<(SetKind, &str, Origin)> {
        let mut flags = Vec::new();
        for (at, (kind, text)) in self.flags.iter().enumerate() {
            let count = |flags: &[(SetKind, String)]| {
                flags.iter().filter(|(other, _)| other == kind).count()
            };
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
    pub fn combine(&self, helm: &HelmBehaviour) -> Result<Given, Error> {
        self.combine_merging(&[], &Table::default(), helm)
    }

    /// Combines the arguments, but merges each list that a rule names into the earlier one, or else
    /// into that of `base`.
    pub fn combine_merging(
        &self,
        list_rules: &[ListRule],
        base: &Table,
        helm: &HelmBehaviour,
    ) -> Result<Given, Error> {
        let (values, mut layers) = (Table::default(), Vec::new());
        for ValuesFile { name, bytes } in &self.files {
            let source = Source::File(name.clone());
            let mut layer = file::read(bytes, source.clone(), helm)?;
            if self.generated.contains(name) {
                layer = layer.map_members(|node| {
                    node.copy_with(&|origin| Origin { line: None, ..origin.clone() })
                });
            }
            let merged =
                ListMerger { rules: list_rules, source: &source }.merge_all(&layer, &values, base);
            values.overlay(&layer);
            for (path, list) in merged {
                values.put(&path.0, list);
            }
            layers.push(layer);
        }

        // For merging, all flags count as one source, since one item often takes several of them.
        let (of_files, of_flags) = (values.copy(), Table::default());
        let flags = self.flags_in_order();
        for (kind, text, origin) in &flags {
            let apply = |values: &Table| {
                set::apply(*kind, text, origin, values, helm, &|name| self.text(name))
            };
            apply(&values)?;
            // On other values than Helm's a flag may stop early, which is not the user's fault.
            let layer = Table::default();
            let _ = apply(&layer);
            let _ = apply(&of_flags);
            layers.push(layer);
        }
        if let Some((_, _, origin)) = flags.first() {
            let merger = ListMerger { rules: list_rules, source: &origin.source };
            for (path, list) in merger.merge_all(&of_flags, &of_files, base) {
                values.put(&path.0, list);
            }
        }
        Ok(Given { values, layers })
    }
}
