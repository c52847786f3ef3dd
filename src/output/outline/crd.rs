//! Summarises a large change to a CustomResourceDefinition's schemas, field by field.

use crate::object::{Value, items, members, text_of};
use crate::output::hunks::{Line, Mark};
use crate::output::wording::{brief, count, verb};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

/// Up to this size, the schema's own diff is as quick to read as a summary.
const SMALL_CHANGES: usize = 5;
const SMALL_BYTES: usize = 1500;
/// Of added and of changed fields. Removed ones are all listed.
const MOST_LINES: usize = 12;

/// In the order in which they are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Edit {
    VersionRemoved,
    Removed,
    Changed,
    VersionAdded,
    Added,
}

#[derive(Default)]
struct Summary {
    /// With the versions in which each edit is made.
    edits: BTreeMap<(Edit, String), Vec<String>>,
    descriptions: usize,
    version: String,
}

/// If the schemas differ much, takes them out of both sides and returns the lines that stand for
/// them.
pub fn take_schemas<'a>(
    before: &mut Option<Cow<'a, Value>>,
    after: &mut Option<Cow<'a, Value>>,
) -> Vec<Line> {
    let [old, new] =
        [&*before, &*after].map(|side| side.as_deref().map(schemas).unwrap_or_default());
    let names: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    let changes: Vec<_> = (names.iter())
        .flat_map(|name| {
            crate::model::diff::changes(
                old.get(*name).unwrap_or(&&Value::Null),
                new.get(*name).unwrap_or(&&Value::Null),
            )
        })
        .collect();
    let bytes = || {
        changes
            .iter()
            .flat_map(|change| change.before.iter().chain(&change.after))
            .map(|side| text_of(side).len())
    };
    if changes.len() <= SMALL_CHANGES && bytes().sum::<usize>() <= SMALL_BYTES {
        return Vec::new();
    }

    let mut summary = Summary::default();
    for name in &names {
        summary.version.clone_from(name);
        match (old.get(*name), new.get(*name)) {
            (Some(old), Some(new)) => summary.compare("", old, new),
            (Some(old), None) => {
                summary.note(Edit::VersionRemoved, format!("version {name}{}", size(old)))
            }
            (None, new) => summary.note(
                Edit::VersionAdded,
                format!("version {name}{}", new.map(|new| size(new)).unwrap_or_default()),
            ),
        }
    }
    let lines = summary.lines(names.len() > 1);
    for side in [before, after].into_iter().flatten() {
        let versions = side.to_mut().pointer_mut("/spec/versions").and_then(Value::as_array_mut);
        for version in versions.into_iter().flatten().filter_map(Value::as_object_mut) {
            version.remove("schema");
        }
    }
    lines
}

fn schemas(definition: &Value) -> BTreeMap<String, &Value> {
    let versions = items(&definition["spec"]["versions"]).iter();
    versions
        .map(|version| {
            (text_of(&version["name"]).into_owned(), &version["schema"]["openAPIV3Schema"])
        })
        .collect()
}

/// The schemas directly within a schema, each with what it adds to a field's path.
fn children(schema: &Value) -> BTreeMap<String, &Value> {
    let fields = members(&schema["properties"]).map(|(name, field)| (format!(".{name}"), field));
    let elements = [("[]", &schema["items"]), (".*", &schema["additionalProperties"])];
    fields
        .chain(
            elements
                .into_iter()
                .filter(|(_, inner)| inner.is_object())
                .map(|(step, inner)| (step.to_owned(), inner)),
        )
        .collect()
}

fn fields_within(schema: &Value) -> usize {
    members(&schema["properties"]).count()
        + children(schema).into_values().map(fields_within).sum::<usize>()
}

fn size(schema: &Value) -> String {
    match fields_within(schema) {
        0 => String::new(),
        fields => format!(", with {}", count(fields, "field")),
    }
}

impl Summary {
    fn note(&mut self, edit: Edit, text: String) {
        self.edits.entry((edit, text)).or_default().push(self.version.clone());
    }

    fn compare(&mut self, path: &str, old: &Value, new: &Value) {
        if old == new {
            return;
        }
        let name = if path.is_empty() { "the object" } else { path.trim_start_matches('.') };
        for keyword in members(old).chain(members(new)).map(|(key, _)| key).collect::<BTreeSet<_>>()
        {
            let (before, after) = (old.get(keyword), new.get(keyword));
            let holds_schemas =
                matches!(keyword.as_str(), "properties" | "items" | "additionalProperties")
                    && before.iter().chain(&after).all(|side| side.is_object());
            if holds_schemas || before == after {
                continue;
            } else if keyword == "description" {
                self.descriptions += 1;
            } else {
                self.note(
                    Edit::Changed,
                    format!("{name}: {keyword} {}", keyword_change(before, after)),
                );
            }
        }
        let (old, new) = (children(old), children(new));
        for step in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let path = format!("{path}{step}");
            let whole = |schema| format!("{}{}", path.trim_start_matches('.'), size(schema));
            match (old.get(step), new.get(step)) {
                (Some(old), Some(new)) => self.compare(&path, old, new),
                (Some(old), None) => self.note(Edit::Removed, whole(old)),
                (None, Some(new)) => self.note(Edit::Added, whole(new)),
                (None, None) => {}
            }
        }
    }

    fn lines(&self, name_versions: bool) -> Vec<Line> {
        let mut lines = vec![Line::new(Mark::Gap, "Schema, by field; --full shows its text:")];
        let edits: Vec<_> = self.edits.iter().collect();
        for alike in edits.chunk_by(|a, b| a.0.0 == b.0.0) {
            let edit = alike[0].0.0;
            let (mark, most, done) = match edit {
                Edit::VersionRemoved | Edit::Removed => (Mark::Removed, usize::MAX, ""),
                Edit::Changed => (Mark::Changed, MOST_LINES, "changed"),
                Edit::VersionAdded | Edit::Added => (Mark::Added, MOST_LINES, "added"),
            };
            let is_field = !matches!(edit, Edit::VersionRemoved | Edit::VersionAdded);
            for ((_, text), versions) in alike.iter().take(most) {
                let versions = (name_versions && is_field).then(|| versions.join(", "));
                lines.push(Line::new(mark, &format!("  {text}")).commented(versions.as_deref()));
            }
            if alike.len() > most {
                lines.push(Line::new(
                    Mark::Gap,
                    &format!("  ... {} more {done}", alike.len() - most),
                ));
            }
        }
        if self.descriptions > 0 {
            let text = format!(
                "  {} {}",
                count(self.descriptions, "description"),
                verb(self.descriptions, "changes", "change")
            );
            lines.push(Line::new(Mark::Changed, &text));
        }
        lines
    }
}

fn keyword_change(before: Option<&Value>, after: Option<&Value>) -> String {
    let only_in = |this: &Value, other: &Value| -> Value {
        items(this).iter().filter(|item| !items(other).contains(item)).cloned().collect()
    };
    let described = match (before, after) {
        (Some(old @ Value::Array(_)), Some(new @ Value::Array(_))) => {
            let parts = [("loses", only_in(old, new)), ("gains", only_in(new, old))];
            let parts = parts.iter().filter(|(_, list)| !items(list).is_empty());
            let parts = parts.map(|(does, list)| {
                format!(
                    "{does} {}",
                    brief(list).unwrap_or_else(|| count(items(list).len(), "item"))
                )
            });
            Some(parts.collect::<Vec<_>>().join(" and ")).filter(|text| !text.is_empty())
        }
        (Some(old), Some(new)) => {
            brief(old).zip(brief(new)).map(|(old, new)| format!("{old} → {new}"))
        }
        (None, new) => {
            Some(new.and_then(brief).map_or("is added".to_owned(), |new| format!("becomes {new}")))
        }
        (_, None) => Some("is removed".to_owned()),
    };
    described.unwrap_or_else(|| "changes".to_owned())
}
