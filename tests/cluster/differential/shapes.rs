//! Draws objects from the shapes in `shapes.yaml`, and variants that differ in a few places.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use helm_rdiff::object::Value;

use crate::support::items;

/// Each choice depends only on the seeds and on its place in the shape,
/// so changing one leaves the rest alone.
#[derive(Clone, Copy)]
pub struct Draw {
    seed: u64,
    variant: u64,
    percent_redrawn: u64,
}

fn hash(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

impl Draw {
    pub fn new(seed: u64) -> Self {
        Self { seed, variant: 0, percent_redrawn: 0 }
    }

    /// The same draw with a share of its choices, one of `percents`, made again.
    pub fn variant(self, variant: u64, percents: &[u64]) -> Self {
        Self {
            variant,
            percent_redrawn: percents[hash((self.seed, variant)) as usize % percents.len()],
            ..self
        }
    }

    pub fn object(self, name: &str) -> Value {
        static SHAPES: LazyLock<Value> = LazyLock::new(|| {
            helm_rdiff::yaml::load_all(include_str!("shapes.yaml")).unwrap().remove(0)
        });
        let kinds = items(&SHAPES["kinds"]);
        let mut object = self.fill(&kinds[hash(self.seed) as usize % kinds.len()], "");
        object["metadata"]["name"] = name.into();
        object
    }

    fn choose(self, place: &str, options: usize) -> usize {
        let redrawn =
            hash((self.seed, self.variant, place, "redrawn")) % 100 < self.percent_redrawn;
        hash((self.seed, if redrawn { self.variant } else { 0 }, place)) as usize % options
    }

    fn fill(self, shape: &Value, place: &str) -> Value {
        let fill_at =
            |list: &[Value], index: usize| self.fill(&list[index], &format!("{place}/{index}"));
        if let Some(options) = shape["$one"].as_array() {
            return fill_at(options, self.choose(&format!("{place}#one"), options.len()));
        }
        if let Some(options) = shape["$some"].as_array().or(shape["$several"].as_array()) {
            let wanted = |index: &usize| self.choose(&format!("{place}#has{index}"), 3) > 0;
            let mut chosen: Vec<usize> = (0..options.len()).filter(wanted).collect();
            if chosen.is_empty() && shape["$several"].is_array() {
                chosen.push(0);
            }
            chosen.sort_by_key(|index| self.choose(&format!("{place}#rank{index}"), 100));
            return chosen.into_iter().map(|index| fill_at(options, index)).collect();
        }
        match shape {
            Value::Array(list) => (0..list.len()).map(|index| fill_at(list, index)).collect(),
            Value::Object(members) => members
                .iter()
                .map(|(key, member)| (key, member, format!("{place}/{key}")))
                .filter(|(key, _, place)| !key.ends_with('?') || self.choose(place, 2) == 0)
                .map(|(key, member, place)| (key.trim_end_matches('?'), self.fill(member, &place)))
                .collect(),
            scalar => scalar.clone(),
        }
    }
}
