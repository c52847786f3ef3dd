//! A second namespace that comes or goes, and what lives in it.

use helm_rdiff::object::json;

use crate::releases::case::{Case, Source, annotate, part};
use crate::releases::dice::Dice;

pub fn add(case: &mut Case, dice: &mut Dice) {
    let (source, old) = (Source::draw(dice), part("namespace", json!({})));
    let mut new = old.clone();
    if matches!(source, Source::Hook(_)) {
        // The default policy would wait for a deletion that no controller finishes.
        annotate(&mut new, "helm.sh/hook-delete-policy", "hook-failed");
    }
    case.supply(source, old, new);

    let tenant = |name: &str, shape: &str| {
        part("extra", json!({"name": name, "namespace": "$NS-other", "data": {"shape": shape}}))
    };
    if source.serves_old_version() && dice.chance(70) {
        case.old.push(tenant("tenant", "round"));
    } else if dice.chance(40) {
        // It moves in from the release's own namespace.
        case.old.push(part("extra", json!({"name": "tenant"})));
    }
    if dice.chance(80) {
        case.new.push(tenant("tenant", dice.pick(&["round", "square"])));
    }
    if dice.chance(25) {
        let mut hook = tenant("visitor", "round");
        annotate(
            &mut hook,
            "helm.sh/hook",
            dice.pick(&["pre-upgrade", "post-upgrade", "post-install,post-upgrade"]),
        );
        annotate(&mut hook, "helm.sh/hook-weight", dice.pick(&["-5", "5", "5"]));
        case.new.push(hook);
    }
}
