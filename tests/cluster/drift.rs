//! The `drift` command: many releases, other managers, ignore rules, the way back, and the least
//! rights.

use std::fs;

use helm_rdiff::object::json;

use crate::fixtures::{deployment, object};
use crate::support::{Cluster, Helm, Home, Outcome, ROOT, Record, Sandbox, items};

fn workload() -> String {
    let env = "env: [{name: A, value: '1'}, {name: B, value: '2'}], ports: [{containerPort: 80}]";
    let objects = [
        deployment("web", "app:1", env),
        object("Service", "web", "spec: {ports: [{port: 80}]}"),
        object("ConfigMap", "web", r#"data: {text: "it's $(here)"}"#),
        object("Secret", "web", "stringData: {password: first}"),
    ];
    objects.concat()
}

/// With no Helm to be found, since the command must not need one.
fn drift(sandbox: &Sandbox, flags: &str) -> Outcome {
    sandbox.binary(Helm::V3).env("HELM_BIN", "/nonexistent").line("drift").line(flags).run()
}

#[test]
fn running_the_printed_patches_leaves_no_drift_and_no_conflict() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        let manifest =
            workload() + &object("Widget", "web", "spec: {max: 10, steps: [{run: a}, {run: b}]}");
        sandbox.install(helm, &manifest);
        for edit in [
            "set env deployment/web A- B=9 DEBUG=1",
            "scale deployment/web --replicas 5",
            r#"patch deployment web -p '{"spec":{"revisionHistoryLimit":1}}'"#,
            r#"patch deployment web -p '{"spec":{"template":{"spec":{"containers":[{"name":"app","livenessProbe":{"httpGet":{"port":80}}}]}}}}'"#,
            "set serviceaccount deployment/web other",
            r#"patch service web -p '{"spec":{"type":"NodePort"}}'"#,
            "label service web by=hand",
            r#"patch service web -p '{"spec":{"ports":[{"port":80,"targetPort":81}]}}'"#,
            "delete configmap web",
            r#"patch secret web -p '{"stringData":{"password":"second"}}'"#,
            r#"patch widget web --type merge -p '{"spec":{"max":30,"steps":[{"run":"b"}]}}'"#,
        ] {
            sandbox.kubectl().line(edit).ok();
        }
        let restore = |flags: &str| {
            let audit = sandbox.audit();
            let script = drift(&sandbox, &format!("web --output patch {flags}"));
            assert_eq!((script.code, audit.writes().len()), (3, 0));
            sandbox.program("sh").arg(sandbox.write("restore.sh", script.stdout)).ok();
            drift(&sandbox, "web -o plan")
        };
        assert_eq!(restore("").drifted(), ["Secret data.password"]);
        assert_eq!(restore("--show-secrets").code, 0);
        assert_eq!(sandbox.preview(helm, &manifest, "--detailed-exitcode").code, 0);
        let changed = manifest
            .replace("max: 10", "max: 11")
            .replace("replicas: 2", "replicas: 3")
            .replace("here", "there");
        sandbox.helm(helm).args(["upgrade", "web", &sandbox.chart(&changed)]).ok();
    }
}

#[test]
fn ignored_drift_and_changes_are_counted_and_leave_the_exit_code_alone() {
    let sandbox = Sandbox::new();
    sandbox.install(Helm::V3, &workload());
    sandbox.kubectl().line("scale deployment/web --replicas 5").ok();
    sandbox.kubectl().line("label service web by=hand").ok();
    assert_eq!(
        drift(&sandbox, "-o plan --ignore manager=kubectl-label").drifted(),
        ["Deployment spec.replicas"]
    );

    sandbox
        .write(".rdiff.yaml", "ignore:\n- {kind: Deployment, name: 'w*', path: spec.replicas}\n");
    let all = drift(&sandbox, "-o plan --ignore metadata.labels");
    assert_eq!((all.code, &all.release()["ignored"]), (0, &json!(2)));
    let new = workload().replace("app:1", "app:2");
    assert_eq!(sandbox.preview(Helm::V3, &new, "--detailed-exitcode --ignore **.image").code, 0);
    let shown = sandbox.preview(Helm::V3, &new, "--detailed-exitcode");
    assert!(shown.code == 2 && !shown.stdout.contains("replicas: 5\n+"), "{shown:?}");

    sandbox.write(".rdiff.yaml", "ignore:\n- kind: Deployment\n  path: 'spec['\n");
    let refused = drift(&sandbox, "");
    assert!(refused.code == 1 && refused.stderr.contains(".rdiff.yaml: line 3"), "{refused:?}");
}

#[test]
fn a_whole_cluster_is_checked_by_lists_and_past_a_broken_release() {
    let sandbox = Sandbox::with(Cluster::start(&[]), Home::new());
    let chart = sandbox
        .chart(&[object("ConfigMap", "a", "data: {a: b}"), object("ConfigMap", "b", "")].concat());
    for number in 0..7 {
        let team = if number < 2 { "shop" } else { "other" };
        sandbox
            .helm(Helm::V4)
            .args(["install", "web", &chart])
            .line(&format!("-n n{number} --create-namespace --labels team={team}"))
            .ok();
    }
    sandbox.kubectl().line("delete configmap b -n n1").ok();
    sandbox.kubectl().line(r#"patch configmap a -n n3 -p '{"data":{"a":"c"}}'"#).ok();

    let audit = sandbox.audit();
    let all = drift(&sandbox, "-A -o plan");
    assert_eq!(
        (all.code, all.drifted()),
        (3, vec!["ConfigMap ".to_owned(), "ConfigMap data.a".to_owned()])
    );
    let reads: Vec<_> = audit
        .requests()
        .into_iter()
        .filter(|request| request.object.resource == "configmaps")
        .map(|request| request.verb)
        .collect();
    assert_eq!(reads, ["list", "get"], "one list, and one look for the object that it lacked");
    assert_eq!(items(&drift(&sandbox, "-A -l team=shop -o plan").json()["releases"]).len(), 2);

    sandbox.api().merge(
        "/api/v1/namespaces/n0/secrets/sh.helm.release.v1.web.v1",
        &json!({"data": {"release": "YnJva2Vu"}}),
    );
    let broken = drift(&sandbox, "-A -o plan");
    assert!(broken.release()["error"].as_str().unwrap().contains("n0/sh.helm.release.v1.web.v1"));
    assert_eq!((broken.code, broken.drifted().len()), (1, 2));
}

#[test]
fn releases_of_flux_and_terraform_show_only_real_drift() {
    for manager in ["helm-controller", "terraform-provider-helm_v3.0.2_x5", "an-operator"] {
        let sandbox = Sandbox::new();
        sandbox.install(Helm::V3, &workload());
        // As such a program leaves it: its own manager, an image that admission rewrote, and the
        // record in another namespace.
        sandbox
            .kubectl()
            .line("set image deployment/web app=mirror/app:1 --field-manager helm")
            .ok();
        let path = format!("/apis/apps/v1/namespaces/{}/deployments/web", sandbox.namespace);
        let mut entries = sandbox.api().get(&path).unwrap()["metadata"]["managedFields"].clone();
        entries[0]["manager"] = manager.into();
        sandbox.api().merge(&path, &json!({"metadata": {"managedFields": entries}}));
        let storage = format!("{}-storage", sandbox.namespace);
        sandbox.cluster.create_namespace(&storage);
        let record_path =
            format!("/api/v1/namespaces/{}/secrets/sh.helm.release.v1.web.v1", sandbox.namespace);
        let mut record = sandbox.api().get(&record_path).unwrap();
        record["metadata"] =
            json!({"name": record["metadata"]["name"], "labels": record["metadata"]["labels"]});
        sandbox.api().create(&format!("/api/v1/namespaces/{storage}/secrets"), &record);
        sandbox.api().delete(&record_path);
        assert!(Record::newest(sandbox.api(), &sandbox.namespace).is_none());

        assert_eq!(drift(&sandbox, &format!("-n {storage}")).code, 0);
        sandbox.kubectl().line("scale deployment/web --replicas 5").ok();
        assert_eq!(
            drift(&sandbox, &format!("web --storage-namespace {storage} -o plan")).drifted(),
            ["Deployment spec.replicas"]
        );
        let templated = workload()
            + &object(
                "ConfigMap",
                "where",
                "data: {is: '{{ .Release.Namespace }}/{{ .Release.Revision }}'}",
            );
        let plan =
            sandbox.preview(Helm::V3, &templated, &format!("-n {storage} -o plan")).release();
        assert_eq!(plan["objects"][0]["after"]["data"]["is"], format!("{}/2", sandbox.namespace));
    }
}

#[test]
fn the_defaults_that_an_edit_brings_are_not_drift() {
    let sandbox = Sandbox::new();
    sandbox.install(Helm::V4, &workload());
    sandbox.kubectl().line("set serviceaccount deployment/web other").ok();
    sandbox
        .kubectl()
        .line(r#"patch service web -p '{"spec":{"type":"NodePort","sessionAffinity":"ClientIP"}}'"#)
        .ok();
    let expected = [
        "Deployment spec.template.spec.serviceAccountName",
        "Service spec.sessionAffinity",
        "Service spec.type",
    ];
    assert_eq!(drift(&sandbox, "web -o plan").drifted(), expected);
}

#[test]
fn what_another_release_overwrote_is_drift() {
    let sandbox = Sandbox::new();
    sandbox.install(Helm::V3, &object("ConfigMap", "shared", "data: {a: ours}"));
    let theirs = sandbox.chart(&object("ConfigMap", "shared", "data: {a: theirs}"));
    sandbox.helm(Helm::V3).args(["install", "other", &theirs, "--take-ownership"]).ok();
    assert_eq!(drift(&sandbox, "web -o plan").drifted(), ["ConfigMap data.a"]);
}

#[test]
fn the_documented_role_is_enough_and_costs_one_refused_request() {
    let page = fs::read_to_string(format!("{ROOT}/docs/ci.md")).unwrap();
    let role = page.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    let sandbox = Sandbox::new();
    let user = sandbox.stranger();
    sandbox.create(role);
    sandbox
        .kubectl()
        .line(&format!(
            "create rolebinding rdiff --role rdiff --serviceaccount default:{}",
            sandbox.namespace
        ))
        .ok();
    sandbox.install(Helm::V4, &workload());
    sandbox.kubectl().line("scale deployment/web --replicas 5").ok();

    let (audit, new) = (
        sandbox.audit(),
        sandbox.chart(&workload().replace("app:1", "app:2").replace("here", "there")),
    );
    let upgrade =
        sandbox.rdiff(Helm::V4).args(["upgrade", "web", &new, "-o", "plan"]).user(&user).run();
    assert_eq!(
        (upgrade.code, &upgrade.release()["blockers"][0]["reason"]),
        (3, &json!("conflict"))
    );
    assert!(upgrade.release()["unchecked"].as_str().unwrap().contains("admission"));
    assert_eq!(audit.requests().iter().filter(|request| request.uri.contains("dryRun")).count(), 1);
    assert_eq!(
        sandbox.rdiff(Helm::V4).line("drift -o plan").user(&user).run().drifted(),
        ["Deployment spec.replicas"]
    );
    assert_eq!(
        sandbox
            .rdiff(Helm::V4)
            .args(["upgrade", "web", &new, "--evidence", "server"])
            .user(&user)
            .run()
            .code,
        1
    );
}
