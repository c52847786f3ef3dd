//! Guesses the name that an unread value was meant to have, or has now.

use super::chart::ChartUsage;
use crate::object::{FieldPath, PathStep, Value, members};
use std::cmp::Reverse;
use std::collections::BTreeSet;

const MOST_GUESSES: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct LikelyName {
    pub path: FieldPath,
    /// Only a letter or two differ, or the dots, or an alias. That needs no proof.
    pub is_spelling: bool,
}

/// The likeliest first. `key` is the part of `path` up to the first unknown name.
pub fn likely_names(usage: &ChartUsage, key: &FieldPath, path: &FieldPath) -> Vec<LikelyName> {
    let within = FieldPath(path.0[key.0.len()..].to_vec());
    let respelt = respellings(usage, key).into_iter().map(|key| within.under(&key));
    let known = known_paths(usage);
    let is_known = |path: &FieldPath| known.contains(path);
    let (sure, unsure): (Vec<_>, Vec<_>) = respelt.partition(is_known);
    let own_letters = letters(path);
    let regrouped = known.iter().filter(|other| letters(other) == own_letters).cloned();

    let spellings = |path| LikelyName { path, is_spelling: true };
    let moves = moves(&known, path).into_iter().map(|path| LikelyName { path, is_spelling: false });
    let mut names: Vec<_> = sure.into_iter().chain(regrouped).map(spellings).collect();
    names.extend(unsure.into_iter().map(spellings).chain(moves));
    let mut seen = BTreeSet::from([path.clone()]);
    names.retain(|name| seen.insert(name.path.clone()));
    names.truncate(MOST_GUESSES);
    names
}

/// The known keys beside `key` that are spelt almost like it, the nearest first.
pub(super) fn respellings(usage: &ChartUsage, key: &FieldPath) -> Vec<FieldPath> {
    let Some((PathStep::Field(name), parent)) = key.0.split_last() else { return Vec::new() };
    let mut near: Vec<(usize, &str)> = Vec::new();
    for other in usage.names_in(parent).into_iter().filter(|other| other != name) {
        near.extend(distance(name, other).map(|distance| (distance, other)));
    }
    near.sort();
    let parent_path = FieldPath(parent.to_vec());
    let near = near.into_iter().map(|(_, other)| parent_path.child(PathStep::field(other)));
    usage.aliases(parent, name).into_iter().cloned().chain(near).collect()
}

/// Whether the defaults have a key of this name one level further down, where nothing is given.
pub(super) fn moves_within(usage: &ChartUsage, key: &FieldPath, config: &Value) -> bool {
    let Some((last, parent)) = key.0.split_last() else { return false };
    let parent = FieldPath(parent.to_vec());
    members(parent.get(usage.defaults()).unwrap_or(&Value::Null)).any(|(name, inner)| {
        let moved = parent.child(PathStep::field(name)).child(last.clone());
        last.get(inner).is_some() && moved.get(config).is_none()
    })
}

/// Short names are too often alike by chance.
pub(super) fn is_slip_of(name: &str, other: &str) -> bool {
    name.len() >= 6 && distance(name, other) == Some(1)
}

/// How many slips apart two names are, if they are near enough to be one name.
fn distance(name: &str, other: &str) -> Option<usize> {
    let [name, other] = [name, other].map(plain);
    let allowed = if name.len().min(other.len()) < 6 { 1 } else { 2 };
    if name.len().abs_diff(other.len()) > allowed || name.len().max(other.len()) < 3 {
        return None;
    }
    Some(strsim::osa_distance(&name, &other)).filter(|slips| *slips <= allowed)
}

fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// `image.tag`, `imageTag` and `"image.tag"` have the same letters.
fn letters(path: &FieldPath) -> String {
    path.fields().map(plain).collect()
}

/// The paths of the defaults and of what the templates name, and of the maps around those.
fn known_paths(usage: &ChartUsage) -> BTreeSet<FieldPath> {
    let defaults = crate::object::leaves(usage.defaults()).into_iter().map(|(path, _)| path);
    let mut known = BTreeSet::new();
    for path in defaults.chain(usage.named()) {
        known.extend((1..=path.within_maps().0.len()).map(|steps| path.prefix(steps)));
    }
    known
}

/// The known paths that end like `path`, and keep as much as can be of the rest.
fn moves(known: &BTreeSet<FieldPath>, path: &FieldPath) -> Vec<FieldPath> {
    let parents = |path: &FieldPath| -> Vec<String> {
        path.prefix(path.0.len().saturating_sub(1)).fields().map(str::to_owned).collect()
    };
    let own = parents(path);
    let mut ranked = Vec::new();
    for other in known.iter().filter(|other| other.0.last() == path.0.last()) {
        let others = parents(other);
        let is_kept = |name: &&String| {
            others.iter().any(|other| other == *name || distance(name, other).is_some())
        };
        let kept = own.iter().filter(is_kept).count();
        // With no parent in common, only a step into a map or out of one is likely.
        if kept > 0 || own.len() + others.len() == 1 {
            ranked.push((Reverse(kept), others.len(), other.clone()));
        }
    }
    ranked.sort();
    ranked.into_iter().map(|(.., other)| other).collect()
}
