//! Flux in a pull request: `--base`, errors, secrets, and the least rights.

use super::scene::*;
use crate::fixtures::assert_says;
use crate::support::{Helm, Outcome, ROOT, items, text};
use base64::{Engine, prelude::BASE64_STANDARD};
use helm_rdiff::object::json;

fn notes(outcome: &Outcome) -> Vec<String> {
    items(&outcome.json()["notes"]).iter().map(|note| text(note).to_owned()).collect()
}

/// Commits without handing the commit to Flux.
fn commit_aside(scene: &Scene) {
    scene.program("git").line("-C repo checkout --quiet -B next").ok();
    scene.commit("repo");
}

#[test]
fn a_base_renders_only_the_releases_whose_inputs_changed() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.flux_object(
        "apps/pending",
        "HelmRelease pending",
        &FROM_REPOSITORY.replace("1.0.0", "9.9.9"),
    );
    scene.settings("values: {a: 1, b: merged}");
    commit_aside(&scene);
    let unchanged = scene.run("--base HEAD --detailed-exitcode");
    assert!(unchanged.code == 0 && unchanged.stdout.contains("No changes."), "{unchanged:?}");

    scene.settings("values: {a: one, b: merged}");
    scene.put(
        "apps/plain.yaml",
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: plain, namespace: NS}}",
    );
    for flags in ["", "--dry-run"] {
        let outcome = scene.plan(&format!("--base HEAD --detailed-exitcode --why {flags}"));
        assert_eq!(outcome.code, 2, "{outcome:?}");
        assert_says(&notes(&outcome), "touches 1 object that Flux applies without Helm");
        assert_says(&notes(&outcome), "1 release has the same inputs as at HEAD");
        let change = &outcome.json()["releases"][1]["objects"][0]["changes"][0];
        assert_eq!(
            (&change["path"], &change["cause"]["origins"]),
            (&json!("data.kind"), &json!(["HelmRelease web"]))
        );
    }
}

#[test]
fn with_no_cluster_the_base_stands_for_what_is_deployed() {
    let scene = Scene::undeployed(super::controllers::cluster(), FROM_CHECKOUT);
    let offline = || {
        scene
            .binary(Helm::V4)
            .within("repo")
            .env("KUBECONFIG", "/nonexistent")
            .line("flux cluster --base HEAD --dry-run -o plan")
            .run()
    };
    scene.put("case/values.yaml", "{size: large}");
    assert_says(&findings(&offline(), "undelivered"), "still 1.0.0");
    let chart = scene.read("case/Chart.yaml");
    scene.put("case/Chart.yaml", &chart.replace("case", "other"));
    assert_says(&findings(&offline(), "reinstall"), "chart name");
    scene.put("case/Chart.yaml", &chart);
    scene.release(&format!("{FROM_CHECKOUT}, releaseName: site"));
    assert_says(&findings(&offline(), "reinstall"), "release name");
    scene.remove("apps/web.yaml");
    assert_says(&findings(&offline(), "deletion"), "/web is deleted");
}

#[test]
fn what_cannot_be_followed_is_an_error_and_never_a_deletion() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.flux_object(
        "cluster/fine",
        "HelmRelease fine",
        "chart: {spec: {chart: ./case, sourceRef: {kind: GitRepository, name: repo}}}",
    );
    let faults: [(&str, &dyn Fn()); 9] = [
        ("cannot get its chart from HelmRepository", &|| {
            scene.release(&FROM_REPOSITORY.replace("1.0.0", "9.9.9"))
        }),
        ("a kind that is not supported", &|| {
            scene.release(&FROM_REPOSITORY.replace("HelmRepository", "Bucket"))
        }),
        ("leads out of the repository", &|| {
            scene.release(&FROM_CHECKOUT.replace("./case", "../served"))
        }),
        ("another cluster", &|| scene.settings("kubeConfig: {secretRef: {name: a}}")),
        ("is invalid", &|| scene.settings("valuesFrom: 3")),
        ("neither in the checkout nor in the cluster", &|| {
            scene.settings("valuesFrom: [{kind: Secret, name: absent}]")
        }),
        ("the variable TYPO is not defined", &|| {
            scene.apps("prune: true, postBuild: {substitute: {A: b}}");
            scene.settings("values: {a: '${TYPO}'}");
        }),
        ("kustomize failed", &|| scene.put("apps/web.yaml", "kind: [")),
        ("is not git", &|| {
            scene.flux_object(
                "cluster/apps",
                "Kustomization apps",
                "prune: true, sourceRef: {kind: Bucket, name: b}",
            )
        }),
    ];
    for (cause, make) in faults {
        make();
        let outcome = scene.plan("");
        let errors: Vec<String> = items(&outcome.json()["releases"])
            .iter()
            .map(|release| text(&release["error"]).to_owned())
            .collect();
        assert_says(&errors, cause);
        assert!(outcome.code == 1 && !outcome.stdout.contains("helm-rdiff-"), "{outcome:?}");
        assert!(items(&operations(&outcome)).contains(&json!(["web", "error"])), "{outcome:?}");
        assert_eq!(
            (results(&outcome).len(), findings(&outcome, "deletion").len()),
            (1, 0),
            "{cause}"
        );
    }
}

#[test]
fn a_helm_release_that_its_schema_refuses_is_an_error() {
    let scene = Scene::undeployed(super::controllers::cluster(), FROM_REPOSITORY);
    let definition = crate::fixtures::crd("helm.toolkit.fluxcd.io", "interval")
        .replace("gadget", "helmrelease")
        .replace("Gadget", "HelmRelease")
        .replace("name: v1", "name: v2");
    scene.put("cluster/definition.yaml", &definition);
    assert!(text(&scene.plan("").release()["error"]).contains("spec.chart is no field"));
}

#[test]
fn what_comes_from_a_secret_stays_hidden() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.create("{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {file: 'b: vermillion', word: chartreuse}}");
    scene.create(
        "{apiVersion: v1, kind: Secret, metadata: {name: v}, stringData: {TONE: periwinkle}}",
    );
    scene.apps("prune: true, postBuild: {substituteFrom: [{kind: Secret, name: v}]}");
    let from = "valuesFrom: [{kind: Secret, name: s, valuesKey: file}, {kind: Secret, name: s, valuesKey: word, targetPath: c}]";
    scene.settings(&format!("{from}, values: {{d: 'is ${{TONE}}', e: '${{TONE^^}}', f: plainly}}"));
    let shown = scene.run("--show-secrets").stdout.to_lowercase();
    for format in ["text", "plan", "markdown", "html", "diff"] {
        let masked = format!("{:?}", scene.run(&format!("--why -o {format}"))).to_lowercase();
        for secret in ["vermillion", "chartreuse", "periwinkle"] {
            assert!(
                shown.contains(secret) && !masked.contains(secret) && masked.contains("plainly"),
                "{secret} in {masked}"
            );
        }
    }
}

#[test]
fn an_encrypted_secret_is_read_from_the_cluster_and_its_edit_is_named() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.create(
        "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {values.yaml: 'a: 1'}}",
    );
    let seal = |ciphertext: &str, name: &str| {
        let data = format!("ENC[AES256_GCM,data:{},type:str]", BASE64_STANDARD.encode(ciphertext));
        let sops = json!({"mac": "x", "lastmodified": "2020-01-01T00:00:00Z"});
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name, "namespace": "NS"}, "stringData": {"values.yaml": data}, "sops": sops});
        scene.put("apps/secret.yaml", &secret.to_string());
        scene.settings(&format!("valuesFrom: [{{kind: Secret, name: {name}}}]"));
    };
    seal("first", "s");
    commit_aside(&scene);
    assert_eq!(scene.plan("--detailed-exitcode").code, 0);

    seal("second", "s");
    let outcome = scene.plan("--base HEAD --detailed-exitcode");
    assert_eq!(outcome.code, 2, "{outcome:?}");
    assert_says(&findings(&outcome, "unseen"), "values.yaml of Secret");
    seal("second", "new");
    assert!(text(&scene.plan("").release()["error"]).contains("is encrypted"));
}

#[test]
fn built_yaml_a_selector_and_unread_values_work() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.publish("case", "3.0.0", &[("templates/all.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {size: {{ .Values.size }} }}")]);
    scene.release(&format!(
        "{}, values: {{sise: large}}",
        FROM_REPOSITORY.replace("1.0.0", "3.0.0")
    ));
    scene.flux_object(
        "apps/other",
        "HelmRelease other",
        "chartRef: {kind: OCIRepository, name: absent}",
    );
    let built = ["web", "other", "source"]
        .map(|name| scene.read(&format!("apps/{name}.yaml")))
        .join("---\n");
    let piped = |input: &str, flags: &str| {
        scene.rdiff(Helm::V4).line("flux - -o plan").line(flags).stdin(input).run()
    };
    let outcome = piped(&built, "-l name=web");
    assert_eq!(operations(&outcome), json!([["web", "upgrade"]]));
    assert_says(&findings(&outcome, "unread-value"), "sise (HelmRelease web)");
    assert_eq!(
        [piped("", "").code, piped(&built, "-l name=typo").code, piped(&built, "").code],
        [1; 3]
    );
}

#[test]
fn the_documented_rights_are_enough() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.settings("values: {a: 2}");
    let manual = std::fs::read_to_string(format!("{ROOT}/docs/flux.md")).unwrap();
    let role = manual.split("```yaml\n").find(|block| block.contains("kind: ClusterRole")).unwrap();
    scene.create(&role.split("```").next().unwrap().replace("rdiff-flux", &scene.namespace));
    let binding = "create clusterrolebinding NS --clusterrole=NS --serviceaccount=default:NS";
    scene.kubectl().line(&scene.filled(binding)).ok();
    scene.kubectl().line("create role own --verb=get,list --resource=secrets,configmaps").ok();
    scene
        .kubectl()
        .line(&scene.filled("create rolebinding own --role=own --serviceaccount=default:NS"))
        .ok();
    let outcome = scene
        .binary(Helm::V4)
        .within("repo")
        .user(&scene.stranger())
        .line("flux cluster -o plan")
        .run();
    assert_eq!(
        (outcome.code, results(&outcome), notes(&outcome)),
        (0, results(&scene.plan("")), vec![]),
        "{outcome:?}"
    );
}

#[test]
fn a_release_in_sync_is_rendered_only_to_prove_an_unread_value() {
    let scene = Scene::deployed(FROM_CHECKOUT);
    let helm = scene.script(
        "counting-helm",
        &format!("echo $1 >>\"$HOME/calls\"; exec {} \"$@\"", Helm::V4.path()),
    );
    let preview = || {
        scene
            .binary(Helm::V4)
            .within("repo")
            .env("HELM_BIN", &helm)
            .line("flux cluster -o plan")
            .run()
    };
    assert_eq!(operations(&preview()), json!([["web", "drift"]]));
    assert_eq!(std::fs::read_to_string(scene.path("calls")).unwrap(), "version\n");

    scene
        .put("case/templates/all.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}");
    assert_says(&findings(&preview(), "unread-value"), "a (HelmRelease web)");
}

#[test]
fn a_report_of_one_release_tells_what_it_leaves_out() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.put(
        "apps/plain.yaml",
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: plain, namespace: NS}}",
    );
    for changes_release in [false, true] {
        if changes_release {
            scene.settings("values: {a: one}");
        }
        for format in ["", "-o summary", "-o markdown", "-o html"] {
            let outcome = scene.run(&format!("--base HEAD {format}"));
            assert_eq!(outcome.stdout.matches("touches 1 object").count(), 1, "{outcome:?}");
        }
    }
}
