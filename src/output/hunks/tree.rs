//! Prints two values side by side as one YAML text, each line marked with the side that it belongs
//! to.

use super::strings::{self, line_diff};
use super::{Line, Mark};
use crate::model::diff::ListKeys;
use crate::object::{FieldPath, Map, PathStep, Value};
use crate::output::Options;
use crate::output::wording::scalar;
use crate::wording::visible;
use crate::yaml::print;
use std::collections::{HashMap, HashSet};

/// A list item's first line is shown with each change within it, so it should tell which item this
/// is.
const TELLING_KEYS: [&str; 7] =
    ["name", "metadata", "alert", "record", "title", "host", "resources"];

/// What is known about single fields, by the paths of the changes.
#[derive(Default)]
pub struct Annotations<'a> {
    pub comments: HashMap<&'a FieldPath, String>,
    /// Changes that are shown elsewhere.
    pub folded: HashSet<&'a FieldPath>,
    /// Fields that change although both sides, once masked, read the same.
    pub masked: Vec<&'a FieldPath>,
    /// Whoever asked to see a Secret wants its values, and not their size.
    pub keep_base64: bool,
    pub list_keys: ListKeys,
}

pub fn lines(
    before: Option<&Value>,
    after: Option<&Value>,
    notes: &Annotations,
    options: &Options,
) -> Vec<Line> {
    let mut printer = Printer { notes, options, path: FieldPath::default(), lines: Vec::new() };
    printer.compare(&Place::default(), before, after);
    printer.lines
}

/// Where a value stands in the text.
#[derive(Clone, Default)]
struct Place {
    /// What opens its first line: indentation, and the dashes of the list items that begin here.
    lead: String,
    key: Option<String>,
    depth: usize,
    is_binary: bool,
}

impl Place {
    fn is_item(&self) -> bool {
        self.key.is_none() && !self.lead.is_empty()
    }

    fn head(&self, value: &str) -> String {
        match &self.key {
            Some(key) if value.is_empty() => format!("{}{key}:", self.lead),
            Some(key) => format!("{}{key}: {value}", self.lead),
            None => format!("{}{value}", self.lead),
        }
    }

    /// The first child of a list item shares its line, and so is the parent of the others.
    fn child(&self, is_first: bool, indent: usize) -> Self {
        let (lead, depth) = match self.key {
            Some(_) => (" ".repeat(self.lead.len() + indent), self.depth + 2),
            None if is_first => (self.lead.clone(), self.depth),
            None => (" ".repeat(self.lead.len()), self.depth + usize::from(self.is_item())),
        };
        Self { lead, key: None, depth, is_binary: false }
    }

    fn member(&self, is_first: bool, key: &str) -> Self {
        let is_binary = self.key.as_deref() == Some("binaryData");
        Self { key: Some(print::string(key)), is_binary, ..self.child(is_first, 2) }
    }

    fn item(&self, is_first: bool) -> Self {
        let mut place = self.child(is_first, 0);
        place.lead.push_str("- ");
        place
    }
}

struct Printer<'a> {
    notes: &'a Annotations<'a>,
    options: &'a Options,
    path: FieldPath,
    lines: Vec<Line>,
}

impl Printer<'_> {
    fn compare(&mut self, place: &Place, before: Option<&Value>, after: Option<&Value>) {
        if self.notes.folded.contains(&self.path) {
            return self.push(place, Mark::Gap, "");
        }
        let start = self.lines.len();
        let is_masked = self.notes.masked.iter().any(|path| path.starts_with(&self.path));
        match (before, after) {
            (Some(old), Some(new)) if old == new && !is_masked => {
                return self.whole(place, Mark::Same, new);
            }
            (Some(Value::Object(old)), Some(Value::Object(new)))
                if !old.is_empty() && !new.is_empty() =>
            {
                self.maps(place, old, new);
            }
            (Some(Value::Array(old)), Some(Value::Array(new)))
                if !old.is_empty() && !new.is_empty() =>
            {
                self.lists(place, old, new);
            }
            (Some(Value::String(old)), Some(Value::String(new)))
                if old != new && self.strings(place, old, new) => {}
            _ => {
                if let Some(old) = before {
                    self.whole(place, Mark::Removed, old);
                }
                if let Some(new) = after {
                    self.whole(place, Mark::Added, new);
                }
            }
        }
        if let Some(comment) = self.notes.comments.get(&self.path)
            && let Some(line) = self.lines[start..].iter_mut().find(|line| line.mark.is_change())
        {
            line.comment = Some(visible(comment).into_owned());
        }
    }

    fn descend(
        &mut self,
        step: PathStep,
        place: &Place,
        before: Option<&Value>,
        after: Option<&Value>,
    ) {
        self.path.0.push(step);
        self.compare(place, before, after);
        self.path.0.pop();
    }

    fn maps(&mut self, place: &Place, old: &Map, new: &Map) {
        let names: Map =
            old.keys().chain(new.keys()).map(|key| (key.clone(), Value::Null)).collect();
        let mut keys: Vec<&String> = print::ordered(&names).map(|(key, _)| key).collect();
        let is_shared = |key: &&String| old.contains_key(key) && new.contains_key(key);
        let telling = TELLING_KEYS
            .iter()
            .find_map(|name| keys.iter().position(|key| key == name && is_shared(key)));
        let lead = telling.or_else(|| keys.iter().position(is_shared));
        if let (true, Some(at)) = (place.is_item(), lead) {
            keys[..=at].rotate_right(1);
        }
        let shares_line = self.open_both(place, lead.is_some());
        for (nth, key) in keys.into_iter().enumerate() {
            self.descend(
                PathStep::field(key),
                &place.member(nth == 0 && shares_line, key),
                old.get(key),
                new.get(key),
            );
        }
    }

    fn lists(&mut self, place: &Place, old: &[Value], new: &[Value]) {
        let pairs = self.notes.list_keys.align(&self.path, old, new);
        let shares_line = self.open_both(
            place,
            pairs.first().is_some_and(|pair| pair.before.and(pair.after).is_some()),
        );
        for (nth, pair) in pairs.into_iter().enumerate() {
            let start = self.lines.len();
            self.descend(
                pair.step,
                &place.item(nth == 0 && shares_line),
                pair.before.map(|at| &old[at]),
                pair.after.map(|at| &new[at]),
            );
            if let (true, Some(from), Some(to), Some(line)) =
                (pair.moved, pair.before, pair.after, self.lines.get_mut(start))
            {
                line.mark = if line.mark == Mark::Same { Mark::Changed } else { line.mark };
                line.comment.get_or_insert(format!(
                    "moved from position {} to {}",
                    from + 1,
                    to + 1
                ));
            }
        }
    }

    /// Shows the difference within two strings, unless each is best read as one line.
    fn strings(&mut self, place: &Place, old: &str, new: &str) -> bool {
        let [old_lines, new_lines] =
            [old, new].map(|text| text.split_terminator('\n').collect::<Vec<_>>());
        let by_line = line_diff(&old_lines, &new_lines);
        let embedded = strings::embedded(old, new, &by_line);
        if let Some((old, new)) = embedded.as_ref().filter(|(old, new)| old != new) {
            self.push(place, Mark::Same, "");
            self.comment("a document in a string");
            let inside = place.child(false, 2);
            let first = self.lines.len();
            self.lines.extend(lines(Some(old), Some(new), &Annotations::default(), self.options));
            if self.options.shortens() {
                strings::fold_repeats(&mut self.lines[first..]);
            }
            for line in &mut self.lines[first..] {
                line.text.insert_str(0, &inside.lead);
                (line.depth, line.scope) = (line.depth + inside.depth, line.scope + inside.depth);
            }
            return true;
        }
        if !old.contains('\n') && !new.contains('\n') {
            return false;
        }
        let headers = [old, new].map(strings::header);
        if headers[0] == headers[1] {
            self.push(place, Mark::Same, headers[0]);
        } else {
            self.push(place, Mark::Removed, headers[0]);
            self.push(place, Mark::Added, headers[1]);
            self.comment(if new.ends_with('\n') {
                "gains a final newline"
            } else {
                "loses its final newline"
            });
        }
        for (mark, text) in by_line {
            self.push_text(place, mark, text);
        }
        true
    }

    fn whole(&mut self, place: &Place, mark: Mark, value: &Value) {
        match value {
            Value::Object(map) if !map.is_empty() => {
                self.open(place, mark);
                for (nth, (key, member)) in print::ordered(map).enumerate() {
                    self.whole(&place.member(nth == 0, key), mark, member);
                }
            }
            Value::Array(list) if !list.is_empty() => {
                self.open(place, mark);
                for (nth, item) in list.iter().enumerate() {
                    self.whole(&place.item(nth == 0), mark, item);
                }
            }
            Value::String(text) if let Some(summary) = self.binary_summary(place, text) => {
                self.push(place, mark, &summary);
            }
            Value::String(text) if text.contains('\n') => {
                self.push(place, mark, strings::header(text));
                for line in text.split_terminator('\n') {
                    self.push_text(place, mark, line);
                }
            }
            other => self.push(place, mark, &scalar(other)),
        }
    }

    fn binary_summary(&self, place: &Place, text: &str) -> Option<String> {
        if self.options.full || self.notes.keep_base64 {
            None
        } else {
            strings::binary_summary(text, place.is_binary)
        }
    }

    /// Opens a map or list that both sides have, and says whether its first child may share a list
    /// item's dash.
    fn open_both(&mut self, place: &Place, both_have_first_child: bool) -> bool {
        let needs_own_line = place.key.is_some() || (place.is_item() && !both_have_first_child);
        if needs_own_line {
            self.push(place, Mark::Same, "");
        }
        !needs_own_line
    }

    fn open(&mut self, place: &Place, mark: Mark) {
        if place.key.is_some() {
            self.push(place, mark, "");
        }
    }

    fn push(&mut self, place: &Place, mark: Mark, value: &str) {
        let depth = place.depth;
        self.lines.push(Line {
            mark,
            text: place.head(value),
            depth,
            scope: depth,
            ..Line::default()
        });
    }

    fn comment(&mut self, text: &str) {
        if let Some(line) = self.lines.last_mut() {
            line.comment = Some(text.to_owned());
        }
    }

    /// A line of a multi-line string. Its own indentation finds the parent keys of any YAML or JSON
    /// there.
    fn push_text(&mut self, place: &Place, mark: Mark, text: &str) {
        let scope = place.depth + 2;
        let indent = place.lead.len() + if place.key.is_some() { 2 } else { 0 };
        let depth = scope + strings::nesting(text);
        let text = if text.is_empty() {
            String::new()
        } else {
            format!("{:indent$}{}", "", visible(text))
        };
        self.lines.push(Line { mark, text, depth, scope, ..Line::default() });
    }
}
