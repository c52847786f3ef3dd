//! Writes the effective values out.

use super::coalesce::GLOBAL;
use super::origin::{SetKind, Source};
use super::tree::{Content, Node};
use super::{Mask, Resolution};
use crate::object::{FieldPath, PathStep, Value};
use crate::secret::KnownSecrets;
use crate::yaml::print;
use serde::Serialize;

/// From here up a template prints a float with an exponent.
const FIRST_EXPONENT: u64 = 1_000_000;

impl Resolution<'_> {
    pub fn mask(&self, known: KnownSecrets) -> Mask {
        Mask::of([&self.values].into_iter().chain(&self.given.layers).chain(&self.stored), known)
    }

    /// The values as YAML, with each one's origin in a comment.
    pub fn annotated(&self, mask: &Mask, unread: &[FieldPath]) -> String {
        let sections: Vec<_> = self
            .root
            .sections()
            .into_iter()
            .map(|(path, instance)| (path, instance.chart.folder.clone()))
            .collect();
        print::annotated(&mask.apply(self.values()), &|path| {
            let node = self.values.at(&path.0)?;
            let is_pushed = sections
                .iter()
                .any(|(section, folder)| self.is_pushed_global(path, &node, section, folder));
            let is_unread = unread.iter().any(|unread| path.starts_with(unread));
            let remark = if is_unread { ", not read by the chart" } else { "" };
            Some(format!("{}{}{remark}", if is_pushed { "global, " } else { "" }, node.origin))
        })
    }

    /// Whether the subchart at `section` got this value from its parent's `global`.
    fn is_pushed_global(
        &self,
        path: &FieldPath,
        node: &Node,
        section: &FieldPath,
        folder: &str,
    ) -> bool {
        let Some((_, parent)) = section.0.split_last() else { return false };
        let inner = path.0.strip_prefix(section.0.as_slice()).unwrap_or_default();
        let is_own =
            matches!(&*node.origin.source, Source::Default(file) if file.starts_with(folder));
        matches!(inner, [PathStep::Field(first), _, ..] if first == GLOBAL)
            && !is_own
            && self
                .values
                .at(&[parent, inner].concat())
                .is_some_and(|above| above.origin == node.origin)
    }

    /// The integers from `--set` that a template would print differently if they came from a file,
    /// where they are floats.
    pub fn integers_that_turn_float(&self) -> Vec<FieldPath> {
        self.given_scalars(|value, source| {
            matches!(source, Source::Flag { kind: SetKind::Typed, .. })
                && value.as_i64().is_some_and(|number| number.unsigned_abs() >= FIRST_EXPONENT)
        })
    }

    /// The values from `--set-file` that were not text.
    pub fn binary_files(&self) -> Vec<FieldPath> {
        self.given_scalars(|value, source| {
            matches!(source, Source::Flag { kind: SetKind::File, .. })
                && value.as_str().is_some_and(|text| text.contains(char::REPLACEMENT_CHARACTER))
        })
    }

    fn given_scalars(&self, wanted: impl Fn(&Value, &Source) -> bool) -> Vec<FieldPath> {
        let (mut pending, mut found) = (self.given.values.leaves(), Vec::new());
        while let Some((path, node)) = pending.pop() {
            match node.content {
                Content::Scalar(value) => {
                    if wanted(&value, &node.origin.source) {
                        found.push(path);
                    }
                }
                Content::List(items) => {
                    for (at, item) in items.iter().enumerate() {
                        pending.push((path.child(PathStep::Index(at)), item.clone()));
                    }
                }
                Content::Map(table) => {
                    for (key, member) in table.members() {
                        pending.push((path.child(PathStep::field(&key)), member));
                    }
                }
            }
        }
        found.sort();
        found
    }
}

/// JSON on one line with numbers as Go writes them, and no character that a terminal would act on.
pub fn json(value: &impl Serialize) -> serde_json::Result<String> {
    struct AsGo;
    impl serde_json::ser::Formatter for AsGo {
        fn write_f64<W: ?Sized + std::io::Write>(
            &mut self,
            out: &mut W,
            number: f64,
        ) -> std::io::Result<()> {
            if (1e-6..1e21).contains(&number.abs()) {
                write!(out, "{number}")
            } else {
                write!(out, "{number:e}")
            }
        }

        fn write_string_fragment<W: ?Sized + std::io::Write>(
            &mut self,
            out: &mut W,
            text: &str,
        ) -> std::io::Result<()> {
            let quoted = print::quoted(text);
            out.write_all(&quoted.as_bytes()[1..quoted.len() - 1])
        }
    }
    let mut out = Vec::new();
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, AsGo))?;
    Ok(String::from_utf8_lossy(&out).into_owned() + "\n")
}
