//! Lines up two sequences: of lines, of words, or of a list's items.

use similar::algorithms::{Capture, Compact, Replace, myers};
use std::collections::HashMap;
use std::hash::Hash;

pub use similar::{DiffOp, DiffTag};

/// The runs of equal, removed, added and replaced items, by Myers' algorithm.
pub fn runs<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    let mut numbers = HashMap::new();
    let mut number = |item| {
        let next = numbers.len();
        *numbers.entry(item).or_insert(next)
    };
    let old: Vec<usize> = old.iter().map(&mut number).collect();
    let new: Vec<usize> = new.iter().map(&mut number).collect();
    runs_of_numbers(&old, &new)
}

/// The algorithm is large, and this way it is compiled once.
fn runs_of_numbers(old: &[usize], new: &[usize]) -> Vec<DiffOp> {
    let mut runs = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut runs, old, 0..old.len(), new, 0..new.len());
    runs.into_inner().into_inner().into_ops()
}
