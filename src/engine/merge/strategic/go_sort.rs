//! Sorts as Kubernetes sorts list items by their merge key.
//!
//! A port of `pdqsort` in Go 1.26 (`sort/zsortinterface.go`), whose functions the comments name. It
//! is not stable, and Kubernetes' comparison calls equal keys "less". Which of two items with one
//! key a patch lands on depends on the very swaps that it makes, so these are the same.

/// Up to this length a range is sorted by insertion.
const SHORT: usize = 12;
/// From this length a pivot is a median of medians, and a few stray items are moved singly.
const LONG: usize = 50;
/// The inversions among a pivot's samples when all of them descend.
const ALL_INVERTED: u32 = 12;
const MAX_STRAYS: usize = 5;

pub fn sort<T>(items: &mut [(String, T)]) {
    let (end, allowance) = (items.len(), usize::BITS - items.len().leading_zeros());
    Sorter(items).quicksort(0, end, allowance);
}

struct Sorter<'a, T>(&'a mut [(String, T)]);

impl<T> Sorter<'_, T> {
    fn less(&self, left: usize, right: usize) -> bool {
        self.0[left].0 <= self.0[right].0
    }

    /// `allowance` is how many lopsided partitions may still happen. Upstream: `pdqsort`.
    fn quicksort(&mut self, mut start: usize, mut end: usize, mut allowance: u32) {
        let (mut was_balanced, mut was_in_order) = (true, true);
        // With no allowance left Go turns to heapsort. Only a contrived list gets that far.
        while end - start > SHORT && allowance > 0 {
            if !was_balanced {
                self.scatter(start, end);
                allowance -= 1;
            }
            let (mut pivot, inversions) = self.pivot(start, end);
            let is_descending = inversions == ALL_INVERTED;
            if is_descending {
                self.0[start..end].reverse();
                pivot = end - 1 - (pivot - start);
            }
            let looks_sorted = was_balanced && was_in_order && (inversions == 0 || is_descending);
            if looks_sorted && self.finish_if_nearly_sorted(start, end) {
                return;
            }
            let middle;
            (middle, was_in_order) = self.partition(start, end, pivot);
            let (left, right) = (middle - start, end - middle);
            was_balanced = left.min(right) >= (end - start) / 8;
            if left < right {
                self.quicksort(start, middle, allowance);
                start = middle + 1;
            } else {
                self.quicksort(middle + 1, end, allowance);
                end = middle;
            }
        }
        for at in start + 1..end {
            self.sink(at, start);
        }
    }

    /// One step of `insertionSort`.
    fn sink(&mut self, mut at: usize, floor: usize) {
        while at > floor && self.less(at, at - 1) {
            self.0.swap(at, at - 1);
            at -= 1;
        }
    }

    /// The median of some samples, and how many pairs were out of order. Upstream: `choosePivot`.
    fn pivot(&self, start: usize, end: usize) -> (usize, u32) {
        let mut inversions = 0;
        let mut median = |mut places: [usize; 3]| {
            for first in [0, 1, 0] {
                if self.less(places[first + 1], places[first]) {
                    places.swap(first, first + 1);
                    inversions += 1;
                }
            }
            places[1]
        };
        let samples = [1, 2, 3].map(|quarter| start + (end - start) / 4 * quarter);
        let samples = if end - start >= LONG {
            samples.map(|at| median([at - 1, at, at + 1]))
        } else {
            samples
        };
        (median(samples), inversions)
    }

    /// Upstream: `partialInsertionSort`.
    fn finish_if_nearly_sorted(&mut self, start: usize, end: usize) -> bool {
        let mut from = start + 1;
        for _ in 0..MAX_STRAYS {
            let Some(at) = (from..end).find(|at| self.less(*at, at - 1)) else { return true };
            if end - start < LONG {
                break;
            }
            self.0.swap(at, at - 1);
            if at - start >= 2 {
                self.sink(at - 1, 0);
            }
            let mut next = at + 1;
            while next < end && self.less(next, next - 1) {
                self.0.swap(next, next - 1);
                next += 1;
            }
            from = at;
        }
        false
    }

    /// The pivot's final place, and whether nothing had to move. Upstream: `partition`.
    fn partition(&mut self, start: usize, end: usize, pivot: usize) -> (usize, bool) {
        self.0.swap(start, pivot);
        let (mut low, mut high, mut was_in_order) = (start + 1, end - 1, true);
        loop {
            while low <= high && self.less(low, start) {
                low += 1;
            }
            while low <= high && !self.less(high, start) {
                high -= 1;
            }
            if low > high {
                self.0.swap(high, start);
                return (high, was_in_order);
            }
            self.0.swap(low, high);
            (low, high, was_in_order) = (low + 1, high - 1, false);
        }
    }

    /// Swaps three items near the middle with ones that xorshift picks. Upstream: `breakPatterns`.
    fn scatter(&mut self, start: usize, end: usize) {
        let length = end - start;
        let mut random = length as u64;
        for at in (start + length / 4 * 2 - 1..).take(3) {
            random ^= random << 13;
            random ^= random >> 7;
            random ^= random << 17;
            let other = random as usize & ((length + 1).next_power_of_two() - 1);
            self.0.swap(at, start + other % length);
        }
    }
}
