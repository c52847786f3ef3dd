//! Each remedy that a report prints works: its commands are run, and then the Helm command with its
//! flags.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use helm_rdiff::object::{Value, json};

use crate::fixtures::{claim, crd, deployment, object, stateful_set};
use crate::support::{Helm, Record, Sandbox, items, text};

fn strings(list: &Value) -> Vec<String> {
    items(list).iter().map(|item| text(item).to_owned()).collect()
}

/// Tries each remedy that has a command or a flag, on a scene of its own. `scene` returns the Helm
/// command.
#[track_caller]
fn assert_ways_out(helm: Helm, reason: &str, expected: usize, scene: impl Fn(&Sandbox) -> String) {
    for nth in 0..expected {
        let sandbox = Sandbox::new();
        let command = scene(&sandbox);
        let preview = |flags: &[String]| {
            sandbox.binary(helm).line(&command).args(flags).line("-o plan").run()
        };
        let blocked = preview(&[]);
        let blocker = &blocked.release()["blockers"][0];
        assert_eq!((blocked.code, text(&blocker["reason"])), (3, reason), "{blocked:?}");

        let is_exact =
            |remedy: &&Value| remedy["commands"] != json!([]) || remedy["flags"] != json!([]);
        let remedies: Vec<_> = items(&blocker["remedies"]).iter().filter(is_exact).collect();
        assert_eq!(remedies.len(), expected, "{blocker:#}");
        run_commands(&sandbox, helm, &strings(&remedies[nth]["commands"]));
        let flags = strings(&remedies[nth]["flags"]);
        let cleared = preview(&flags);
        assert_eq!(cleared.code, 0, "after {:#}: {cleared:?}", remedies[nth]);
        sandbox.helm(helm).line(&command).args(&flags).ok();
    }
}

fn run_commands(sandbox: &Sandbox, helm: Helm, commands: &[String]) {
    let path = format!(
        "{}:{}",
        Path::new(&helm.path()).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let is_done = AtomicBool::new(false);
    let outcome = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                finish_deletions(sandbox);
                std::thread::sleep(Duration::from_millis(200));
            }
        });
        // A command must name its namespace, so the default one is another.
        let elsewhere = sandbox
            .edited_user(|config| config["contexts"][0]["context"]["namespace"] = json!("default"));
        let outcome = sandbox
            .program("sh")
            .arg("-e")
            .env("PATH", path)
            .user(&elsewhere)
            .stdin(commands.join("\n"))
            .run();
        is_done.store(true, Ordering::Relaxed);
        outcome
    });
    assert_eq!(outcome.code, 0, "{commands:#?}: {outcome:?}");
}

/// The test cluster has no controllers, which would take the finalizers off.
fn finish_deletions(sandbox: &Sandbox) {
    for (api, plural) in [
        ("apis/apps", "statefulsets"),
        ("apis/apps", "deployments"),
        ("api", "persistentvolumeclaims"),
    ] {
        let collection = format!("/{api}/v1/namespaces/{}/{plural}", sandbox.namespace);
        for item in items(&sandbox.api().get(&collection).unwrap()["items"]) {
            if item["metadata"]["deletionTimestamp"].is_string() {
                let path = format!("{collection}/{}", text(&item["metadata"]["name"]));
                sandbox.api().merge(&path, &json!({"metadata": {"finalizers": null}}));
            }
        }
    }
}

fn upgrade(sandbox: &Sandbox, helm: Helm, old: &str, new: &str) -> String {
    sandbox.install(helm, old);
    format!("upgrade web {}", sandbox.chart(new))
}

fn settings() -> String {
    object("ConfigMap", "settings", "")
}

fn storage_class(sandbox: &Sandbox, can_expand: bool) {
    let class = json!({"metadata": {"name": sandbox.namespace}, "provisioner": "example.test/disk", "allowVolumeExpansion": can_expand});
    sandbox.api().create("/apis/storage.k8s.io/v1/storageclasses", &class);
}

fn bind(sandbox: &Sandbox, claim: &str) {
    let path =
        format!("/api/v1/namespaces/{}/persistentvolumeclaims/{claim}/status", sandbox.namespace);
    sandbox
        .api()
        .merge(&path, &json!({"status": {"phase": "Bound", "capacity": {"storage": "1Gi"}}}));
}

fn set_status(sandbox: &Sandbox, status: &str) {
    let mut record = Record::newest(sandbox.api(), &sandbox.namespace).unwrap();
    record.release["info"]["status"] = status.into();
    record.save(sandbox.api());
}

#[test]
fn a_stateful_set_grows() {
    assert_ways_out(Helm::V4, "immutable", 1, |sandbox| {
        storage_class(sandbox, true);
        sandbox.create(&claim("data-db-0", "1Gi", &sandbox.namespace));
        bind(sandbox, "data-db-0");
        let command =
            upgrade(sandbox, Helm::V4, &stateful_set("db", "1Gi"), &stateful_set("db", "2Gi"));
        let text = sandbox.binary(Helm::V4).line(&command).run().stdout;
        assert!(
            text.contains("kubectl patch PersistentVolumeClaim/data-db-0")
                && text.contains("--cascade=orphan"),
            "{text}"
        );
        command
    });
}

#[test]
fn a_selector_changes() {
    let old = deployment("web", "app:1", "");
    assert_ways_out(Helm::V3, "immutable", 2, |sandbox| {
        upgrade(sandbox, Helm::V3, &old, &old.replace("app: web", "app: api"))
    });
}

#[test]
fn an_object_is_fixed_whole() {
    let with = |value| {
        object("ConfigMap", "settings", &format!("immutable: true\ndata: {{key: {value}}}"))
    };
    assert_ways_out(Helm::V4, "immutable", 1, |sandbox| {
        upgrade(sandbox, Helm::V4, &with("a"), &with("b"))
    });
}

#[test]
fn a_claim_shrinks() {
    assert_ways_out(Helm::V3, "immutable", 1, |sandbox| {
        upgrade(sandbox, Helm::V3, &claim("data", "2Gi", "slow"), &claim("data", "1Gi", "slow"))
    });
}

#[test]
fn a_claim_grows_in_a_class_that_forbids_it() {
    assert_ways_out(Helm::V3, "immutable", 1, |sandbox| {
        storage_class(sandbox, false);
        let sized = |size| claim("data", size, &sandbox.namespace);
        let command = upgrade(sandbox, Helm::V3, &sized("1Gi"), &sized("2Gi"));
        bind(sandbox, "data");
        command
    });
}

#[test]
fn an_edit_conflicts() {
    assert_ways_out(Helm::V4, "conflict", 1, |sandbox| {
        let chart = sandbox.install(Helm::V4, &deployment("web", "app:1", ""));
        sandbox.kubectl().line("scale deployment web --replicas 8").ok();
        format!("upgrade web {chart}")
    });
}

#[test]
fn an_object_is_not_the_releases() {
    for helm in [Helm::V3, Helm::V4] {
        assert_ways_out(helm, "ownership", 2, |sandbox| {
            let other = |value| object("ConfigMap", "other", &format!("data: {{key: {value}}}"));
            sandbox.create(&other("theirs"));
            upgrade(sandbox, helm, &settings(), &(settings() + &other("ours")))
        });
    }
}

#[test]
fn a_definition_is_in_two_places() {
    assert_ways_out(Helm::V3, "ownership", 2, |sandbox| {
        let definition = crd(&format!("{}.example.test", sandbox.namespace), "a");
        format!(
            "upgrade --install web {}",
            sandbox.chart_of(&[("crds/a.yaml", &definition), ("templates/a.yaml", &definition)])
        )
    });
}

#[test]
fn an_earlier_hook_is_in_the_way() {
    let annotations =
        "{helm.sh/hook: 'pre-install,pre-upgrade', helm.sh/hook-delete-policy: hook-failed}";
    let manifest = format!(
        "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: hook, annotations: {annotations} }} }}\n"
    ) + &settings();
    assert_ways_out(Helm::V3, "hook", 1, |sandbox| {
        upgrade(sandbox, Helm::V3, &manifest, &manifest)
    });
}

#[test]
fn a_hook_has_no_name() {
    let hook = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {generateName: hook-, annotations: {helm.sh/hook: pre-upgrade} } }";
    assert_ways_out(Helm::V3, "hook", 1, |sandbox| {
        upgrade(sandbox, Helm::V3, &settings(), &(settings() + hook))
    });
}

#[test]
fn a_variable_is_listed_twice() {
    assert_ways_out(Helm::V4, "invalid", 1, |sandbox| {
        let twice = deployment("web", "app:1", "env: [{name: A, value: x}, {name: A, value: z}]");
        upgrade(sandbox, Helm::V4, &settings(), &twice)
    });
}

#[test]
fn a_node_port_moves_to_another_service() {
    let service = |name| {
        object("Service", name, "spec: {type: NodePort, ports: [{port: 80, nodePort: 30017}]}")
    };
    assert_ways_out(Helm::V3, "invalid", 1, |sandbox| {
        upgrade(sandbox, Helm::V3, &service("old"), &service("new"))
    });
}

#[test]
fn a_cluster_ip_moves_to_another_service() {
    let service =
        |name| object("Service", name, "spec: {clusterIP: 10.96.0.217, ports: [{port: 80}]}");
    assert_ways_out(Helm::V3, "invalid", 1, |sandbox| {
        upgrade(sandbox, Helm::V3, &service("old"), &service("new"))
    });
}

#[test]
fn a_namespace_is_missing() {
    assert_ways_out(Helm::V3, "missing-namespace", 1, |sandbox| {
        format!(
            "upgrade --install web {} --namespace new-{}",
            sandbox.chart(&settings()),
            sandbox.namespace
        )
    });
    assert_ways_out(Helm::V4, "missing-namespace", 1, |sandbox| {
        let far = format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: far, namespace: far-{}}} }}",
            sandbox.namespace
        );
        upgrade(sandbox, Helm::V4, &settings(), &far)
    });
    assert_ways_out(Helm::V3, "missing-namespace", 1, |sandbox| {
        let name = format!("own-{}", sandbox.namespace);
        format!(
            "upgrade --install web {} --namespace {name}",
            sandbox.chart(&object("Namespace", &name, ""))
        )
    });
}

#[test]
fn the_release_is_absent() {
    assert_ways_out(Helm::V3, "release-state", 1, |sandbox| {
        format!("upgrade web {}", sandbox.chart(&settings()))
    });
}

#[test]
fn an_install_was_interrupted() {
    assert_ways_out(Helm::V3, "release-state", 2, |sandbox| {
        let command = upgrade(sandbox, Helm::V3, &settings(), &settings());
        set_status(sandbox, "pending-install");
        command
    });
}

#[test]
fn an_upgrade_was_interrupted() {
    assert_ways_out(Helm::V4, "release-state", 2, |sandbox| {
        let command = upgrade(sandbox, Helm::V4, &settings(), &settings());
        let mut first = Record::newest(sandbox.api(), &sandbox.namespace).unwrap();
        sandbox.helm(Helm::V4).line(&command).ok();
        set_status(sandbox, "pending-upgrade");
        first.release["info"]["status"] = "deployed".into();
        first.save(sandbox.api());
        command
    });
}

#[test]
fn an_uninstall_was_interrupted() {
    assert_ways_out(Helm::V3, "release-state", 1, |sandbox| {
        let command = upgrade(sandbox, Helm::V3, &settings(), &settings());
        set_status(sandbox, "uninstalling");
        command
    });
}

#[test]
fn the_release_is_uninstalled_already() {
    assert_ways_out(Helm::V3, "release-state", 1, |sandbox| {
        sandbox.install(Helm::V3, &settings());
        sandbox.helm(Helm::V3).line("uninstall web --keep-history").ok();
        "uninstall web --keep-history".to_owned()
    });
}

#[test]
fn flags_exclude_each_other() {
    assert_ways_out(Helm::V4, "options", 2, |sandbox| {
        upgrade(sandbox, Helm::V4, &settings(), &settings()) + " --force-replace"
    });
    assert_ways_out(Helm::V4, "options", 2, |sandbox| {
        upgrade(sandbox, Helm::V3, &settings(), &settings()) + " --force-conflicts"
    });
}

#[test]
fn the_record_is_too_large() {
    assert_ways_out(Helm::V3, "record", 1, |sandbox| {
        let chart = sandbox.install(Helm::V3, &settings());
        let mut noise = vec![0; 900_000];
        fastrand::Rng::with_seed(1).fill(&mut noise);
        std::fs::write(format!("{chart}/old backup.bin"), noise).unwrap();
        format!("upgrade web {chart}")
    });
}

#[test]
fn the_record_has_a_bad_label() {
    assert_ways_out(Helm::V3, "record", 1, |sandbox| {
        upgrade(sandbox, Helm::V3, &settings(), &settings()) + " --labels branch=fix/login"
    });
}

#[test]
fn skipped_definitions_are_brought_up_to_date() {
    for is_packaged in [false, true] {
        let sandbox = Sandbox::new();
        let group = format!("{}.example.test", sandbox.namespace);
        let chart = |field| {
            sandbox.chart_of(&[
                ("crds/a.yaml", &crd(&group, field)),
                ("templates/a.yaml", &settings()),
            ])
        };
        sandbox.helm(Helm::V3).args(["install", "web", &chart("a")]).ok();
        let mut new = chart("b");
        if is_packaged {
            sandbox.helm(Helm::V3).args(["package", &new]).ok();
            new = "example-1.0.0.tgz".to_owned();
        }
        let preview = || {
            sandbox.binary(Helm::V3).args(["upgrade", "web", &new, "-o", "plan"]).run().release()
        };
        let stale = preview();
        assert_eq!(items(&stale["skippedCrds"]).len(), 1, "{stale:#}");
        run_commands(
            &sandbox,
            Helm::V3,
            &strings(&stale["consequences"][0]["remedies"][0]["commands"]),
        );
        assert_eq!(preview()["consequences"], json!([]));
    }
}
