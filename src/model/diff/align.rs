//! Decides which item of one list is which item of another.

use crate::object::{PathStep, Value, text_of};
use crate::sequence::{self, DiffTag};
use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

/// Fields that tell list items apart, the most telling first.
const IDENTIFYING: [&[&str]; 4] =
    [&["mountPath"], &["name"], &["containerPort", "protocol"], &["port", "protocol"]];

/// One item, by its index on each side where it exists.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    /// How a path names the item. An index is that of the later list, unless the item is removed.
    pub step: PathStep,
    pub before: Option<usize>,
    pub after: Option<usize>,
    /// It is on both sides, but out of order with its neighbours.
    pub moved: bool,
}

/// Every item of both lists once, in the later list's order, with removed items where they stood.
/// With no schema to ask, items are told apart by a field that often names them, or else by place.
pub fn align(before: &[Value], after: &[Value]) -> Vec<Pair> {
    for fields in IDENTIFYING {
        if let Some(pairs) = pair_by_keys(before, after, fields) {
            return pairs;
        }
    }
    pair_up(before, after, Leftovers::Edited)
}

/// The same for a list whose schema names its key fields; a set has none. `None` if an item lacks
/// a key or shares it with another.
pub fn align_by(before: &[Value], after: &[Value], keys: &[String]) -> Option<Vec<Pair>> {
    let mut pairs = pair_by_keys(before, after, keys)?;
    let removed: HashSet<usize> =
        pairs.iter().filter(|pair| pair.after.is_none()).filter_map(|pair| pair.before).collect();
    if keys.is_empty() || removed.is_empty() {
        return Some(pairs);
    }
    // A port that keeps its name and gets another number is one item that changes, not two.
    let guesses: HashMap<Option<usize>, Pair> =
        align(before, after).into_iter().map(|pair| (pair.after, pair)).collect();
    let mut rekeyed = HashSet::new();
    for added in pairs.iter_mut().filter(|pair| pair.before.is_none()) {
        if let Some(guess) = guesses.get(&added.after)
            && guess.before.is_some_and(|at| removed.contains(&at))
        {
            rekeyed.insert(guess.before);
            *added = guess.clone();
        }
    }
    pairs.retain(|pair| pair.after.is_some() || !rekeyed.contains(&pair.before));
    Some(pairs)
}

fn pair_by_keys(
    before: &[Value],
    after: &[Value],
    fields: &[impl AsRef<str>],
) -> Option<Vec<Pair>> {
    let (old, new) = (unique_steps(before, fields)?, unique_steps(after, fields)?);
    let mut pairs = pair_up(&old, &new, Leftovers::Distinct);
    for pair in &mut pairs {
        pair.step = match pair.after {
            Some(at) => new[at].clone(),
            None => old[pair.before?].clone(),
        };
    }
    Some(pairs)
}

fn unique_steps(list: &[Value], fields: &[impl AsRef<str>]) -> Option<Vec<PathStep>> {
    let steps: Vec<PathStep> =
        list.iter().map(|item| step_to(item, fields)).collect::<Option<_>>()?;
    let distinct: HashSet<&PathStep> = steps.iter().collect();
    (distinct.len() == steps.len()).then_some(steps)
}

fn step_to(item: &Value, fields: &[impl AsRef<str>]) -> Option<PathStep> {
    let word = |value: &Value| {
        (value.is_string() || value.is_number()).then(|| text_of(value).into_owned())
    };
    if fields.is_empty() {
        return word(item).map(PathStep::Member);
    }
    let mut keys = Vec::new();
    for field in fields.iter().map(AsRef::as_ref) {
        keys.push((field.to_owned(), word(item.get(field)?)?));
    }
    Some(PathStep::Key(keys))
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
    let runs: Vec<_> = sequence::runs(&old, &new).iter().map(|op| op.as_tag_tuple()).collect();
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
        step: PathStep::Index(after.or(before).unwrap_or_default()),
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
