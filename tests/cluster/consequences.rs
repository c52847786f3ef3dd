//! What a report says that the changes mean, and the cases that users have reported against other
//! tools.

use helm_rdiff::object::json;

use crate::fixtures::{assert_says, claim, crd, deployment, object};
use crate::support::{Helm, Sandbox, items};

#[test]
fn each_consequence_is_named_worst_first_and_can_fail_the_run() {
    let sandbox = Sandbox::new();
    let group = format!("{}.example.test", sandbox.namespace);
    let scaler = "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {maxReplicas: 30, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web} } }\n";
    let common = |version: u8, ports: &str, verbs: &str| {
        let objects = [
            deployment("web", &format!("app:{version}"), ""),
            deployment("worker", "worker:1", "envFrom: [{configMapRef: {name: settings} }]"),
            object("ConfigMap", "settings", &format!("data: {{level: '{version}'}}")),
            object("Secret", "login", &format!("stringData: {{password: p{version}}}")),
            object("Service", "dns", &format!("spec: {{ports: [{{name: tcp, port: 53}}{ports}]}}")),
            object(
                "Role",
                "web",
                &format!("rules: [{{apiGroups: [''], resources: [secrets], verbs: [{verbs}]}}]"),
            ),
        ];
        objects.concat() + scaler
    };
    sandbox.install(
        Helm::V3,
        &[common(1, "", "get"), claim("data", "1Gi", "slow"), crd(&group, "a")].concat(),
    );
    sandbox.kubectl().line(&format!("wait --for condition=established crd/gadgets.{group}")).ok();
    sandbox.create(&format!("{{apiVersion: {group}/v1, kind: Gadget, metadata: {{name: one}}}}"));
    sandbox.kubectl().line("set image deployment/web app=app:hotfix").ok();
    sandbox.kubectl().line(r#"patch deployment web --subresource scale --type merge --field-manager kube-controller-manager -p '{"spec":{"replicas":20}}'"#).ok();

    let hook = "---\n{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, annotations: {helm.sh/hook: pre-upgrade} }, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]} } } }\n";
    let new = common(2, ", {name: udp, port: 53, protocol: UDP}", "get, list") + hook;
    let plan = sandbox.preview(Helm::V3, &new, "-o plan");
    assert_eq!((plan.code, plan.drifted().len()), (0, 1), "{plan:?}");
    let expected = [
        ("data-loss", "data is deleted"),
        ("data-loss", "is deleted with its 1 custom resource"),
        ("fix-overwritten", "image (kubectl-set)"),
        ("scale-down", "falls from 20 to 2 replicas, until HorizontalPodAutoscaler"),
        ("rotation", "login gets new values for password"),
        ("deletion", "PersistentVolumeClaim"),
        ("deletion", "CustomResourceDefinition"),
        ("undelivered", "spec.ports[port=53,protocol=UDP]"),
        ("undelivered", "worker uses it and does not restart"),
        ("restart", "web restarts 2 pods: image"),
        ("image", "app:hotfix → 2"),
        ("rights-widen", "newly allows list secrets"),
        ("hook", "pre-upgrade runs Job"),
    ];
    expected.iter().for_each(|(kind, phrase)| assert_says(&plan.consequences(kind), phrase));
    let kinds: Vec<_> =
        items(&plan.release()["consequences"]).iter().map(|found| found["kind"].clone()).collect();
    assert_eq!(kinds, expected.map(|(kind, _)| json!(kind)));
    for condition in ["data-loss", "restart", "delete", "change", "drift"] {
        assert_eq!(
            sandbox
                .preview(Helm::V3, &new, &format!("--detailed-exitcode --fail-on {condition}"))
                .code,
            3,
            "{condition}"
        );
    }
}

#[test]
fn a_crd_that_an_upgrade_skips_is_named_and_is_no_change() {
    let sandbox = Sandbox::new();
    let group = format!("{}.example.test", sandbox.namespace);
    let chart = |field| {
        sandbox.chart_of(&[
            ("crds/gadget.yaml", &crd(&group, field)),
            ("templates/a.yaml", &object("ConfigMap", "a", "")),
        ])
    };
    sandbox.helm(Helm::V4).args(["install", "web", &chart("a")]).ok();
    let preview = |field| {
        sandbox
            .binary(Helm::V4)
            .args(["upgrade", "web", &chart(field), "-o", "plan", "--detailed-exitcode"])
            .run()
    };
    assert!(preview("a").consequences("undelivered").is_empty());
    let changed = preview("b");
    assert_says(&changed.consequences("undelivered"), &format!("gadgets.{group}"));
    assert_eq!(changed.code, 0);
}

#[test]
fn a_generated_value_is_labelled_and_one_kept_by_lookup_is_no_change() {
    let kept = object(
        "Secret",
        "kept",
        "data: {password: {{ dig `data` `password` (randAlphaNum 16 | b64enc) (lookup `v1` `Secret` .Release.Namespace `kept`) }} }",
    );
    let fresh = |edited: &str| {
        object(
            "Secret",
            "fresh",
            &format!("stringData: {{password: '{{{{ randAlphaNum 16 }}}}', user: {edited}}}"),
        )
    };
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        sandbox.install(helm, &(kept.clone() + &fresh("a")));
        let plan = sandbox.preview(helm, &(kept.clone() + &fresh("b")), "-o plan");
        assert_eq!(
            plan.consequences("rotation"),
            [format!(
                "Secret {}/fresh gets new values for user; password (regenerated on every upgrade)",
                sandbox.namespace
            )]
        );
        assert_eq!(items(&plan.release()["objects"]).len(), 1);
        assert!(
            sandbox.preview(helm, &kept, "--dry-run").stdout.contains("`lookup` finds nothing")
        );
    }
}

#[test]
fn a_first_install_is_previewed_whatever_the_way_of_reusing_values() {
    let sandbox = Sandbox::new();
    for (helm, flags) in
        [(Helm::V3, "--allow-unreleased"), (Helm::V4, "--allow-unreleased --reuse-values")]
    {
        let chart = sandbox.chart(&object("ConfigMap", "a", ""));
        let plan = sandbox
            .rdiff(helm)
            .args(["upgrade", "web", &chart, "-o", "plan"])
            .line(flags)
            .env("HELM_DIFF_USE_UPGRADE_DRY_RUN", "true")
            .run();
        assert_eq!((plan.code, &plan.release()["objects"][0]["action"]), (0, &json!("create")));
    }
    let unknown = "{apiVersion: absent.example.test/v1, kind: Thing, metadata: {name: a} }";
    let plan = sandbox.preview(Helm::V3, unknown, "--install -o plan").release();
    assert_eq!(
        (&plan["objects"][0]["action"], &plan["blockers"][0]["reason"]),
        (&json!("create"), &json!("api-not-served"))
    );
    assert_eq!(sandbox.preview(Helm::V3, unknown, "--install --disable-validation").code, 0);
}

#[test]
fn reused_values_hide_a_new_default_as_they_do_in_helm() {
    let sandbox = Sandbox::new();
    let template = object("ConfigMap", "a", "data: {tier: '{{ .Values.tier }}'}");
    sandbox.helm(Helm::V3).args(["install", "web", &sandbox.chart(&template), "--set", "a=1"]).ok();
    let new = sandbox.chart_of(&[("templates/all.yaml", &template), ("values.yaml", "tier: gold")]);
    let code = |flag| {
        sandbox
            .rdiff(Helm::V3)
            .args(["upgrade", "web", &new, "--detailed-exitcode", flag])
            .run()
            .code
    };
    assert_eq!((code("--reuse-values"), code("--reset-then-reuse-values")), (0, 2));
}

#[test]
fn version_labels_fold_and_the_one_real_change_leads() {
    let sandbox = Sandbox::new();
    let manifest = |version: u8| {
        let labels = format!("labels: {{helm.sh/chart: web-1.{version}.0}}");
        let maps = (0..50).map(|number| {
            format!("---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: c{number}, {labels} }} }}\n")
        });
        let relabelled = deployment("worker", "worker:1", "").replace(
            "{labels: {app: worker}",
            &format!("{{labels: {{app: worker, version: v{version}}}"),
        );
        maps.chain([deployment("web", &format!("app:{version}"), ""), relabelled])
            .collect::<String>()
    };
    sandbox.install(Helm::V3, &manifest(1));
    let text = sandbox.preview(Helm::V3, &manifest(2), "").stdout;
    assert!(
        text.lines().count() < 50
            && text.contains("50 objects")
            && text.contains("worker restarts 2 pods: pod labels"),
        "{text}"
    );
    assert!(text.find("app:2") < text.find("helm.sh/chart"), "{text}");
}

#[test]
fn an_unchanged_hook_runs_and_is_no_change_even_when_taking_ownership() {
    let sandbox = Sandbox::new();
    let manifest = object("ConfigMap", "a", "")
        + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: hook, annotations: {helm.sh/hook: 'pre-install,pre-upgrade'} } }\n";
    sandbox.install(Helm::V4, &manifest);
    let plan = sandbox.preview(Helm::V4, &manifest, "--take-ownership --detailed-exitcode -o plan");
    assert_eq!(
        (plan.code, &plan.release()["hooks"][0]["runs"], &plan.release()["objects"]),
        (0, &json!(true), &json!([]))
    );
}

#[test]
fn a_failed_last_revision_and_a_deleted_object_are_each_worth_an_upgrade() {
    let sandbox = Sandbox::new();
    let service = object("Service", "web", "spec: {ports: [{port: 80}]}");
    let manifest = |tag: u8| service.clone() + &deployment("web", &format!("app:{tag}"), "");
    sandbox.install(Helm::V3, &manifest(1));
    sandbox.kubectl().line("delete service web").ok();
    let missing = sandbox.preview(Helm::V3, &manifest(1), "--detailed-exitcode -o plan");
    assert_eq!(
        (missing.code, missing.drifted(), &missing.release()["objects"][0]["action"]),
        (2, vec!["Service ".to_owned()], &json!("create"))
    );

    let refused = sandbox.chart(&(object("ConfigMap", "Not A Name", "") + &manifest(2)));
    assert_eq!(sandbox.helm(Helm::V3).args(["upgrade", "web", &refused]).run().code, 1);
    let retry = sandbox.preview(Helm::V3, &manifest(2), "--detailed-exitcode");
    assert!(
        retry.code == 2
            && retry.stdout.contains("Revision 2 failed")
            && retry.stdout.contains("app:1 → 2"),
        "{retry:?}"
    );
}

#[test]
fn a_claim_template_that_grows_is_named_beside_the_rest_of_the_diff() {
    let sandbox = Sandbox::new();
    let manifest = |size: u8| {
        let claims = format!(
            "  volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: {size}Gi}} }} }} }}]\n"
        );
        deployment("db", "db:1", "").replace("Deployment", "StatefulSet")
            + &claims
            + &object("ConfigMap", "a", &format!("data: {{size: '{size}'}}"))
    };
    sandbox.install(Helm::V3, &manifest(1));
    let plan = sandbox.preview(Helm::V3, &manifest(2), "-o plan").release();
    let actions: Vec<_> =
        items(&plan["objects"]).iter().map(|object| object["action"].clone()).collect();
    assert_eq!(
        (actions, &plan["blockers"][0]["path"]),
        (vec![json!("update"); 2], &json!("spec.volumeClaimTemplates"))
    );
}

#[test]
fn a_crd_of_thirty_thousand_lines_is_compared_exactly_under_a_memory_cap() {
    let sandbox = Sandbox::new();
    let chart = |edited: &str| {
        let field = |number: usize| {
            format!(
                "field{number}:\n                type: string\n                description: {}\n              ",
                if number.is_multiple_of(10) { edited } else { "same" }
            )
        };
        sandbox.chart(
            &crd("large.example.test", "FIELDS")
                .replace("FIELDS:", &((0..10_000).map(field).collect::<String>() + "last:")),
        )
    };
    let script = r#"ulimit -d 1048576 && exec "$0" local "$1" "$2" -o plan"#;
    let plan = sandbox
        .program("sh")
        .args(["-c", script, crate::support::BINARY, &chart("old"), &chart("new")])
        .env("HELM_BIN", Helm::V3.path())
        .run();
    assert_eq!(items(&plan.release()["objects"][0]["changes"]).len(), 1000);
}
