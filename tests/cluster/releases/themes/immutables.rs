//! Objects with fields that cannot change, beside fields that can.

use helm_rdiff::object::{Value, json};

use crate::releases::case::{Case, Edit, part};
use crate::releases::dice::Dice;

pub fn add(case: &mut Case, dice: &mut Dice) {
    let image = json!({"container": {"image": "example.test/app:2"}});
    let relabelled = json!({"spec": {"selector": {"matchLabels": {"app": "site"}}}, "podMetadata": {"labels": {"app": "site"}}});
    // Each part with its old form, a change that the server takes, and one that it refuses.
    let mut kinds: Vec<(&str, [Value; 3])> = vec![
        ("web", [json!({"spec": {"replicas": 2}}), image.clone(), relabelled]),
        ("database", [json!({}), image.clone(), json!({"spec": {"serviceName": "other"}})]),
        ("job", [json!({}), json!({"spec": {"parallelism": 2}}), image]),
        (
            "secret",
            [
                json!({}),
                json!({"data": {"word": "b3Blbg=="}}),
                json!({"type": "example.test/token"}),
            ],
        ),
        (
            "config",
            [
                json!({"immutable": true}),
                json!({"immutable": true, "labels": {"part": "front"}}),
                json!({"immutable": true, "data": {"color": "blue"}}),
            ],
        ),
        (
            "binding",
            [
                json!({}),
                json!({"subjects": [{"kind": "ServiceAccount", "name": "other"}]}),
                json!({"roleRef": {"name": "editor"}}),
            ],
        ),
    ];
    for _ in 0..=dice.below(2) {
        let (name, [old, allowed, refused]) = kinds.remove(dice.below(kinds.len()));
        let new = dice.weighted(&[(3, &old), (5, &allowed), (1, &refused)]).clone();
        let old = part(name, old);
        if name == "web" && dice.chance(40) {
            case.edits.push(Edit::Patch(old.clone(), json!({"spec": {"replicas": 5}})));
        }
        // Someone has made the change already, in the only way that the server allows.
        if dice.chance(6) {
            case.edits.extend([Edit::Delete(old.clone()), Edit::Create(part(name, refused))]);
        }
        case.in_both(old, part(name, new));
    }
}
