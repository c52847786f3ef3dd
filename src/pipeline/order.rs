//! Lets each release of a run wait for those that it needs, and build on what they make.

use super::spec::ReleaseSpec;
use crate::engine::predict::Groundwork;
use crate::report::preview::Preview;
use std::collections::HashMap;
use std::sync::Arc;
use tokio::sync::SetOnce;

/// Releases go by their places among the specs.
pub struct Order {
    needs: Vec<Vec<usize>>,
    /// What each release leaves for later ones, with what it was left itself.
    left: Vec<SetOnce<Groundwork>>,
}

impl Order {
    /// A need that is no part of the run, or that would close a circle, is passed over.
    pub fn of(specs: &[&ReleaseSpec]) -> Self {
        let places: HashMap<_, usize> = specs.iter().map(|spec| &spec.release).zip(0..).collect();
        let mut order = Self {
            needs: vec![Vec::new(); specs.len()],
            left: specs.iter().map(|_| SetOnce::new()).collect(),
        };
        for (at, spec) in specs.iter().enumerate() {
            for need in spec.needs.iter().filter_map(|name| places.get(name)) {
                if !order.leads_to(*need, at) {
                    order.needs[at].push(*need);
                }
            }
        }
        order
    }

    fn leads_to(&self, start: usize, goal: usize) -> bool {
        let (mut pending, mut is_seen) = (vec![start], vec![false; self.needs.len()]);
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut is_seen[at], true) {
                pending.extend(&self.needs[at]);
            }
        }
        is_seen[goal]
    }

    pub async fn groundwork_for(&self, at: usize, given: &Groundwork) -> Arc<Groundwork> {
        let mut all = given.clone();
        for need in &self.needs[at] {
            all.extend(self.left[*need].wait().await);
        }
        Arc::new(all)
    }

    /// Must be called for each release, whether or not it could be previewed.
    pub fn finish(&self, at: usize, built_on: &Groundwork, preview: Option<&Preview>) {
        let mut left = Groundwork::default();
        if self.needs.iter().any(|needs| needs.contains(&at)) {
            left.extend(built_on);
            for outcome in
                preview.and_then(Preview::forecast).iter().flat_map(|own| &own.verdict.outcomes)
            {
                left.add(&outcome.object, outcome.before.as_ref(), outcome.after.as_ref());
            }
        }
        // It is set only here.
        let _ = self.left[at].set(left);
    }
}
