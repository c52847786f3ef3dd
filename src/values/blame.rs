//! Finds the given values that an error of a template speaks of.

use super::chart::Chart;
use super::traced::GivenValues;
use crate::object::FieldPath;

/// Each as `path (origin)`. A template names a value as `.Values.a.b`, and a chart's own message
/// as `a.b`, both from the top of the chart that they are in.
pub fn blamed_values(error: &str, chart: &Chart, given: &GivenValues) -> Vec<String> {
    let sections: Vec<FieldPath> = chart.sections().into_iter().map(|(path, _)| path).collect();
    let is_in_path = |c: char| c.is_alphanumeric() || "._-".contains(c);
    let mut blamed: Vec<FieldPath> = Vec::new();
    for word in error.split(|c| !is_in_path(c)) {
        let (is_surely_value, dotted) = match word.split_once("Values.") {
            Some((_, dotted)) => (true, dotted),
            None => (false, word),
        };
        let named = FieldPath::of(&dotted.trim_matches('.').split('.').collect::<Vec<_>>());
        // One plain word is most likely just a word.
        let fewest_steps = if is_surely_value { 1 } else { 2 };
        for section in sections.iter().filter(|section| is_about(error, section)) {
            let path = named.under(section);
            let mut prefixes = (section.0.len() + fewest_steps..=path.0.len())
                .rev()
                .map(|steps| path.prefix(steps));
            // A template also fails on a scalar or a null that stands where it needs a map.
            blamed.extend(prefixes.find(|prefix| {
                prefix.get(&given.config).is_some_and(|value| *prefix == path || !value.is_object())
            }));
        }
    }
    let in_order = given.paths().filter(|path| blamed.contains(path));
    in_order.filter_map(|path| Some(format!("{path} ({})", given.origin(path)?))).collect()
}

fn is_about(error: &str, section: &FieldPath) -> bool {
    let folders: String = section.fields().map(|name| format!("/charts/{name}")).collect();
    section.is_root() || error.contains(&format!("{folders}/templates/"))
}
