//! The format `dyff`: each change under the path of its field.

use super::{Change, Entry, entries, suppression, with_remarks};
use crate::model::diff;
use crate::object::{FieldPath, PathStep, Value, items, json, text_of};
use crate::output::Options;
use crate::output::hunks::{self, Annotations, Mark};
use crate::output::text::{GREEN, PLAIN, RED, Screen, YELLOW, style_of};
use crate::report::plan::Plan;
use crate::wording::visible;
use crate::yaml::print;
use anstyle::Style;

pub fn dyff(plan: &Plan, options: &Options) -> String {
    let mut screen = Screen::unwrapped(options);
    for entry in entries(plan, options) {
        let mut writer = Writer { screen: &mut screen, entry: &entry, options };
        match (entry.change, options.sides(entry.object)) {
            (Change::Ownership, _) => {
                writer.block(&[], (YELLOW, "± ownership change"), signed(entry.lines(options)))
            }
            _ if options.suppresses(&entry.object.object) => {
                writer.block(&[], (YELLOW, &suppression(&entry)), Vec::new())
            }
            (Change::ModifySuppressed, _) => {
                writer.block(&[], (YELLOW, entry.change.look().1), Vec::new())
            }
            (_, [Some(before), Some(after)]) => {
                for change in diff::changes(&before, &after).iter() {
                    writer.change(change);
                }
            }
            (_, [before, after]) => {
                writer.whole(&[], "document", before.as_deref(), after.as_deref())
            }
        }
    }
    if !screen.out.is_empty() {
        screen.paragraph();
    }
    with_remarks(screen, plan, options).out
}

struct Writer<'a> {
    screen: &'a mut Screen,
    entry: &'a Entry<'a>,
    options: &'a Options,
}

impl Writer<'_> {
    fn change(&mut self, change: &diff::Change) {
        let diff::Change { path: FieldPath(steps), before, after, .. } = change;
        match (steps.split_last(), before, after) {
            (_, Some(old), Some(new)) if change.reordered => {
                let names = |list| {
                    visible(&items(list).iter().map(text_of).collect::<Vec<_>>().join(", "))
                        .into_owned()
                };
                self.block(
                    steps,
                    (YELLOW, "⇆ order changed"),
                    signed(vec![(Mark::Removed, names(old)), (Mark::Added, names(new))]),
                );
            }
            (None, ..) | (_, Some(_), Some(_)) => {
                let lines = hunks::between(
                    before.as_ref(),
                    after.as_ref(),
                    &Annotations::default(),
                    self.options,
                );
                self.block(
                    steps,
                    (YELLOW, "± value change"),
                    signed(lines.into_iter().map(|line| (line.mark, line.text)).collect()),
                );
            }
            (Some((last, parents)), ..) => {
                let (noun, wrap): (_, &dyn Fn(&Value) -> Value) = match last {
                    PathStep::Field(name) => {
                        ("map entry", &move |value| json!({name.as_str(): value}))
                    }
                    _ => ("list entry", &|value| json!([value])),
                };
                self.whole(
                    parents,
                    noun,
                    before.as_ref().map(wrap).as_ref(),
                    after.as_ref().map(wrap).as_ref(),
                );
            }
        }
    }

    fn whole(
        &mut self,
        steps: &[PathStep],
        noun: &str,
        before: Option<&Value>,
        after: Option<&Value>,
    ) {
        for (side, style, sign, done) in
            [(before, RED, '-', "removed"), (after, GREEN, '+', "added")]
        {
            if let Some(value) = side {
                let lines =
                    print::document(value).lines().map(|line| (style, line.to_owned())).collect();
                self.block(steps, (style, &format!("{sign} one {noun} {done}:")), lines);
            }
        }
    }

    fn block(
        &mut self,
        steps: &[PathStep],
        (style, what): (Style, &str),
        lines: Vec<(Style, String)>,
    ) {
        let name = |step: &PathStep| match step {
            PathStep::Field(name) | PathStep::Member(name) => name.clone(),
            PathStep::Key(keys) => {
                keys.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("/")
            }
            PathStep::Index(at) => at.to_string(),
        };
        let path = if steps.is_empty() {
            "(root level)".to_owned()
        } else {
            steps.iter().map(name).collect::<Vec<_>>().join(".")
        };
        let is_suppressed = |text: &str| {
            self.options.suppresses_line(text)
                || self.options.suppresses_value(steps, text.trim_start_matches(['-', '+', ' ']))
        };
        let had_lines = !lines.is_empty();
        let lines: Vec<_> = lines.into_iter().filter(|(_, text)| !is_suppressed(text)).collect();
        if had_lines && lines.is_empty() {
            return;
        }
        let object = &self.entry.object.object;
        let parts = [object.api_version.as_str(), &object.kind, &object.namespace, &object.name];
        let id = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/");
        self.screen.line(PLAIN, "");
        self.screen.line(PLAIN.bold(), &visible(&format!("{path}  ({id})")));
        self.screen.line(style, &format!("  {what}"));
        for (style, text) in &lines {
            self.screen.line(*style, &format!("    {text}"));
        }
    }
}

fn signed(lines: Vec<(Mark, String)>) -> Vec<(Style, String)> {
    lines
        .into_iter()
        .map(|(mark, text)| (style_of(mark), format!("{} {text}", mark.sign())))
        .collect()
}
