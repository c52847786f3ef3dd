//! A map with sorted keys, whose clones share their members until one of them is changed.

use super::Value;
use either::Either;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Index;
use std::sync::Arc;

/// With more members than this, shifting a list for each insertion costs more than a tree does.
const MOST_IN_LIST: usize = 64;

#[derive(Clone, Default)]
pub struct Map(Arc<Members>);

/// Nearly all maps are small, and a tree takes 600 bytes for even one member.
#[derive(Clone)]
enum Members {
    List(Vec<(String, Value)>),
    Tree(BTreeMap<String, Value>),
}

impl Default for Members {
    fn default() -> Self {
        Self::List(Vec::new())
    }
}

/// Where the key is in a sorted list, or else where it belongs.
fn position(list: &[(String, Value)], key: &str) -> Result<usize, usize> {
    list.binary_search_by(|(name, _)| name.as_str().cmp(key))
}

impl Map {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn len(&self) -> usize {
        match &*self.0 {
            Members::List(list) => list.len(),
            Members::Tree(tree) => tree.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether one is an unchanged clone of the other. Maps that are not may still be equal.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.get_key_value(key).map(|(_, value)| value)
    }

    pub fn get_key_value(&self, key: &str) -> Option<(&String, &Value)> {
        match &*self.0 {
            Members::List(list) => position(list, key).ok().map(|at| (&list[at].0, &list[at].1)),
            Members::Tree(tree) => tree.get_key_value(key),
        }
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn iter(&self) -> Iter<'_> {
        Iter(match &*self.0 {
            Members::List(list) => Either::Left(list.iter()),
            Members::Tree(tree) => Either::Right(tree.iter()),
        })
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &String> + Clone {
        self.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = &Value> + Clone {
        self.iter().map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.get(key)?;
        match Arc::make_mut(&mut self.0) {
            Members::List(list) => position(list, key).ok().map(|at| &mut list[at].1),
            Members::Tree(tree) => tree.get_mut(key),
        }
    }

    /// The member of this name, which is made first if there is none.
    pub fn get_or_insert_with(&mut self, key: &str, make: impl FnOnce() -> Value) -> &mut Value {
        let members = Arc::make_mut(&mut self.0);
        if let Members::List(list) = members
            && list.len() >= MOST_IN_LIST
        {
            *members = Members::Tree(list.drain(..).collect());
        }
        match members {
            Members::List(list) => {
                let at = position(list, key).unwrap_or_else(|at| {
                    list.insert(at, (key.to_owned(), make()));
                    at
                });
                &mut list[at].1
            }
            Members::Tree(tree) => tree.entry(key.to_owned()).or_insert_with(make),
        }
    }

    pub fn get_or_insert(&mut self, key: &str, value: Value) -> &mut Value {
        self.get_or_insert_with(key, || value)
    }

    /// Gives the value that is replaced.
    pub fn insert(&mut self, key: String, value: Value) -> Option<Value> {
        let is_replaced = self.contains_key(&key);
        let old = std::mem::replace(self.get_or_insert(&key, Value::Null), value);
        is_replaced.then_some(old)
    }

    pub fn remove(&mut self, key: &str) -> Option<Value> {
        self.get(key)?;
        match Arc::make_mut(&mut self.0) {
            Members::List(list) => position(list, key).ok().map(|at| list.remove(at).1),
            Members::Tree(tree) => tree.remove(key),
        }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&String, &mut Value) -> bool) {
        match Arc::make_mut(&mut self.0) {
            Members::List(list) => list.retain_mut(|(key, value)| keep(key, value)),
            Members::Tree(tree) => tree.retain(keep),
        }
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&String, &mut Value)> {
        match Arc::make_mut(&mut self.0) {
            Members::List(list) => Either::Left(list.iter_mut().map(|(key, value)| (&*key, value))),
            Members::Tree(tree) => Either::Right(tree.iter_mut()),
        }
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.iter_mut().map(|(_, value)| value)
    }
}

/// The members in the order of their keys.
#[derive(Clone)]
pub struct Iter<'a>(Either<ListIter<'a>, TreeIter<'a>>);

type ListIter<'a> = std::slice::Iter<'a, (String, Value)>;
type TreeIter<'a> = std::collections::btree_map::Iter<'a, String, Value>;

impl<'a> Iterator for Iter<'a> {
    type Item = (&'a String, &'a Value);

    fn next(&mut self) -> Option<Self::Item> {
        match &mut self.0 {
            Either::Left(list) => list.next().map(|(key, value)| (key, value)),
            Either::Right(tree) => tree.next(),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        either::for_both!(&self.0, members => members.size_hint())
    }
}

impl DoubleEndedIterator for Iter<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        match &mut self.0 {
            Either::Left(list) => list.next_back().map(|(key, value)| (key, value)),
            Either::Right(tree) => tree.next_back(),
        }
    }
}

impl<'a> IntoIterator for &'a Map {
    type Item = (&'a String, &'a Value);
    type IntoIter = Iter<'a>;

    fn into_iter(self) -> Iter<'a> {
        self.iter()
    }
}

impl IntoIterator for Map {
    type Item = (String, Value);
    type IntoIter = std::vec::IntoIter<(String, Value)>;

    fn into_iter(self) -> Self::IntoIter {
        match Arc::unwrap_or_clone(self.0) {
            Members::List(list) => list.into_iter(),
            Members::Tree(tree) => Vec::from_iter(tree).into_iter(),
        }
    }
}

/// Of members with the same key, the last counts.
impl FromIterator<(String, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (String, Value)>>(members: I) -> Self {
        let mut list = Vec::from_iter(members);
        if list.len() > MOST_IN_LIST {
            return Self(Arc::new(Members::Tree(list.into_iter().collect())));
        }
        if !list.is_sorted_by(|(left, _), (right, _)| left < right) {
            // The sort is stable, and `dedup_by` keeps the first.
            list.reverse();
            list.sort_by(|(left, _), (right, _)| left.cmp(right));
            list.dedup_by(|(left, _), (right, _)| left == right);
        }
        list.shrink_to_fit();
        Self(Arc::new(Members::List(list)))
    }
}

impl Extend<(String, Value)> for Map {
    fn extend<I: IntoIterator<Item = (String, Value)>>(&mut self, members: I) {
        for (key, value) in members {
            self.insert(key, value);
        }
    }
}

/// An absent member reads as null.
impl Index<&str> for Map {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&Value::Null)
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.is_shared_with(other) || (self.len() == other.len() && self.iter().eq(other.iter()))
    }
}

impl Eq for Map {}

impl Hash for Map {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(self.len());
        for member in self {
            member.hash(state);
        }
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}
