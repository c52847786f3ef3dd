//! Seeded properties of the merge code. The cluster tests hold the same code against a real server.

use fastrand::Rng;
use helm_rdiff::engine::merge::apply::{Ownership, apply};
use helm_rdiff::engine::merge::{json_merge, strategic};
use helm_rdiff::engine::server::normalize;
use helm_rdiff::model::diff::changes;
use helm_rdiff::model::field_set::FieldSet;
use helm_rdiff::model::schema::{Schema, Shape};
use helm_rdiff::object::{ObjectRef, Value, json};

const SEEDS: u64 = 1000;

fn shape() -> Shape<'static> {
    let deployment = ObjectRef {
        api_version: "apps/v1".into(),
        kind: "Deployment".into(),
        ..ObjectRef::default()
    };
    Schema::builtin().shape_of(&deployment).unwrap()
}

/// At least one of the names, in any order.
fn some(rng: &mut Rng, names: &[&'static str]) -> Vec<&'static str> {
    let mut names = names.to_vec();
    rng.shuffle(&mut names);
    names.truncate(rng.usize(1..=names.len()));
    names
}

fn deployment(rng: &mut Rng) -> Value {
    let container = |rng: &mut Rng, name| {
        let env: Vec<_> = some(rng, &["A", "B", "C", "D"])
            .iter()
            .map(|name| json!({"name": name, "value": rng.u8(..3).to_string()}))
            .collect();
        let mut container =
            json!({"name": name, "image": format!("app:{}", rng.u8(..2)), "env": env});
        if rng.bool() {
            container["args"] = some(rng, &["-a", "-b", "-c"]).into();
            container["resources"] =
                json!({"limits": {"cpu": (["0.5", "1000m", "2"][rng.usize(..3)])}});
        }
        container
    };
    let containers: Vec<_> = some(rng, &["web", "proxy", "agent"])
        .into_iter()
        .map(|name| container(rng, name))
        .collect();
    let volume = |name| {
        if rng.bool() {
            json!({"name": name, "emptyDir": {"medium": "Memory"}})
        } else {
            json!({"name": name, "secret": {"secretName": "s"}})
        }
    };
    let volumes: Vec<_> = ["data", "conf"].map(volume).into();
    let labels: Value =
        some(rng, &["a", "b", "c"]).into_iter().map(|key| (key, rng.u8(..2).to_string())).collect();
    json!({
        "metadata": {"name": "web", "labels": labels, "finalizers": some(rng, &["x/1", "x/2", "x/3"])},
        "spec": {"replicas": rng.u8(..3), "template": {"spec": {"containers": containers, "volumes": volumes}}},
    })
}

fn for_triples(check: impl Fn(Value, Value, Value)) {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        println!("seed {seed}");
        check(deployment(rng), deployment(rng), deployment(rng));
    }
}

fn patch(old: &Value, new: &Value, live: &Value) -> Value {
    strategic::create(
        old.as_object().unwrap(),
        new.as_object().unwrap(),
        live.as_object().unwrap(),
        shape(),
    )
    .unwrap()
    .into()
}

fn patched(old: &Value, new: &Value, live: &Value) -> Value {
    let mut result = live.as_object().unwrap().clone();
    strategic::apply(&mut result, patch(old, new, live).as_object().unwrap().clone(), shape())
        .unwrap();
    result.into()
}

#[test]
fn a_strategic_patch_takes_an_untouched_object_to_the_new_manifest() {
    for_triples(|old, new, _| {
        assert_eq!(patched(&old, &new, &old), new);
        assert_eq!(patch(&new, &new, &new), json!({}));
    });
}

#[test]
fn a_strategic_patch_delivers_the_manifest_and_then_changes_nothing_more() {
    for_triples(|old, new, live| {
        let once = patched(&old, &new, &live);
        let lost: Vec<_> =
            changes(&once, &new).into_iter().filter(|change| change.after.is_some()).collect();
        assert!(
            lost.iter().all(|change| change.path.is_under(&["metadata", "finalizers"])),
            "{lost:?}"
        );
        assert_eq!(patched(&new, &new, &once), once);
    });
}

#[test]
fn a_merge_patch_takes_the_old_manifest_to_the_new() {
    for_triples(|mut old, new, _| {
        let patch = json_merge::create(&old, &new);
        json_merge::apply(&mut old, patch);
        assert_eq!(old, new);
    });
}

#[test]
fn a_sole_applier_gets_exactly_its_manifest() {
    for_triples(|old, new, _| {
        let ownership =
            Ownership { applier: FieldSet::of_value(&old, shape()), others: Vec::new() };
        let applied = apply(&old, &new, &ownership, shape());
        assert_eq!((applied.object, applied.conflicts), (new, Vec::new()));
    });
}

#[test]
fn an_apply_conflicts_exactly_where_it_changes_what_another_owns() {
    for_triples(|_, new, live| {
        let theirs = FieldSet::of_value(&live, shape());
        let applied = apply(
            &live,
            &new,
            &Ownership { applier: FieldSet::default(), others: vec![("other", &theirs)] },
            shape(),
        );
        let changed = changes(&live, &applied.object);
        for conflict in &applied.conflicts {
            assert_ne!(conflict.path.get(&live), conflict.path.get(&applied.object));
        }
        for change in changed.iter().filter(|change| change.before.is_some() && !change.reordered) {
            assert!(
                applied.conflicts.iter().any(|conflict| change.path.starts_with(&conflict.path)),
                "{change:?}"
            );
        }
    });
}

#[test]
fn normalising_twice_is_normalising_once() {
    for_triples(|mut object, _, _| {
        normalize(&mut object, shape());
        let once = object.clone();
        normalize(&mut object, shape());
        assert_eq!(object, once);
    });
}
