//! Claims that grow, under a storage class and a limit range that may change with them.

use helm_rdiff::object::json;

use crate::releases::case::{Case, Edit, Source, part};
use crate::releases::dice::Dice;

pub fn add(case: &mut Case, dice: &mut Dice) {
    let class = |expands: bool| part("storage-class", json!({"allowVolumeExpansion": expands}));
    case.supply(Source::draw(dice), class(dice.chance(75)), class(dice.chance(85)));

    if dice.chance(30) {
        let limits = |most: &str| {
            let limit = json!({"type": "PersistentVolumeClaim", "max": {"storage": most}});
            part("limits", json!({"name": "claim-limits", "spec": {"limits": [limit]}}))
        };
        case.supply(
            Source::draw(dice),
            limits(dice.pick(&["2Gi", "5Gi"])),
            limits(dice.pick(&["2Gi", "5Gi", "5Gi"])),
        );
    }

    let claim = |name: &str, size: &str| {
        let spec = json!({"storageClassName": "$NS", "resources": {"requests": {"storage": size}}});
        part("claim", json!({"name": name, "spec": spec}))
    };
    let old = claim("data", "2Gi");
    if dice.chance(92) {
        case.edits.push(Edit::Status(
            old.clone(),
            json!({"phase": "Bound", "capacity": {"storage": "2Gi"}}),
        ));
    }
    if dice.chance(8) {
        case.edits.push(Edit::Patch(
            old.clone(),
            json!({"spec": {"resources": {"requests": {"storage": "3Gi"}}}}),
        ));
    }
    case.in_both(
        old,
        claim("data", dice.weighted(&[(8, "2Gi"), (2, "2048Mi"), (10, "3Gi"), (1, "1Gi")])),
    );
    if dice.chance(30) {
        case.new.push(claim("logs", dice.pick(&["1Gi", "3Gi"])));
    }
}
