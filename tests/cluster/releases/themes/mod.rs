//! Groups of objects that depend on each other. A case has two or three.

mod claims;
mod definitions;
pub mod hooks;
mod immutables;
mod namespaces;
mod pods;
mod quotas;
mod services;

use super::case::Case;
use super::dice::Dice;

type Theme = fn(&mut Case, &mut Dice);

pub fn add_some(case: &mut Case, dice: &mut Dice) {
    let mut themes: Vec<(usize, Theme)> = vec![
        (3, claims::add),
        (2, definitions::add),
        (4, hooks::add),
        (4, immutables::add),
        (3, namespaces::add),
        (3, pods::add),
        (2, quotas::add),
        (4, services::add),
    ];
    for _ in 0..dice.pick(&[2, 2, 3]) {
        let places: Vec<_> =
            themes.iter().enumerate().map(|(at, (weight, _))| (*weight, at)).collect();
        let (_, add) = themes.remove(dice.weighted(&places));
        add(case, dice);
    }
}
