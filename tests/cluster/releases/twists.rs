//! What can happen to an object of any kind, and the upgrade's flags.

use helm_rdiff::object::{Value, json};

use super::case::{Case, Edit, annotate};
use super::dice::Dice;
use super::themes::hooks;
use crate::support::{Helm, text};

type Twist = fn(&mut Case, &mut Dice);

pub fn add_some(case: &mut Case, dice: &mut Dice) {
    let twists: [(u64, Twist); 9] = [
        (25, edit_by_hand),
        (20, delete_by_hand),
        (14, rename),
        (10, leave_out),
        (15, keep),
        (15, create_beforehand),
        (8, turn_into_hook),
        (8, shadow_with_hook),
        (8, never_install),
    ];
    for (percent, twist) in twists {
        if dice.chance(percent) {
            twist(case, dice);
        }
    }
    add_flags(case, dice);
}

fn is_same(one: &Value, other: &Value) -> bool {
    one["kind"] == other["kind"] && one["metadata"]["name"] == other["metadata"]["name"]
}

/// The place of one of the objects that `suits` picks.
fn choose(objects: &[Value], dice: &mut Dice, suits: impl Fn(&Value) -> bool) -> Option<usize> {
    let places: Vec<_> = (0..objects.len()).filter(|&at| suits(&objects[at])).collect();
    (!places.is_empty()).then(|| dice.pick(&places))
}

/// Someone changes a label that the chart sets too.
fn edit_by_hand(case: &mut Case, dice: &mut Dice) {
    let Some(at) = choose(&case.old, dice, |_| true) else { return };
    let old = &mut case.old[at];
    old["metadata"]["labels"]["tier"] = "old".into();
    if let Some(tier) = dice.pick(&[None, Some("old"), Some("new"), Some("edited")]) {
        let namesakes = case.new.iter_mut().filter(|new| is_same(new, old));
        namesakes.for_each(|new| new["metadata"]["labels"]["tier"] = tier.into());
    }
    let tier = dice.pick(&[Some("edited"), Some("edited"), None]);
    case.edits.push(Edit::Patch(old.clone(), json!({"metadata": {"labels": {"tier": tier}}})));
}

fn delete_by_hand(case: &mut Case, dice: &mut Dice) {
    let existing = [case.given.as_slice(), &case.old].concat();
    if let Some(at) = choose(&existing, dice, |_| true) {
        case.edits.push(Edit::Delete(existing[at].clone()));
    }
}

/// What refers to the object goes on using the old name.
fn rename(case: &mut Case, dice: &mut Dice) {
    // A CRD's name follows from its group and plural.
    if let Some(at) = choose(&case.new, dice, |object| object["kind"] != "CustomResourceDefinition")
    {
        let name = &mut case.new[at]["metadata"]["name"];
        *name = format!("{}-renamed", text(name)).into();
    }
}

fn leave_out(case: &mut Case, dice: &mut Dice) {
    if let Some(at) = choose(&case.new, dice, |_| true) {
        case.new.remove(at);
    }
}

/// The policy is set in the chart or by hand, on an object that the new version drops.
fn keep(case: &mut Case, dice: &mut Dice) {
    let Some(at) = choose(&case.old, dice, |old| !case.new.iter().any(|new| is_same(new, old)))
    else {
        return;
    };
    if dice.chance(60) {
        annotate(&mut case.old[at], "helm.sh/resource-policy", "keep");
    } else {
        let patch = json!({"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}});
        case.edits.push(Edit::Patch(case.old[at].clone(), patch));
    }
}

/// An object that is new to the release exists, as this release's, another one's or nobody's.
fn create_beforehand(case: &mut Case, dice: &mut Dice) {
    let Some(at) = choose(&case.new, dice, |new| !case.old.iter().any(|old| is_same(new, old)))
    else {
        return;
    };
    let mut object = case.new[at].clone();
    // Helm marks no hook as a release's.
    let is_hook = object["metadata"]["annotations"]["helm.sh/hook"].is_string();
    if let Some(release) =
        dice.pick(&[None, Some("rel"), Some("rel"), Some("other")]).filter(|_| !is_hook)
    {
        object["metadata"]["labels"]["app.kubernetes.io/managed-by"] = "Helm".into();
        annotate(&mut object, "meta.helm.sh/release-name", release);
        annotate(&mut object, "meta.helm.sh/release-namespace", "$NS");
    }
    if dice.chance(30) {
        object["metadata"]["labels"]["tier"] = "edited".into();
        case.new[at]["metadata"]["labels"]["tier"] = "new".into();
    }
    case.edits.push(Edit::Create(object));
    if dice.chance(45) {
        case.flags.push("--take-ownership");
    }
}

/// An object is a hook in one version and not in the other.
fn turn_into_hook(case: &mut Case, dice: &mut Dice) {
    let version = if dice.chance(70) { &mut case.new } else { &mut case.old };
    if let Some(at) = choose(version, dice, hooks::can_be_hook) {
        hooks::make_hook(&mut version[at], dice);
    }
}

/// A hook has the name of one of the release's objects, or of another hook.
fn shadow_with_hook(case: &mut Case, dice: &mut Dice) {
    if let Some(at) = choose(&case.new, dice, hooks::can_be_hook) {
        let mut hook = case.new[at].clone();
        hooks::make_hook(&mut hook, dice);
        case.new.push(hook);
    }
}

fn never_install(case: &mut Case, _: &mut Dice) {
    case.old.clear();
}

fn add_flags(case: &mut Case, dice: &mut Dice) {
    if dice.chance(7) {
        case.flags.push("--no-hooks");
    }
    let method: &[&str] = match case.helm {
        Helm::V3 => dice.weighted(&[(88, &[][..]), (12, &["--force"])]),
        Helm::V4 => dice.weighted(&[
            (62, &[][..]),
            (22, &["--force-conflicts"]),
            (9, &["--server-side=false"]),
            (6, &["--server-side=false", "--force-replace"]),
            (1, &["--force-replace"]),
        ]),
    };
    case.flags.extend(method);
}
