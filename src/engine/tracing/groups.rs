//! Puts many values into a few groups, such that a value is known by the groups that it is in.

use fixedbitset::FixedBitSet;

/// Values, by their numbers. Each changed field is held against each group, so these are bits.
pub type Group = FixedBitSet;

/// Some of so many values. Groups are equal only if they are of as many.
pub fn group_of(values: usize, members: impl IntoIterator<Item = usize>) -> Group {
    let mut group = Group::with_capacity(values);
    group.extend(members);
    group
}

/// Up to here, one render for each value costs no more than groups and their second round.
const TRIED_ALONE: usize = 6;

/// Each value is in half of the groups, and no two are in the same ones. So a field that only one
/// value changes points to that value alone. Twenty values take six groups, and seventy take eight.
pub fn telling_groups(values: usize) -> Vec<Group> {
    if values <= TRIED_ALONE {
        return (0..values).map(|value| group_of(values, [value])).collect();
    }
    let codes = |bits: u32| (0..1_u64 << bits).filter(move |code| code.count_ones() == bits / 2);
    let bits = (4..).find(|bits| codes(*bits).nth(values - 1).is_some()).unwrap_or_default();
    let members = |bit: u32| {
        let numbered = (0..values).zip(codes(bits));
        group_of(values, numbered.filter(|(_, code)| code >> bit & 1 == 1).map(|(value, _)| value))
    };
    (0..bits).map(members).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn for_any_two_values_some_group_has_only_the_first() {
        for (values, most_groups) in [(6, 6), (7, 5), (20, 6), (70, 8), (200, 10)] {
            let groups = telling_groups(values);
            assert_eq!(groups.len(), most_groups);
            for (first, second) in (0..values).flat_map(|a| (0..values).map(move |b| (a, b))) {
                let parts = |group: &Group| group.contains(first) && !group.contains(second);
                assert_eq!(groups.iter().any(parts), first != second);
            }
        }
    }
}
