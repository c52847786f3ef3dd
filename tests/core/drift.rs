//! Tables of which differences between a chart and a live object are drift, and whose.

use std::sync::Arc;

use helm_rdiff::engine::drift::{Deployed, detect, stored_form};
use helm_rdiff::model::live::{Live, ServedKind, Snapshot, builtin_shape};
use helm_rdiff::model::manifest::Manifest;
use helm_rdiff::model::ownership::Owner;
use helm_rdiff::model::resource::Resource;
use helm_rdiff::object::{Value, json};

fn owner(name: &str) -> Owner {
    Owner { name: name.into(), namespace: "shop".into() }
}

fn resource(kind: &str, fields: &str) -> Resource {
    let api_version = match kind {
        "Deployment" => "apps/v1",
        "ClusterRole" => "rbac.authorization.k8s.io/v1",
        "Widget" => "example.test/v1",
        _ => "v1",
    };
    let mut body = helm_rdiff::yaml::load_first(fields).unwrap();
    (body["apiVersion"], body["kind"]) = (json!(api_version), json!(kind));
    body["metadata"]["name"] = json!("a");
    Manifest::of_text(&body.to_string(), &Manifest::default()).unwrap().resources.remove(0)
}

/// An entry of `managedFields`, from `MANAGER[/SUBRESOURCE] FIELD...`. The fields make one path,
/// in which `name=x` is a list's item. A later entry has a later time.
fn managed_fields(nth: usize, claim: &str) -> Value {
    let (writer, path) = claim.split_once(' ').unwrap();
    let (manager, subresource) = writer.split_once('/').unwrap_or((writer, ""));
    let mut fields = json!({});
    for step in path.rsplit(' ') {
        let key = match step.split_once('=') {
            Some((key, value)) => format!("k:{}", json!({key: value})),
            None => format!("f:{step}"),
        };
        fields = json!({key: fields});
    }
    let time = format!("2030-01-01T00:00:{nth:02}Z");
    json!({"manager": manager, "subresource": subresource, "time": time, "fieldsV1": fields})
}

/// The object as the server would hold it, marked for the release `release`.
fn live(resource: &Resource, release: &str, claims: &[&str]) -> Live {
    let mut body = stored_form(owner(release).stamp(resource), builtin_shape(&resource.object));
    body["metadata"]["managedFields"] =
        claims.iter().enumerate().map(|(nth, claim)| managed_fields(nth, claim)).collect();
    Live::new(&resource.object, body)
}

/// The drift of the release `web`, as `PATH[ by MANAGER][ half-applied]` joined by commas.
fn drift(deployed: &[Resource], unfinished: &[Resource], live: Option<Live>) -> String {
    let object = &deployed.iter().chain(unfinished).next().unwrap().object;
    let mut cluster = Snapshot::default();
    let kind = ServedKind { plural: String::new(), namespaced: true, schema: None };
    cluster.kinds.insert((object.api_version.clone(), object.kind.clone()), kind);
    cluster.objects.extend(live.map(|live| (object.clone(), Arc::new(live))));
    let found =
        detect(&Deployed { owner: &owner("web"), resources: deployed, unfinished }, &cluster);
    let mut lines = Vec::new();
    for field in found.values().flat_map(|object| &object.drifted) {
        let mut line =
            if field.drift.path.is_root() { "whole".into() } else { field.drift.path.to_string() };
        if let Some(manager) = &field.drift.manager {
            line += &format!(" by {manager}");
        }
        if field.drift.half_applied {
            line += " half-applied";
        }
        lines.push(line);
    }
    lines.join(", ")
}

/// Each row has the chart's fields, the live ones, who owns what, and the drift.
#[track_caller]
fn check(kind: &str, rows: &[(&str, &str, &[&str], &str)]) {
    for (chart, edited, claims, expected) in rows {
        let found = drift(
            &[resource(kind, chart)],
            &[],
            Some(live(&resource(kind, edited), "web", claims)),
        );
        assert_eq!(found, *expected, "from {chart} to {edited}, with {claims:?}");
    }
}

#[test]
fn a_field_of_the_chart_drifts_unless_helm_still_owns_it() {
    let (chart, edited) = ("data: {k: a}", "data: {k: b}");
    check(
        "ConfigMap",
        &[
            (chart, chart, &["kubectl-edit data k"], ""),
            (chart, edited, &["kubectl-edit data k"], "data.k by kubectl-edit"),
            (chart, edited, &["operator data k"], "data.k by operator"),
            (chart, edited, &[], "data.k"),
            ("data: {k: a, l: a}", chart, &["helm data k"], "data.l"),
            // Admission rewrote what Helm sent.
            (chart, edited, &["helm data k"], ""),
            (chart, edited, &["helm-controller data k"], ""),
            (
                chart,
                edited,
                &["deployer data k", "deployer metadata annotations meta.helm.sh/release-name"],
                "",
            ),
        ],
    );
}

#[test]
fn an_added_field_drifts_only_if_a_person_added_it() {
    let (chart, edited) = ("data: {k: a}", "data: {k: a, l: b}");
    check(
        "ConfigMap",
        &[
            (chart, edited, &["kubectl-patch data l"], "data.l by kubectl-patch"),
            (chart, edited, &["k9s data l"], "data.l by k9s"),
            (chart, edited, &["OpenLens data l"], "data.l by OpenLens"),
            (chart, edited, &["operator data l"], ""),
            (chart, edited, &["helm data l"], ""),
            (chart, edited, &[], ""),
        ],
    );
}

#[test]
fn the_latest_person_is_named_before_any_controller() {
    let (chart, edited) = ("data: {k: a}", "data: {k: b}");
    check(
        "ConfigMap",
        &[
            (chart, edited, &["k9s data k", "kubectl data k"], "data.k by kubectl"),
            (chart, edited, &["k9s data k", "operator data k"], "data.k by k9s"),
        ],
    );
}

#[test]
fn a_controller_may_do_its_own_job_and_a_person_may_not() {
    let (two, five) = ("spec: {replicas: 2}", "spec: {replicas: 5}");
    check(
        "Deployment",
        &[
            (two, five, &["kube-controller-manager spec replicas"], ""),
            (two, five, &["scaler/scale spec replicas"], ""),
            (two, five, &["operator spec replicas"], "spec.replicas by operator"),
            (two, five, &["kubectl/scale spec replicas"], "spec.replicas by kubectl"),
        ],
    );
    check(
        "Widget",
        &[
            ("spec: {caBundle: a}", "spec: {caBundle: b}", &["injector spec caBundle"], ""),
            ("spec: {token: ''}", "spec: {token: b}", &["operator spec token"], ""),
            (
                "spec: {token: ''}",
                "spec: {token: b}",
                &["kubectl spec token"],
                "spec.token by kubectl",
            ),
        ],
    );
    let aggregated = |verb: &str| format!("{{aggregationRule: {{}}, rules: [verbs: [{verb}]]}}");
    check("ClusterRole", &[(&aggregated("get"), &aggregated("list"), &["aggregator rules"], "")]);
}

#[test]
fn what_the_server_respells_or_kubectl_notes_is_no_drift() {
    let cpu = |amount: &str| format!("spec: {{hard: {{cpu: {amount}}}}}");
    check("ResourceQuota", &[(&cpu("0.5"), &cpu("500m"), &["kubectl spec hard cpu"], "")]);
    check("Secret", &[("stringData: {k: a}", "data: {k: YQ==}", &["kubectl data k"], "")]);
    let cause = "kubernetes.io/change-cause";
    let noted = format!("metadata: {{annotations: {{{cause}: x}}}}");
    check("ConfigMap", &[("{}", &noted, &[&format!("kubectl metadata annotations {cause}")], "")]);
}

#[test]
fn a_keyed_list_drifts_by_item_and_an_atomic_one_by_what_differs() {
    let env = |items: &str| format!("spec: {{containers: [{{name: c, env: [{items}]}}]}}");
    let (chart, path) = (env("name: A, name: B"), "spec.containers[name=c].env");
    let added = "kubectl spec containers name=c env name=C";
    check(
        "Pod",
        &[
            (&chart, &env("name: B, name: A"), &[], ""),
            (&chart, &env("name: A"), &[], &format!("{path}[name=B]")),
            (
                &chart,
                &env("name: A, name: B, name: C"),
                &[added],
                &format!("{path}[name=C] by kubectl"),
            ),
        ],
    );
    let sizes = |size: u8| format!("spec: {{parts: [size: 1, size: {size}]}}");
    check(
        "Widget",
        &[(&sizes(2), &sizes(3), &["kubectl spec parts"], "spec.parts[1].size by kubectl")],
    );
}

#[test]
fn once_another_release_has_the_object_helms_writes_are_drift() {
    let taken = live(&resource("ConfigMap", "data: {k: b}"), "other", &["helm data k"]);
    assert_eq!(drift(&[resource("ConfigMap", "data: {k: a}")], &[], Some(taken)), "data.k by helm");
}

#[test]
fn what_a_failed_revision_wrote_is_half_applied() {
    let with = |value: &str| resource("ConfigMap", &format!("data: {{k: {value}}}"));
    for (value, claim, expected) in [
        ("deployed", "helm data k", ""),
        ("failed", "helm data k", "data.k by helm half-applied"),
        ("edited", "kubectl data k", "data.k by kubectl"),
        ("failed", "kubectl data k", "data.k by kubectl"),
    ] {
        let found = drift(
            &[with("deployed")],
            &[with("failed")],
            Some(live(&with(value), "web", &[claim])),
        );
        assert_eq!(found, expected, "{value}, {claim}");
    }
}

#[test]
fn a_whole_object_drifts_if_it_is_gone_or_left_over() {
    let only = [resource("ConfigMap", "{}")];
    assert_eq!(drift(&only, &[], None), "whole");
    assert_eq!(drift(&[], &only, Some(live(&only[0], "web", &[]))), "whole half-applied");
    assert_eq!(drift(&[], &only, Some(live(&only[0], "other", &[]))), "");
    assert_eq!(drift(&[], &only, None), "");
}
