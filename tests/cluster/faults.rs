//! A failing server gives the right answer or a clear error, and never a wrong answer or a hang.

use std::io::Write;
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::prelude::{BASE64_STANDARD as BASE64, Engine};
use serde_json::json;

use crate::support::{
    Asked, Cluster, Fault, Helm, Home, Record, Sandbox, Settings, in_parallel, is_from_helm, wait_until,
};

const TIMEOUT: &str = "HELM_RDIFF_TIMEOUT_SECONDS";

fn reads_settings(request: &Asked) -> bool {
    request.method() == "GET" && request.uri().path().ends_with("/configmaps/settings")
}

fn tries_settings(request: &Asked) -> bool {
    request.method() == "PATCH" && request.uri().path().ends_with("/configmaps/settings")
}

#[test]
fn a_stalled_or_trickling_server_is_reported() {
    let web = Settings::installed();
    let cases = [("drift -A", Fault::Stall), ("drift web", Fault::Trickle), ("uninstall web", Fault::Trickle)];
    in_parallel(3, &cases, |(command, fault)| {
        let fault = fault.clone();
        let proxy = web.sandbox.faulty(move |_| Some(fault.clone()));
        let run = web.sandbox.binary(Helm::V3).line(command).user(&proxy.user).env(TIMEOUT, "3");
        run.run().fails_with(&["stalled for 3 s", "https://127.0.0.1:", TIMEOUT]);
    });
}

#[test]
fn one_stalled_read_ends_the_run() {
    let web = Settings::installed();
    let proxy = web.sandbox.faulty(|request| reads_settings(request).then_some(Fault::Stall));
    web.drift().user(&proxy.user).env(TIMEOUT, "8").run().fails_with(&["stalled"]);
    assert_eq!(proxy.faults(), 1);
}

#[test]
fn a_stall_of_helms_own_requests_is_reported() {
    let web = Settings::installed();
    let proxy = web.sandbox.faulty(|request| is_from_helm(request).then_some(Fault::Stall));
    // Helm connects by itself only with a post-renderer or a getter.
    web.upgrade().user(&proxy.user).run().changes_mode_from("old");
    let run = web.upgrade().line("--post-renderer cat").user(&proxy.user).env(TIMEOUT, "10");
    run.run().fails_with(&["helm upgrade did not finish in 10 s"]);
}

#[test]
fn a_failed_discovery_is_no_missing_api() {
    let web = Settings::installed();
    for (fault, code) in [(Fault::Status(503), "503"), (Fault::Answer(404, "gone".into()), "404")] {
        let proxy = web
            .sandbox
            .faulty(move |request| ["/api", "/api/v1"].contains(&request.uri().path()).then(|| fault.clone()));
        web.drift().user(&proxy.user).run().fails_with(&[code, "the API v1"]);
        web.upgrade().user(&proxy.user).run().fails_with(&[]);
    }
}

#[test]
fn a_passing_fault_is_ridden_out() {
    let web = Settings::installed();
    let (reads, tries) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let proxy = web.sandbox.faulty(move |request| {
        let next = |count: &AtomicUsize, faults: &[Fault]| faults.get(count.fetch_add(1, Ordering::SeqCst)).cloned();
        if reads_settings(request) {
            next(&reads, &[Fault::Drop, Fault::Cut, Fault::Status(500), Fault::Status(503), Fault::Status(429)])
        } else if tries_settings(request) {
            next(&tries, &[Fault::Status(429), Fault::Drop, Fault::Status(503)])
        } else {
            None
        }
    });
    web.upgrade().user(&proxy.user).run().changes_mode_from("old");
    assert_eq!(proxy.faults(), 8);
}

#[test]
fn a_lasting_fault_is_an_error_after_a_few_attempts() {
    let web = Settings::installed();
    type Pick = fn(&Asked) -> bool;
    let cases: [(Pick, _, &[&str]); _] = [
        (reads_settings, Fault::Status(429), &["429", "ConfigMap", "/settings"]),
        (reads_settings, Fault::Status(500), &["500", "/settings"]),
        (reads_settings, Fault::Status(503), &["503", "/settings"]),
        (reads_settings, Fault::Drop, &["cannot reach the cluster"]),
        (reads_settings, Fault::Cut, &["cannot reach the cluster"]),
        (reads_settings, Fault::Answer(404, "<h1>no such backend</h1>".into()), &["404", "/settings"]),
        (reads_settings, Fault::Answer(200, "<h1>Log in</h1>".into()), &["not the JSON", "/settings"]),
        (tries_settings, Fault::Status(503), &["503", "dry run", "/settings"]),
        (|request| request.uri().path().ends_with("/secrets"), Fault::Answer(200, "{}".into()), &["release records"]),
    ];
    in_parallel(6, &cases, |(is_hit, fault, words)| {
        let (is_hit, fault) = (*is_hit, fault.clone());
        let proxy = web.sandbox.faulty(move |request| is_hit(request).then(|| fault.clone()));
        web.upgrade().user(&proxy.user).run().fails_with(words);
        assert!((1..=8).contains(&proxy.faults()), "{} attempts", proxy.faults());
    });
}

#[test]
fn an_expired_list_starts_again_once() {
    let web = Settings::installed();
    for expiries in [1, usize::MAX] {
        let expired = AtomicUsize::new(0);
        let proxy = web.sandbox.faulty(move |request| {
            let query = request.uri().query().filter(|_| request.uri().path().ends_with("/secrets"))?;
            if query.contains("continue=") {
                expired.fetch_add(1, Ordering::SeqCst);
                return Some(Fault::Status(410));
            }
            let labels = json!({"name": "stale", "version": "1"});
            let page = json!({"metadata": {"continue": "next"}, "items": [{"metadata": {"labels": labels}}]});
            (expired.load(Ordering::SeqCst) < expiries).then(|| Fault::Answer(200, page.to_string()))
        });
        let outcome = web.sandbox.binary(Helm::V3).line("drift --output plan").user(&proxy.user).run();
        if expiries == 1 {
            let releases = &outcome.json()["releases"];
            assert!(outcome.code == 0 && releases[0]["name"] == "web" && releases[1].is_null(), "{outcome:?}");
        } else {
            outcome.fails_with(&["410", "release records"]);
        }
    }
}

#[test]
fn an_object_that_changes_during_the_run_is_read_again() {
    let web = Settings::installed();
    let (cluster, url, once) = (web.sandbox.cluster.clone(), web.url("configmaps/settings"), Once::new());
    let proxy = web.sandbox.faulty(move |request| {
        if tries_settings(request) {
            once.call_once(|| drop(cluster.api.merge(&url, &json!({"data": {"mode": "edited", "extra": "x"}}))));
        }
        None
    });
    web.upgrade().user(&proxy.user).run().changes_mode_from("edited");
}

#[test]
fn a_release_that_changes_during_the_run_is_an_error() {
    let web = Settings::installed();
    let (cluster, namespace, once) = (web.sandbox.cluster.clone(), web.sandbox.namespace.clone(), Once::new());
    let proxy = web.sandbox.faulty(move |request| {
        if reads_settings(request) {
            once.call_once(|| Record::newest(&cluster.api, &namespace).unwrap().repeat(&cluster.api, 2));
        }
        None
    });
    web.upgrade().user(&proxy.user).run().fails_with(&["the release web changed"]);
}

#[test]
fn a_corrupt_or_huge_record_is_named() {
    let web = Settings::installed();
    let release = Record::newest(web.sandbox.api(), &web.sandbox.namespace).unwrap().release.to_string();
    let store = |text: String| {
        web.sandbox
            .api()
            .merge(&web.url("secrets/sh.helm.release.v1.web.v1"), &json!({"stringData": {"release": text}}))
    };
    let packed = |bytes: &[u8]| {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(bytes).unwrap();
        BASE64.encode(gzip.finish().unwrap())
    };
    let dense = format!(r#"{{"config": [{}0], {}"#, r#"{"":0},"#.repeat(400_000), &release[1..]);
    for (stored, cause) in [
        ("*".into(), "not base64"),
        (packed(release.as_bytes())[..80].into(), "gzip"),
        (packed(b"{}"), "not the JSON"),
        (packed(dense.as_bytes()), "past the limits"),
        (packed(&vec![0; 65 << 20]), "more than 64 MiB"),
    ] {
        store(stored);
        web.upgrade().run().fails_with(&["sh.helm.release.v1.web.v1", cause]);
    }

    let mut wrapped = packed(release.as_bytes()) + "\n";
    wrapped.insert(76, '\n');
    store(wrapped);
    web.helm().line("status web").ok();
    web.upgrade().run().changes_mode_from("old");
}

#[test]
fn rights_in_one_namespace_suffice_and_a_missing_one_is_named() {
    let web = Settings::installed();
    let (user, namespace) = (web.sandbox.stranger(), &web.sandbox.namespace);
    let grant = |resource: &str| {
        let rbac = format!("/apis/rbac.authorization.k8s.io/v1/namespaces/{namespace}");
        let metadata = json!({"name": resource});
        let rules = json!([{"apiGroups": [""], "resources": [resource], "verbs": ["get", "list"]}]);
        web.sandbox.api().create(&format!("{rbac}/roles"), &json!({"metadata": metadata, "rules": rules}));
        let subjects = json!([{"kind": "ServiceAccount", "namespace": "default", "name": namespace}]);
        let binding =
            json!({"metadata": metadata, "roleRef": {"kind": "Role", "name": resource}, "subjects": subjects});
        web.sandbox.api().create(&format!("{rbac}/rolebindings"), &binding);
        wait_until("the role holds", || web.sandbox.kubectl().args(["get", resource]).user(&user).run().code == 0);
    };
    web.upgrade().user(&user).run().fails_with(&["cannot read the release records", "Ask for that right"]);
    grant("secrets");
    for run in [web.upgrade(), web.drift()] {
        run.user(&user).run().fails_with(&[&format!("cannot read ConfigMap {namespace}/settings")]);
    }
    grant("configmaps");
    web.upgrade().user(&user).run().changes_mode_from("old");
    web.drift().user(&user).ok();
    web.drift().arg("-A").user(&user).run().fails_with(&["all namespaces"]);
}

#[test]
fn a_broken_aggregated_api_matters_only_to_a_release_that_uses_it() {
    let web = Settings::installed_in(Sandbox::with(Cluster::start(&[]), Home::new()));
    let service = json!({"namespace": "default", "name": "absent"});
    let spec = json!({"group": "broken.test", "version": "v1", "service": service, "groupPriorityMinimum": 1, "versionPriority": 1});
    let api = web.sandbox.api();
    api.create(
        "/apis/apiregistration.k8s.io/v1/apiservices",
        &json!({"metadata": {"name": "v1.broken.test"}, "spec": spec}),
    );
    wait_until("it is broken", || {
        web.sandbox.kubectl().line("get --raw /apis/broken.test/v1").run().stderr.contains("Unavailable")
    });
    for helm in Helm::BOTH {
        web.upgrade_with(web.sandbox.binary(helm)).run().changes_mode_from("old");
    }
    web.drift().arg("-A").ok();
    let uses_it = "{apiVersion: broken.test/v1, kind: Thing, metadata: {name: a}}";
    web.sandbox.binary(Helm::V3).line("manifest web").stdin(uses_it).run().fails_with(&["503", "broken.test/v1"]);
}
