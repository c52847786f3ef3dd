//! A CRD that comes from the chart, a hook or elsewhere, and objects of its kind.

use helm_rdiff::object::{Value, json};

use crate::releases::case::{Case, Source, part};
use crate::releases::dice::Dice;

pub fn add(case: &mut Case, dice: &mut Dice) {
    let old = part("gadget-crd", json!({"fields": {"length": {"maximum": 10}}}));
    let (mut new, mut gadget) =
        (old.clone(), part("gadget", json!({"spec": {"length": dice.pick(&[1, 2, 7])}})));
    let source = dice.pick(&[Source::Given, Source::BothVersions, Source::BothVersions]);
    let source = if dice.chance(25) { Source::draw(dice) } else { source };
    if dice.chance(if source == Source::BothVersions { 70 } else { 15 }) {
        evolve(&mut new, &mut gadget, dice);
    }

    // Helm can install objects beside their CRD only if it finds that in `crds/`, or in the
    // cluster.
    let is_in_crds = dice.chance(25);
    let is_served_at_install = is_in_crds || source == Source::Given;
    if is_in_crds {
        case.crds.push(old);
    } else {
        case.supply(source, old, new);
    }
    if is_served_at_install && dice.chance(80) {
        case.old.push(part("gadget", json!({})));
    }
    if dice.chance(85) {
        case.new.push(gadget);
    }
}

fn evolve(crd: &mut Value, gadget: &mut Value, dice: &mut Dice) {
    let versions = &mut crd["spec"]["versions"];
    let mut second = versions[0].clone();
    second["name"] = "v2".into();
    let fields = &mut versions[0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"];
    match dice.below(10) {
        0..3 => {
            fields["width"] = json!({"type": "integer"});
            gadget["spec"]["width"] = 3.into();
        }
        3..5 => {
            fields["length"]["maximum"] = 100.into();
            gadget["spec"]["length"] = 50.into();
        }
        5 => fields["length"]["maximum"] = 5.into(),
        6 => *versions = json!([second]),
        _ => {
            second["storage"] = false.into();
            *versions = json!([versions[0], second]);
            if dice.chance(40) {
                gadget["apiVersion"] = "$NS.example.test/v2".into();
            }
        }
    }
}
