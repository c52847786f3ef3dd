//! Stories of field ownership: managers apply and update in turn, and then Helm applies.
//!
//! The owners are kept here as the server keeps them. The scenarios hold the same code against a
//! real one.

use std::collections::BTreeMap;

use helm_rdiff::engine::merge::apply::{Ownership, ambiguous_items, apply};
use helm_rdiff::model::field_set::FieldSet;
use helm_rdiff::model::schema::{Schema, Shape};
use helm_rdiff::object::{FieldPath, ObjectRef, Value, json};

fn shape() -> Shape<'static> {
    let pod = ObjectRef { api_version: "v1".into(), kind: "Pod".into(), ..ObjectRef::default() };
    Schema::builtin().shape_of(&pod).unwrap()
}

fn yaml(text: &str) -> Value {
    helm_rdiff::yaml::load_first(text).unwrap()
}

fn fields(text: &str) -> FieldSet {
    FieldSet::of_value(&yaml(text), shape())
}

/// A Pod, and who owns what in it.
#[derive(Default)]
struct Story {
    object: Value,
    owners: BTreeMap<&'static str, FieldSet>,
}

impl Story {
    /// Applies with force, and gives the conflicts that an apply without it would have met.
    fn force(&mut self, manager: &'static str, config: &str) -> Vec<String> {
        let applier = self.owners.remove(manager).unwrap_or_default();
        let others = self.owners.iter().map(|(name, fields)| (*name, fields)).collect();
        let applied = apply(&self.object, &yaml(config), &Ownership { applier, others }, shape());
        let mut conflicts = Vec::new();
        for conflict in applied.conflicts {
            let mut lost = self.owners.get_mut(conflict.manager.as_str()).unwrap();
            let (last, parents) = conflict.path.0.split_last().unwrap();
            for step in parents {
                lost = lost.children.get_mut(step).unwrap();
            }
            lost.children.remove(last);
            conflicts.push(format!("{} {}", conflict.manager, conflict.path));
        }
        self.object = applied.object;
        self.owners.insert(manager, fields(config));
        conflicts
    }

    #[track_caller]
    fn applies(&mut self, manager: &'static str, config: &str) -> &mut Self {
        assert_eq!(self.force(manager, config), [""; 0]);
        self
    }

    /// Writes these fields as `kubectl edit` would: with no conflict, and keeping what it owned.
    fn updates(&mut self, manager: &'static str, change: &str) -> &mut Self {
        let owned = self.owners.remove(manager).unwrap_or_default();
        self.force(manager, change);
        self.owners.insert(manager, owned.union(&fields(change)));
        self
    }

    /// Adds fields that nobody owns, as the server's defaults are.
    fn gains_defaults(&mut self, defaults: &str) -> &mut Self {
        self.applies("server", defaults).owners.remove("server");
        self
    }

    #[track_caller]
    fn ends_as(&self, expected: &str) {
        assert_eq!(self.object, yaml(expected));
    }
}

fn helm_applies(config: &str) -> Story {
    let mut story = Story::default();
    story.applies("helm", config);
    story
}

#[test]
fn a_dropped_field_goes_and_anothers_stays() {
    helm_applies("metadata: {labels: {app: web, tier: front}}")
        .updates("kubectl", "metadata: {labels: {team: shop}}")
        .applies("helm", "metadata: {labels: {app: web}}")
        .ends_as("metadata: {labels: {app: web, team: shop}}");
}

#[test]
fn a_hand_edit_conflicts_until_it_is_forced() {
    let config = "spec: {hostname: web, priority: 1}";
    let mut story = helm_applies(config);
    story.updates("kubectl", "spec: {priority: 9}");
    assert_eq!(story.force("helm", config), ["kubectl spec.priority"]);
    story
        .applies("helm", "spec: {hostname: web, priority: 2}")
        .ends_as("spec: {hostname: web, priority: 2}");
}

#[test]
fn a_field_taken_by_an_edit_outlives_the_chart() {
    helm_applies("spec: {hostname: web, priority: 1}")
        .updates("kubectl", "spec: {priority: 9}")
        .applies("helm", "spec: {hostname: web}")
        .ends_as("spec: {hostname: web, priority: 9}");
}

#[test]
fn adopting_an_edit_shares_the_field_and_the_next_change_conflicts() {
    let mut story = helm_applies("spec: {priority: 1}");
    story.updates("kubectl", "spec: {priority: 9}").applies("helm", "spec: {priority: 9}");
    assert_eq!(story.force("helm", "spec: {priority: 10}"), ["kubectl spec.priority"]);
}

#[test]
fn a_shared_field_goes_with_its_last_owner() {
    let mut story = helm_applies("spec: {hostname: web, priority: 1}");
    story.applies("operator", "spec: {priority: 1}").applies("helm", "spec: {hostname: web}");
    story.ends_as("spec: {hostname: web, priority: 1}");
    story.applies("operator", "{}").ends_as("spec: {hostname: web}");
}

#[test]
fn each_owner_of_a_field_is_a_conflict() {
    let mut story = helm_applies("spec: {priority: 1}");
    story.applies("first", "spec: {priority: 1}").applies("second", "spec: {priority: 1}");
    assert_eq!(
        story.force("helm", "spec: {priority: 2}"),
        ["first spec.priority", "second spec.priority"]
    );
}

#[test]
fn an_injected_item_keeps_its_place_while_the_chart_reorders_its_own() {
    helm_applies("spec: {containers: [{name: a}, {name: b}]}")
        .updates("injector", "spec: {containers: [{name: proxy}]}")
        .applies("helm", "spec: {containers: [{name: b}, {name: a}]}")
        .ends_as("spec: {containers: [{name: b}, {name: proxy}, {name: a}]}");
}

#[test]
fn a_dropped_item_takes_its_defaults_along_and_a_kept_one_keeps_them() {
    helm_applies("spec: {containers: [{name: a, image: one}, {name: b}]}")
        .gains_defaults("spec: {containers: [{name: a, tty: true}, {name: b, tty: true}]}")
        .applies("helm", "spec: {containers: [{name: a}]}")
        .ends_as("spec: {containers: [{name: a, tty: true}]}");
}

#[test]
fn a_dropped_item_stays_with_only_what_another_applier_owns_in_it() {
    helm_applies("spec: {containers: [{name: a}, {name: b, image: one}]}")
        .applies("operator", "spec: {containers: [{name: b, workingDir: /srv}]}")
        .applies("helm", "spec: {containers: [{name: a}]}")
        .ends_as("spec: {containers: [{name: a}, {name: b, workingDir: /srv}]}");
}

#[test]
fn atomic_lists_and_maps_conflict_and_are_replaced_whole() {
    let config = "spec: {nodeSelector: {zone: a}, tolerations: [{key: own}]}";
    let mut story = helm_applies(config);
    story.updates(
        "kubectl",
        "spec: {nodeSelector: {zone: a, disk: ssd}, tolerations: [{key: own}, {key: added}]}",
    );
    assert_eq!(
        story.force("helm", config),
        ["kubectl spec.nodeSelector", "kubectl spec.tolerations"]
    );
    story.ends_as(config);
}

#[test]
fn the_members_of_a_set_are_owned_singly() {
    helm_applies("metadata: {finalizers: [chart.test/old]}")
        .updates("controller", "metadata: {finalizers: [controller.test/hold]}")
        .applies("helm", "metadata: {finalizers: [chart.test/new]}")
        .ends_as("metadata: {finalizers: [controller.test/hold, chart.test/new]}");
}

#[test]
fn a_key_that_an_item_lacks_takes_its_default() {
    let ports = |port: &str| {
        format!("spec: {{containers: [{{name: a, ports: [{{containerPort: 53, {port}}}]}}]}}")
    };
    let mut story = helm_applies(&ports("protocol: TCP, name: dns"));
    story.updates("kubectl", &ports("protocol: TCP, name: edited"));
    let path = "spec.containers[name=a].ports[containerPort=53,protocol=TCP].name";
    assert_eq!(story.force("helm", &ports("name: dns")), [format!("kubectl {path}")]);
}

#[test]
fn a_null_conflicts_with_a_scalar_and_leaves_a_map_alone() {
    let mut story = helm_applies("spec: {hostname: web}");
    story.updates("kubectl", "{metadata: {labels: {team: shop}}, spec: {priority: 9}}");
    let conflicts =
        story.force("helm", "{metadata: {labels: null}, spec: {hostname: web, priority: null}}");
    assert_eq!(conflicts, ["kubectl spec.priority"]);
    assert_eq!(story.object["metadata"]["labels"], json!({"team": "shop"}));
}

#[test]
fn items_with_one_key_are_ambiguous() {
    let config = yaml("spec: {containers: [{name: a, env: [{name: X}, {name: X}]}]}");
    let mut found = Vec::new();
    ambiguous_items(&config, shape(), &FieldPath::default(), &mut found);
    let found: Vec<_> = found.iter().map(ToString::to_string).collect();
    assert_eq!(found, ["spec.containers[name=a].env[name=X]"]);
}

#[test]
fn managed_fields_read_as_the_set_that_their_manifest_claims() {
    let recorded = json!({
        "f:metadata": {"f:finalizers": {"v:\"chart.test/hold\"": {}}, "f:labels": {"f:app": {}}},
        "f:spec": {"f:containers": {"k:{\"name\":\"a\"}": {".": {}, "f:args": {}, "f:name": {}}}},
    });
    let manifest = "{metadata: {finalizers: [chart.test/hold], labels: {app: web}}, \
        spec: {containers: [{name: a, args: [x]}]}}";
    assert_eq!(FieldSet::parse(&recorded), fields(manifest));
}
