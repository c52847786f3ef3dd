//! A failing server gives the right answer or a clear error, and never a wrong answer or a hang.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD as BASE64, Engine};
use helm_rdiff::io::cluster::{self, Client, Connection, Relay};
use helm_rdiff::object::json;

use crate::support::{
    Asked, Cluster, Fault, Helm, Home, Record, Sandbox, Settings, User, in_parallel, is_from_helm,
    wait_until,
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
    let cases = [
        ("drift -A", Fault::Stall),
        ("drift web", Fault::Trickle),
        ("uninstall web", Fault::Trickle),
    ];
    in_parallel(3, &cases, |(command, fault)| {
        let fault = fault.clone();
        let proxy = web.sandbox.faulty(move |_| Some(fault.clone()));
        let run = web.sandbox.binary(Helm::V3).line(command).user(&proxy.user).env(TIMEOUT, "3");
        run.run().fails_with(&["stalled for 3 s", "https://127.0.0.1:", TIMEOUT]);
    });
}

#[test]
fn one_unanswered_read_fails_only_its_release() {
    let web = Settings::installed();
    let other = web.sandbox.chart("{apiVersion: v1, kind: ConfigMap, metadata: {name: other} }");
    web.helm().args(["install", "other", &other]).ok();
    in_parallel(
        2,
        &[(Fault::Stall, "stalled for 5 s"), (Fault::Drop, "got no answer")],
        |(fault, problem)| {
            let fault = fault.clone();
            let proxy =
                web.sandbox.faulty(move |request| reads_settings(request).then(|| fault.clone()));
            let drift = web.sandbox.binary(Helm::V3).line("drift --output plan");
            let outcome = drift.user(&proxy.user).env(TIMEOUT, "5").run();
            let plan = outcome.json();
            let (healthy, failed) = (&plan["releases"][0], &plan["releases"][1]);
            assert!(
                outcome.code == 1 && healthy["name"] == "other" && healthy["error"].is_null(),
                "{outcome:?}"
            );
            assert!(failed["error"].to_string().contains(problem), "{outcome:?}");
        },
    );
}

fn client_of(user: &User) -> Client {
    let settings = cluster::Settings {
        kubeconfigs: vec![user.kubeconfig.clone()],
        burst: 100,
        timeout: Duration::from_secs(45),
        ..cluster::Settings::default()
    };
    Client::new(&Connection::resolve(&settings).unwrap(), &settings).unwrap()
}

#[test]
fn a_dead_server_is_not_asked_again() {
    let sandbox = Sandbox::new();
    let proxy = sandbox.faulty(|_| Some(Fault::Drop));
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let client = client_of(&proxy.user);
        assert!(client.minor_version().await.unwrap_err().concerns_the_connection());
        let asked = proxy.faults();
        assert!(client.serves("apps/v1", "").await.unwrap_err().concerns_the_connection());
        assert_eq!(proxy.faults(), asked);
    });
}

#[test]
fn lookups_are_the_same_within_a_relay_and_fresh_in_the_next() {
    let web = Settings::installed();
    let url = web.url("configmaps/settings");
    let look_up = |relay: &Relay| {
        let kubectl = web.sandbox.kubectl().env("KUBECONFIG", "/dev/null");
        let answer =
            kubectl.args(["get", "configmap", "settings", "--output=jsonpath={.data.mode}"]);
        answer.args(["--server", &relay.address, "--namespace", &web.sandbox.namespace]).ok()
    };
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let client = client_of(&web.sandbox.admin);
    let first = runtime.block_on(Relay::start(&client, Default::default())).unwrap();
    assert_eq!(look_up(&first), "old");
    web.sandbox.api().merge(&url, &json!({"data": {"mode": "edited"}}));
    assert_eq!(in_parallel(2, &[&first, &first], |relay| look_up(relay)), ["old", "old"]);
    assert_eq!(
        look_up(&runtime.block_on(Relay::start(&client, Default::default())).unwrap()),
        "edited"
    );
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

/// A release with a custom resource, whose template looks up an absent Secret.
fn release_with_lookup() -> Settings {
    let sandbox = Sandbox::new();
    let chart = sandbox.chart(
        r#"
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {mode: {{ .Values.mode | default "old" }}, seen: "{{ len (lookup "v1" "Secret" .Release.Namespace "looked-up") }}"}
---
{apiVersion: example.test/v1, kind: Blob, metadata: {name: a} }
"#,
    );
    sandbox.helm(Helm::V3).args(["install", "web", &chart]).ok();
    Settings { sandbox, chart }
}

#[test]
fn a_gateways_answer_is_an_error_with_its_status() {
    let web = release_with_lookup();
    type Pick = fn(&Asked) -> bool;
    let places: [(&str, Pick); _] = [
        ("version", |request| request.uri().path() == "/version"),
        ("core index", |request| request.uri().path() == "/api"),
        ("discovery", |request| request.uri().path().starts_with("/apis")),
        ("records", |request| request.uri().path().ends_with("/secrets")),
        ("lookup", |request| request.uri().path().ends_with("/looked-up")),
        ("custom resource", |request| request.uri().path().starts_with("/apis/example.test/v1/")),
        ("object", reads_settings),
        ("dry run", tries_settings),
        ("any dry run", |request| request.method() != "GET"),
    ];
    let answers = [(404, "404 page not found\n"), (403, "<h1>Blocked</h1>"), (200, "{}")];
    let mut cases = Vec::new();
    for (place, is_hit) in places {
        cases.extend(answers.map(|answer| (place, is_hit, answer)));
    }
    for answer in
        [(409, r#"{"message": "Conflict"}"#), (413, "<h1>Too large</h1>"), (200, "<h1>Log in</h1>")]
    {
        cases.push(("dry run", tries_settings, answer));
    }
    in_parallel(2, &cases, |&(place, is_hit, (status, body))| {
        let proxy = web
            .sandbox
            .faulty(move |request| is_hit(request).then(|| Fault::Answer(status, body.into())));
        let outcome = web.upgrade().user(&proxy.user).run();
        let expected = format!("has the status {status} but is not the API server's own");
        let said = format!("{}{}", outcome.stdout, outcome.stderr);
        assert!(outcome.code == 1 && said.contains(&expected), "{place}, {status}: {outcome:?}");
    });
}

#[test]
fn only_the_servers_own_plain_404_means_not_served() {
    let sandbox = Sandbox::new();
    let stripping = sandbox.faulty(|_| None);
    let hiding = sandbox.faulty(|request| {
        let is_hidden = request.uri().path().ends_with("/apis/apps/v1");
        is_hidden.then(|| Fault::Answer(404, "404 page not found\n".into()))
    });
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        for user in [&sandbox.admin, &stripping.user] {
            let client = client_of(user);
            assert!(!client.serves("absent.test/v1", "").await.unwrap());
            assert!(client.published_schema("absent.test/v1").await.unwrap().is_none());
        }
        let client = client_of(&hiding.user);
        let errors = [
            client.serves("apps/v1", "").await.err(),
            client.published_schema("apps/v1").await.err(),
        ];
        for error in errors {
            assert!(
                matches!(error, Some(cluster::Error::Foreign { status: 404, .. })),
                "{error:?}"
            );
        }
    });
}

#[test]
fn a_failed_discovery_is_no_missing_api() {
    let web = Settings::installed();
    let proxy = web
        .sandbox
        .faulty(|request| (request.uri().path() == "/api").then_some(Fault::Status(400)));
    web.drift().user(&proxy.user).run().fails_with(&["400", "the index of APIs"]);
    web.upgrade().user(&proxy.user).run().fails_with(&["400"]);
}

#[test]
fn retries_back_off_even_if_asked_not_to() {
    let web = Settings::installed();
    let first_asked = Mutex::new(None);
    let proxy = web.sandbox.faulty(move |request| {
        if !reads_settings(request) {
            return None;
        }
        let waited = first_asked.lock().unwrap().get_or_insert_with(Instant::now).elapsed();
        (waited < Duration::from_secs(1)).then_some(Fault::RetryAtOnce)
    });
    web.drift().user(&proxy.user).ok();
}

#[test]
fn a_passing_fault_is_ridden_out() {
    let web = Settings::installed();
    let (reads, tries) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let proxy = web.sandbox.faulty(move |request| {
        let next = |count: &AtomicUsize, faults: &[Fault]| {
            faults.get(count.fetch_add(1, Ordering::SeqCst)).cloned()
        };
        if reads_settings(request) {
            next(
                &reads,
                &[
                    Fault::Drop,
                    Fault::Cut,
                    Fault::Status(500),
                    Fault::Status(503),
                    Fault::Status(429),
                ],
            )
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
        (reads_settings, Fault::Drop, &["got no answer", "/settings"]),
        (reads_settings, Fault::Cut, &["got no answer", "/settings"]),
        (tries_settings, Fault::Status(503), &["503", "dry run", "/settings"]),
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
            if !request.uri().path().ends_with("/secrets") {
                return None;
            }
            if request.uri().query()?.contains("continue=") {
                expired.fetch_add(1, Ordering::SeqCst);
                return Some(Fault::Status(410));
            }
            let labels = json!({"name": "stale", "version": "1"});
            let page = json!({"kind": "SecretList", "metadata": {"continue": "next"}, "items": [{"metadata": {"labels": labels}}]});
            (expired.load(Ordering::SeqCst) < expiries).then(|| Fault::Answer(200, page.to_string()))
        });
        let outcome =
            web.sandbox.binary(Helm::V3).line("drift --output plan").user(&proxy.user).run();
        if expiries == 1 {
            let releases = &outcome.json()["releases"];
            assert!(
                outcome.code == 0 && releases[0]["name"] == "web" && releases[1].is_null(),
                "{outcome:?}"
            );
        } else {
            outcome.fails_with(&["410", "release records"]);
        }
    }
}

#[test]
fn an_object_that_changes_during_the_run_is_read_again() {
    let web = Settings::installed();
    let (cluster, url, once) =
        (web.sandbox.cluster.clone(), web.url("configmaps/settings"), Once::new());
    let proxy = web.sandbox.faulty(move |request| {
        if tries_settings(request) {
            once.call_once(|| {
                drop(cluster.api.merge(&url, &json!({"data": {"mode": "edited", "extra": "x"}})))
            });
        }
        None
    });
    web.upgrade().user(&proxy.user).run().changes_mode_from("edited");
}

#[test]
fn a_release_that_changes_during_the_run_is_an_error() {
    let web = Settings::installed();
    let (cluster, namespace, once) =
        (web.sandbox.cluster.clone(), web.sandbox.namespace.clone(), Once::new());
    let proxy = web.sandbox.faulty(move |request| {
        if reads_settings(request) {
            once.call_once(|| {
                Record::newest(&cluster.api, &namespace).unwrap().repeat(&cluster.api, 2)
            });
        }
        None
    });
    web.upgrade().user(&proxy.user).run().fails_with(&["the release web changed"]);
}

#[test]
fn an_upgrade_that_lands_during_a_drift_check_is_no_drift() {
    let web = Settings::installed();
    let renamed = web.sandbox.chart("{apiVersion: v1, kind: ConfigMap, metadata: {name: other} }");
    let upgrade = Mutex::new(Some(web.helm().line("upgrade web").arg(renamed)));
    let proxy = web.sandbox.faulty(move |request| {
        if reads_settings(request)
            && let Some(upgrade) = upgrade.lock().unwrap().take()
        {
            upgrade.ok();
        }
        None
    });
    let report = web.drift().user(&proxy.user).ok();
    assert!(report.contains("revision 2") && report.contains("No drift."), "{report}");
}

#[test]
fn a_corrupt_or_huge_record_is_named() {
    let web = Settings::installed();
    let release =
        Record::newest(web.sandbox.api(), &web.sandbox.namespace).unwrap().release.to_string();
    let store = |text: String| {
        web.sandbox.api().merge(
            &web.url("secrets/sh.helm.release.v1.web.v1"),
            &json!({"stringData": {"release": text}}),
        )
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
        web.sandbox
            .api()
            .create(&format!("{rbac}/roles"), &json!({"metadata": metadata, "rules": rules}));
        let subjects =
            json!([{"kind": "ServiceAccount", "namespace": "default", "name": namespace}]);
        let binding = json!({"metadata": metadata, "roleRef": {"kind": "Role", "name": resource}, "subjects": subjects});
        web.sandbox.api().create(&format!("{rbac}/rolebindings"), &binding);
        wait_until("the role holds", || {
            web.sandbox.kubectl().args(["get", resource]).user(&user).run().code == 0
        });
    };
    web.upgrade()
        .user(&user)
        .run()
        .fails_with(&["cannot read the release records", "Ask for that right"]);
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
        web.sandbox
            .kubectl()
            .line("get --raw /apis/broken.test/v1")
            .run()
            .stderr
            .contains("Unavailable")
    });
    for helm in Helm::BOTH {
        web.upgrade_with(web.sandbox.binary(helm)).run().changes_mode_from("old");
    }
    web.drift().arg("-A").ok();
    let uses_it = "{apiVersion: broken.test/v1, kind: Thing, metadata: {name: a}}";
    web.sandbox
        .binary(Helm::V3)
        .line("manifest web")
        .stdin(uses_it)
        .run()
        .fails_with(&["503", "broken.test/v1"]);

    // Helm 3.14 asks every API for its resources, and must not wait for retries of this one.
    let down = Fault::Answer(503, "service unavailable\n".into());
    let proxy = web.sandbox.faulty(move |request| {
        (request.uri().path() == "/apis/broken.test/v1").then(|| down.clone())
    });
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let relay =
        runtime.block_on(Relay::start(&client_of(&proxy.user), Default::default())).unwrap();
    let (address, key) = relay.address.trim_start_matches("http://").split_once('/').unwrap();
    let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
    write!(stream, "GET /{key}/apis/broken.test/v1 HTTP/1.0\r\n\r\n").unwrap();
    stream.read_to_string(&mut answer).unwrap();
    assert!(
        answer.contains(" 503 ") && relay.failure().is_none(),
        "{answer} {:?}",
        relay.failure()
    );
    assert_eq!(proxy.faults(), 1);
}
