//! A quota with little room, which the other themes' objects, the hooks and Helm's record all draw
//! on.

use helm_rdiff::object::{Map, Value, json};

use crate::releases::case::{Case, Edit, Source, part};
use crate::releases::dice::Dice;

const LIMIT: usize = 10;

pub fn add(case: &mut Case, dice: &mut Dice) {
    let resources = [
        "configmaps",
        "secrets",
        "pods",
        "services",
        "services.nodeports",
        "persistentvolumeclaims",
    ];
    let counted = [dice.pick(&resources[..2]), dice.pick(&resources[2..])];
    let each = |amount: &mut dyn FnMut() -> usize| -> Value {
        counted
            .iter()
            .map(|resource| (resource.to_string(), amount().to_string().into()))
            .collect::<Map>()
            .into()
    };
    let quota = |limit: usize| part("quota", json!({"spec": {"hard": each(&mut || limit)}}));
    let source = dice.weighted(&[
        (6, Source::Given),
        (4, Source::BothVersions),
        (1, Source::OldVersion),
        (1, Source::NewVersion),
    ]);
    case.supply(source, quota(LIMIT), quota(dice.weighted(&[(5, LIMIT), (1, 2 * LIMIT)])));
    let used = each(&mut || LIMIT - dice.weighted(&[(1, 0), (3, 1), (3, 2), (3, 3)]));
    case.edits.push(Edit::Status(quota(LIMIT), json!({"hard": each(&mut || LIMIT), "used": used})));

    for name in ["one", "two"] {
        let object = part(dice.pick(&["extra", "secret"]), json!({"name": name}));
        let source = dice.pick(&[
            Source::BothVersions,
            Source::OldVersion,
            Source::NewVersion,
            Source::NewVersion,
        ]);
        case.supply(source, object.clone(), object);
    }
}
