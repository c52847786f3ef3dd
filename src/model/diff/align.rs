//! Decides which item of one list is which item of another.

use crate::object::{Step, text_of};
use serde_json::Value;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

/// Fields that tell list items apart, the most telling first.
const IDENTIFYING: [&[&str]; 4] = [&["mountPath"], &["name"], &["containerPort", "protocol"], &["port", "protocol"]];

/// One item, by its index on each side where it exists.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    /// How a path names the item. An index is that of the later list, unless the item is removed.
    pub step: Step,
    pub before: Option<usize>,
    pub after: Option<usize>,
    /// It is on both sides, but out of order with its neighbours.
    pub moved: bool,
}

/// Every item of both lists once, in the later list's order, with removed items where they stood.
pub fn align(before: &[Value], after: &[Value]) -> Vec<Pair> {
    let keyed = IDENTIFYING.iter().find_map(|fields| Some((unique_keys(before, fields)?, unique_keys(after, fields)?)));
    match keyed {
        Some((old, new)) => {
            let mut pairs = pair_up(&old, &new, Leftovers::Distinct);
            for pair in &mut pairs {
                pair.step =
                    pair.after.map_or_else(|| old[pair.before.unwrap_or_default()].clone(), |at| new[at].clone());
            }
            pairs
        }
        None => pair_up(before, after, Leftovers::Edited),
    }
}

fn unique_keys(list: &[Value], fields: &[&str]) -> Option<Vec<Step>> {
    let key = |item: &Value| {
        let part = |field: &&str| {
            let value = item.get(field).filter(|value| value.is_string() || value.is_number())?;
            Some(((*field).to_owned(), text_of(value).into_owned()))
        };
        fields.iter().map(part).collect::<Option<_>>().map(Step::Key)
    };
    let keys: Vec<Step> = list.iter().map(key).collect::<Option<_>>()?;
    (keys.iter().collect::<HashSet<_>>().len() == keys.len()).then_some(keys)
}

/// What to make of an item removed and another added in the same place.
#[derive(PartialEq)]
enum Leftovers {
    Distinct,
    Edited,
}

fn pair_up<T: Eq + Hash>(before: &[T], after: &[T], leftovers: Leftovers) -> Vec<Pair> {
    let mut numbers = HashMap::new();
    let [old, new] = [before, after].map(|list| {
        let number = |item| {
            let next = numbers.len();
            *numbers.entry(item).or_insert(next)
        };
        list.iter().map(number).collect::<Vec<usize>>()
    });
    let runs: Vec<_> = capture_diff_slices(Algorithm::Myers, &old, &new).iter().map(|op| op.as_tag_tuple()).collect();
    let edits = || runs.iter().filter(|(tag, ..)| *tag != DiffTag::Equal);

    let mut removed: HashMap<usize, VecDeque<usize>> = HashMap::new();
    for at in edits().flat_map(|(_, range, _)| range.clone()) {
        removed.entry(old[at]).or_default().push_back(at);
    }
    let moved_from: HashMap<usize, usize> = edits()
        .flat_map(|(.., range)| range.clone())
        .filter_map(|at| Some((at, removed.get_mut(&new[at])?.pop_front()?)))
        .collect();
    let moved_away: HashSet<usize> = moved_from.values().copied().collect();

    let pair = |before: Option<usize>, after: Option<usize>, moved| Pair {
        step: Step::Index(after.or(before).unwrap_or_default()),
        before,
        after,
        moved,
    };
    let mut pairs = Vec::new();
    for (tag, old_range, new_range) in runs.iter().cloned() {
        let mut gone: VecDeque<usize> = old_range.filter(|at| !moved_away.contains(at)).collect();
        let same_items = tag == DiffTag::Equal || leftovers == Leftovers::Edited;
        if !same_items {
            pairs.extend(gone.drain(..).map(|at| pair(Some(at), None, false)));
        }
        for at in new_range {
            let from = moved_from.get(&at).copied();
            pairs.push(pair(from.or_else(|| gone.pop_front()), Some(at), from.is_some()));
        }
        pairs.extend(gone.into_iter().map(|at| pair(Some(at), None, false)));
    }
    pairs
}
