//! Policies that let more traffic through, or less.

use crate::object::{Value, is_empty, items, json};
use std::collections::HashSet;

#[derive(Clone, Copy)]
struct Direction {
    /// As `policyTypes` has it.
    name: &'static str,
    rules: &'static str,
    peers: &'static str,
    word: &'static str,
}

const DIRECTIONS: [Direction; 2] = [
    Direction { name: "Ingress", rules: "ingress", peers: "from", word: "incoming" },
    Direction { name: "Egress", rules: "egress", peers: "to", word: "outgoing" },
];

/// One peer on one port. Null stands for any.
type Allowance = (Value, Value);

impl Direction {
    /// `None` if the policy does not limit this direction.
    fn allowances(self, policy: &Value) -> Option<HashSet<Allowance>> {
        let (spec, rules) = (&policy["spec"], items(&policy["spec"][self.rules]));
        let is_limited = match items(&spec["policyTypes"]) {
            [] => !policy.is_null() && (self.name == "Ingress" || !rules.is_empty()),
            types => types.iter().any(|name| name == self.name),
        };
        let or_any =
            |list: &Value| if is_empty(list) { vec![Value::Null] } else { items(list).to_vec() };
        let mut allowed = HashSet::new();
        for rule in rules {
            for mut port in or_any(&rule["ports"]) {
                if let Some(port) = port.as_object_mut() {
                    port.get_or_insert("protocol", json!("TCP"));
                }
                allowed
                    .extend(or_any(&rule[self.peers]).into_iter().map(|peer| (peer, port.clone())));
            }
        }
        is_limited.then_some(allowed)
    }

    /// Whether `policy` lets through something that `other` may stop.
    fn allows_more(self, policy: &Value, other: &Value) -> bool {
        let Some(others) = self.allowances(other) else { return false };
        let anything = || HashSet::from([(Value::Null, Value::Null)]);
        self.allowances(policy).unwrap_or_else(anything).into_iter().any(|(peer, port)| {
            let wider =
                [peer, Value::Null].map(|peer| [(peer.clone(), port.clone()), (peer, Value::Null)]);
            !wider.as_flattened().iter().any(|allowance| others.contains(allowance))
        })
    }
}

fn directions(holds: impl Fn(Direction) -> bool) -> Option<String> {
    let words: Vec<_> =
        DIRECTIONS.into_iter().filter(|own| holds(*own)).map(|own| own.word).collect();
    (!words.is_empty()).then(|| format!("{} traffic", words.join(" and ")))
}

pub fn loosens(before: &Value, after: &Value) -> Vec<String> {
    let clause = if after.is_null() {
        directions(|own| own.allowances(before).is_some())
            .map(|traffic| format!("is deleted, and no longer limits {traffic}"))
    } else {
        directions(|own| own.allows_more(after, before))
            .map(|traffic| format!("allows more {traffic}"))
    };
    clause.into_iter().chain(other_pods(before, after, "stops guarding some pods")).collect()
}

pub fn tightens(before: &Value, after: &Value) -> Vec<String> {
    let clause = if before.is_null() {
        directions(|own| own.allowances(after).is_some())
            .map(|traffic| format!("is new, and limits {traffic}"))
    } else {
        directions(|own| own.allows_more(before, after))
            .map(|traffic| format!("allows less {traffic}"))
    };
    clause.into_iter().chain(other_pods(after, before, "starts guarding more pods")).collect()
}

/// Gives the clause if `narrower` asks for something of a pod that `wider` does not.
fn other_pods(wider: &Value, narrower: &Value, clause: &str) -> Option<String> {
    let [wider, narrower] =
        [wider.get("spec")?, narrower.get("spec")?].map(|spec| &spec["podSelector"]);
    // Charts put their version among these labels, and relabel the pods in the same upgrade.
    let is_versioned = |name: &str| name.ends_with("version") || name.ends_with("chart");
    let mut labels =
        crate::object::members(&narrower["matchLabels"]).filter(|(name, _)| !is_versioned(name));
    let asks_more = labels.any(|(name, value)| wider["matchLabels"][name] != *value)
        || items(&narrower["matchExpressions"])
            .iter()
            .any(|own| !items(&wider["matchExpressions"]).contains(own));
    asks_more.then(|| clause.to_owned())
}

pub fn goes(_: &Value, after: &Value) -> Vec<String> {
    after
        .is_null()
        .then(|| "is deleted, and no longer limits traffic".to_owned())
        .into_iter()
        .collect()
}

pub fn comes(before: &Value, _: &Value) -> Vec<String> {
    before.is_null().then(|| "is new, and limits traffic".to_owned()).into_iter().collect()
}
