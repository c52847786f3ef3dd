//! Bare pods, and the service account, priority class and limit range that admission holds them to.

use helm_rdiff::object::{Value, json};

use crate::releases::case::{Case, Source, part};
use crate::releases::dice::Dice;

pub fn add(case: &mut Case, dice: &mut Dice) {
    // The volume for a token would get a random name, which no prediction can match.
    let mut spec = json!({"automountServiceAccountToken": false});
    let mut can_be_installed = true;
    for (name, field, reference) in
        [("account", "serviceAccountName", "runner"), ("priority", "priorityClassName", "$NS")]
    {
        if dice.chance(60) {
            let source = Source::draw(dice);
            case.supply(source, part(name, json!({})), part(name, json!({})));
            spec[field] = reference.into();
            can_be_installed &= source.serves_old_version();
        }
    }
    if dice.chance(40) {
        let limits = |most: &str| {
            part(
                "limits",
                json!({"spec": {"limits": [{"type": "Container", "max": {"memory": most}}]}}),
            )
        };
        case.supply(
            Source::draw(dice),
            limits(dice.pick(&["1Gi", "4Gi"])),
            limits(dice.pick(&["1Gi", "4Gi", "4Gi"])),
        );
    }

    let pod = |name: &str, image: &str, memory: &str| -> Value {
        let mut spec = spec.clone();
        let resources = json!({"limits": {"memory": memory}});
        spec["containers"] = json!([{"name": "app", "image": format!("example.test/{image}"), "resources": resources}]);
        part("pod", json!({"name": name, "spec": spec}))
    };
    let has_old_pod = can_be_installed && dice.chance(60);
    if has_old_pod {
        let memory = dice.weighted(&[(9, "512Mi"), (1, "256Mi")]);
        case.in_both(
            pod("solo", "app:1", "512Mi"),
            pod("solo", dice.pick(&["app:1", "app:2"]), memory),
        );
    }
    if !has_old_pod || dice.chance(50) {
        case.new.push(pod("newcomer", "app:1", dice.pick(&["512Mi", "512Mi", "2Gi"])));
    }
}
