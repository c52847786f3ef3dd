//! Hooks with all events, weights and delete policies, and with few names, so that they meet each
//! other.

use helm_rdiff::object::{Value, json};

use crate::releases::case::{Case, annotate, part};
use crate::releases::dice::Dice;
use crate::support::text;

pub fn add(case: &mut Case, dice: &mut Dice) {
    for _ in 0..=dice.below(3) {
        let (kind, name) = (
            dice.pick(&["config", "config", "secret", "account"]),
            dice.pick(&["first", "second"]),
        );
        let mut hook = part(kind, json!({"name": name}));
        make_hook(&mut hook, dice);
        if dice.chance(60) {
            case.old.push(hook.clone());
        }
        if dice.chance(25) {
            make_hook(&mut hook, dice);
        }
        if kind == "config" && dice.chance(40) {
            hook["data"] =
                dice.weighted(&[(12, json!({"color": "blue"})), (1, json!({"not a key": "x"}))]);
        }
        if kind != "account" && dice.chance(15) {
            hook["immutable"] = true.into();
        }
        case.new.push(hook);
    }
}

/// With no kubelet and no controllers, a pod or a Job never ends, and a namespace or a claim never
/// goes.
pub fn can_be_hook(object: &Value) -> bool {
    !matches!(text(&object["kind"]), "Pod" | "Job" | "Namespace" | "PersistentVolumeClaim")
}

pub fn make_hook(object: &mut Value, dice: &mut Dice) {
    let events = [
        "pre-install,pre-upgrade",
        "pre-install,pre-upgrade",
        "post-install,post-upgrade",
        "pre-upgrade",
        "post-upgrade",
        "pre-upgrade,post-upgrade",
        "pre-install",
    ];
    annotate(object, "helm.sh/hook", dice.pick(&events));
    if dice.chance(50) {
        annotate(object, "helm.sh/hook-weight", dice.pick(&["-5", "0", "5", "10"]));
    }
    let policies = [
        "before-hook-creation",
        "before-hook-creation,hook-succeeded",
        "hook-succeeded",
        "hook-succeeded",
        "hook-failed",
    ];
    if dice.chance(60) {
        annotate(object, "helm.sh/hook-delete-policy", dice.pick(&policies));
    }
}
