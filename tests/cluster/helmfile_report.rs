//! `helm rdiff helmfile`, held against the real `helmfile apply`.

use crate::fixtures::{assert_says, crd};
use crate::support::{Helm, Outcome, Registry, Sandbox, items, text};
use helm_rdiff::object::{Value, json};

const TEMPLATE: &str = "{{ if .Values.broken }}{{ fail \"broken on purpose\" }}{{ end -}}
{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Release.Name }}'}, data: {color: '{{ .Values.color }}', size: '{{ .Values.size }}'}}";

/// The helmfile is `repo/helmfile.yaml.gotmpl`, beside the chart `c`. `NS` in it is the namespace.
fn scene(helmfile: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("repo/c/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}");
    sandbox.write("repo/c/values.yaml", "{color: red, size: 1}");
    sandbox.write("repo/c/templates/a.yaml", TEMPLATE);
    write_helmfile(&sandbox, helmfile);
    sandbox
}

fn write_helmfile(sandbox: &Sandbox, helmfile: &str) {
    sandbox.write("repo/helmfile.yaml.gotmpl", helmfile.replace("NS", &sandbox.namespace));
}

fn preview(sandbox: &Sandbox, helm: Helm, flags: &str) -> Outcome {
    sandbox.rdiff(helm).within("repo").line("helmfile --output plan").line(flags).run()
}

/// `sync` upgrades as `apply` does, and needs no plugin named `diff`.
fn sync(sandbox: &Sandbox, helm: Helm, flags: &str) {
    sandbox
        .program("helmfile")
        .within("repo")
        .args(["--helm-binary", &helm.path(), "sync"])
        .line(flags)
        .ok();
}

/// What is done to each release, by its name.
fn operations(outcome: &Outcome) -> Value {
    let plan = outcome.json();
    let operation = |release: &Value| match release.get("error") {
        Some(_) => json!("error"),
        None if release["worthRunning"] == false => json!("none"),
        None => release["operation"].clone(),
    };
    items(&plan["releases"])
        .iter()
        .map(|release| (text(&release["name"]), operation(release)))
        .collect()
}

fn release(outcome: &Outcome, name: &str) -> Value {
    items(&outcome.json()["releases"])
        .iter()
        .find(|release| release["name"] == name)
        .unwrap()
        .clone()
}

#[track_caller]
fn comes_true(sandbox: &Sandbox, helm: Helm, flags: &str) -> Outcome {
    let outcome = preview(sandbox, helm, flags);
    assert_eq!(outcome.code, 0, "{outcome:?}");
    sync(sandbox, helm, flags);
    for object in
        items(&outcome.json()["releases"]).iter().flat_map(|release| items(&release["objects"]))
    {
        let group = text(&object["apiVersion"]).split_once('/').unzip().0.unwrap_or_default();
        let get = sandbox.kubectl().args([
            "get",
            &format!("{}.{group}", text(&object["kind"])),
            text(&object["name"]),
            "-o=json",
            "--ignore-not-found",
        ]);
        let live: Value = serde_json::from_str(
            &get.args(object["namespace"].as_str().map(|name| format!("-n={name}"))).ok(),
        )
        .unwrap_or_default();
        assert_eq!(
            (live.is_null(), &live["data"]),
            (object["after"].is_null(), &object["after"]["data"]),
            "{object}"
        );
    }
    outcome
}

#[test]
fn environments_selectors_and_every_kind_of_chart_come_true() {
    for helm in Helm::BOTH {
        let sandbox = scene("");
        sandbox.helm(helm).line("package repo/c --destination served").ok();
        sandbox.helm(helm).line("repo index served").ok();
        let registry = Registry::serve(sandbox.path("served"));
        let helmfile = "environments: {default: {values: [{color: red}]}, prod: {values: [{color: blue}]}}
---
repositories:
- {name: shelf, url: 'http://AT'}
- {name: box, url: AT/charts, oci: true, plainHttp: true}
releases:
- {name: folder, namespace: NS, chart: ./c, labels: {tier: web}, values: [size.yaml, {color: {{ .Values.color }} }]}
- {name: listed, namespace: NS, chart: shelf/c, version: 1.x, set: [{name: color, value: {{ .Values.color }} }]}
- {name: boxed, namespace: NS, chart: box/c, version: 1.0.0, values: [color.yaml.gotmpl], takeOwnership: true}
- name: patched
  namespace: NS
  chart: ./c
  strategicMergePatches: [{apiVersion: v1, kind: ConfigMap, metadata: {name: patched}, data: {color: {{ .Values.color }} }}]
- {name: trial, namespace: NS, chart: ./c, installed: {{ ne .Environment.Name \"prod\" }} }
";
        write_helmfile(&sandbox, &helmfile.replace("AT", &registry.address));
        sandbox.write("repo/size.yaml", "# in pods\nsize: 2\nsise: 3\n");
        sandbox.write("repo/color.yaml.gotmpl", "color: {{ .Values.color }}");
        let first = comes_true(&sandbox, helm, "");
        assert!(
            operations(&first)
                .as_object()
                .unwrap()
                .values()
                .all(|operation| operation == "install"),
            "{first:?}"
        );
        assert_eq!(release(&first, "folder")["consequences"][0]["origin"], "size.yaml:3");

        assert_eq!(
            operations(&preview(&sandbox, helm, "-e prod -l tier=web")),
            json!({"folder": "upgrade"})
        );
        let second = comes_true(&sandbox, helm, "-e prod");
        let expected = json!({"folder": "upgrade", "listed": "upgrade", "boxed": "upgrade", "patched": "upgrade", "trial": "uninstall"});
        assert_eq!(operations(&second), expected);
        assert_eq!(
            release(&second, "folder")["values"][0]["origin"],
            "folder in helmfile.yaml.gotmpl"
        );
        assert_eq!(release(&second, "boxed")["values"][0]["origin"], "color.yaml.gotmpl");
        assert!(!second.stdout.contains("helm-rdiff-"), "a temporary path: {second:?}");
        assert_eq!(preview(&sandbox, helm, "-e prod --detailed-exitcode").code, 0);
    }
}

#[test]
fn a_release_that_fails_anywhere_is_an_error_beside_the_others() {
    let sandbox = scene(
        "repositories: [{name: gone, url: 'http://127.0.0.1:1'}]
releases:
- {name: fine, namespace: NS, chart: ./c}
- {name: in-helm, namespace: NS, chart: ./c, values: [{broken: true}]}
- {name: in-helmfile, namespace: NS, chart: ./c, values: [bad.yaml.gotmpl]}
- {name: no-file, namespace: NS, chart: ./c, values: [absent.yaml]}
- {name: no-repository, namespace: NS, chart: gone/c}
- {name: no-context, namespace: NS, chart: ./c, kubeContext: absent}
- {name: also-fine, namespace: NS, chart: ./c}
",
    );
    sandbox.write("repo/bad.yaml.gotmpl", "color: {{ requiredEnv \"UNSET\" }}");
    let outcome = preview(&sandbox, Helm::V4, "");
    assert_eq!(
        (outcome.code, &operations(&outcome)["fine"], &operations(&outcome)["also-fine"]),
        (1, &json!("install"), &json!("install"))
    );
    for (name, cause) in [
        ("in-helm", "broken on purpose"),
        ("in-helmfile", "UNSET"),
        ("no-file", "absent.yaml"),
        ("no-repository", "cannot reach the chart's repository"),
        ("no-context", "absent"),
    ] {
        assert_says(&[text(&release(&outcome, name)["error"]).to_owned()], cause);
    }
    write_helmfile(&sandbox, "releases: [unclosed");
    sandbox.write("repo/comment.md", "stale");
    assert_eq!(preview(&sandbox, Helm::V4, "--report comment.md").code, 1);
    assert!(
        std::fs::read_to_string(sandbox.path("repo/comment.md"))
            .unwrap()
            .contains("helmfile failed")
    );
}

#[test]
fn a_release_sees_the_crds_and_namespaces_of_those_that_it_needs() {
    for helm in Helm::BOTH {
        let helmfile = "helmDefaults: {createNamespace: false}
releases:
- {name: app, namespace: NS-app, chart: ./app, needs: [NS/middle]}
- {name: middle, namespace: NS, chart: ./c, needs: [operator]}
- {name: operator, namespace: NS, chart: ./operator}
";
        let sandbox = scene(helmfile);
        let (namespace, group) = (&sandbox.namespace, format!("{}.test", sandbox.namespace));
        for chart in ["app", "operator"] {
            sandbox.write(
                &format!("repo/{chart}/Chart.yaml"),
                format!("{{apiVersion: v2, name: {chart}, version: 1.0.0}}"),
            );
        }
        sandbox.write("repo/operator/crds/gadget.yaml", crd(&group, "size"));
        sandbox.write(
            "repo/operator/templates/a.yaml",
            format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: {namespace}-app}}}}"),
        );
        let gadget = format!(
            "{{apiVersion: {group}/v1, kind: Gadget, metadata: {{name: g}}, spec: {{size: 'x{{{{ len (lookup \"{group}/v1\" \"Gadget\" \"a\" \"b\") }}}}'}}}}"
        );
        sandbox.write("repo/app/templates/a.yaml", format!("{{{{ if .Capabilities.APIVersions.Has \"{group}/v1/Gadget\" }}}}{gadget}{{{{ end }}}}"));

        let alone = preview(&sandbox, helm, "-l name=app");
        assert_eq!(
            (alone.code, &alone.release()["blockers"][0]["reason"]),
            (3, &json!("missing-namespace"))
        );
        let with_needs = preview(&sandbox, helm, "-l name=app --include-transitive-needs");
        assert_eq!(
            operations(&with_needs),
            json!({"app": "install", "middle": "install", "operator": "install"})
        );
        assert_eq!(
            release(&comes_true(&sandbox, helm, ""), "app")["objects"][0]["after"]["spec"]["size"],
            "x0"
        );
    }
}

#[test]
fn the_flags_that_only_apply_passes_are_predicted() {
    let sandbox = scene("releases: [{name: web, namespace: NS-new, chart: ./c}]");
    assert_eq!(comes_true(&sandbox, Helm::V3, "").release()["objects"][0]["kind"], "Namespace");
    write_helmfile(
        &sandbox,
        "helmDefaults: {force: true}\nreleases: [{name: web, namespace: NS-new, chart: ./c, values: [{size: 2}]}]",
    );
    sandbox
        .kubectl()
        .args(["-n", &format!("{}-new", sandbox.namespace)])
        .line(r#"patch configmap web -p '{"data": {"by": "hand"}}'"#)
        .ok();
    let forced = comes_true(&sandbox, Helm::V3, "");
    assert_eq!(
        (&forced.release()["method"], forced.consequences("apply-method").len()),
        (&json!("replace"), 1)
    );
    write_helmfile(
        &sandbox,
        "helmDefaults: {syncArgs: [--server-side=true]}\nreleases: [{name: web, namespace: NS-new, chart: ./c}]",
    );
    assert_says(
        &preview(&sandbox, Helm::V4, "--fail-on none").consequences("apply-method"),
        "moves to server-side apply",
    );
}

#[test]
fn each_release_is_previewed_in_its_own_context() {
    let sandbox = scene(
        "releases:\n- {name: web, chart: ./c}\n- {name: web, chart: ./c, kubeContext: second, values: [{color: blue}]}",
    );
    let other = format!("{}-second", sandbox.namespace);
    sandbox.cluster.create_namespace(&other);
    let user = sandbox.edited_user(|config| {
        let mut second = config["contexts"][0].clone();
        (second["name"], second["context"]["namespace"]) = (json!("second"), json!(other));
        config["contexts"].as_array_mut().unwrap().push(second);
    });
    let plan =
        sandbox.rdiff(Helm::V4).within("repo").line("helmfile -o plan").user(&user).run().json();
    let seen = |release: &Value| {
        json!([
            release["kubeContext"],
            release["namespace"],
            items(&release["objects"]).last().unwrap()["after"]["data"]["color"]
        ])
    };
    let seen: Vec<_> = items(&plan["releases"]).iter().map(seen).collect();
    assert_eq!(seen, [json!([null, sandbox.namespace, "red"]), json!(["second", other, "blue"])]);
}

#[test]
fn what_helmfile_decrypts_or_fetches_stays_hidden() {
    let sandbox = scene(
        "environments: {default: {secrets: [env.yaml]}}
---
releases:
- {name: sealed, namespace: NS, chart: ./c, secrets: [sealed.yaml]}
- {name: from-environment, namespace: NS, chart: ./c, values: [{color: {{ .Values.shade }} }]}
- {name: fetched, namespace: NS, chart: ./c, values: [{color: 'ref+file://NS.txt', size: plainly}]}
",
    );
    sandbox.write(
        "plugins/secrets/plugin.yaml",
        "name: secrets\nversion: 4.6.0\ncommand: $HELM_PLUGIN_DIR/run\n",
    );
    sandbox.script("plugins/secrets/run", "rev \"$2\"");
    sandbox.write("repo/sealed.yaml", "noillimrev :roloc\n");
    sandbox.write("repo/env.yaml", "esuertrahc :edahs\n");
    sandbox.write(&format!("repo/{}.txt", sandbox.namespace), "periwinkle");
    let (masked, shown) =
        (preview(&sandbox, Helm::V3, ""), preview(&sandbox, Helm::V3, "--show-secrets"));
    for secret in ["vermillion", "chartreuse", "periwinkle"] {
        assert!(
            shown.stdout.contains(secret) && !format!("{masked:?}").contains(secret),
            "{secret}: {masked:?}"
        );
    }
    assert!(masked.stdout.contains("plainly"), "{masked:?}");
}

#[test]
fn with_a_base_only_this_change_counts() {
    let helmfile = |second: &str, last: &str| {
        format!(
            "releases:\n- {{name: one, namespace: NS, chart: ./c, values: [one.yaml]}}\n- {{name: two, namespace: NS, chart: ./c, values: [{{color: {second} }}]}}\n{last}"
        )
    };
    let dropped = "- {name: three, namespace: NS, chart: ./c}";
    let sandbox = scene(&helmfile("red", dropped));
    sandbox.write("repo/one.yaml", "size: 1");
    sync(&sandbox, Helm::V4, "");
    sandbox.write("repo/one.yaml", "size: 2");
    sandbox.commit("repo");
    assert_eq!(preview(&sandbox, Helm::V4, "--base HEAD --fail-on change").code, 0);

    write_helmfile(&sandbox, &helmfile("blue", "- {name: four, namespace: NS, chart: ./c}"));
    let outcome = preview(&sandbox, Helm::V4, "--base HEAD");
    assert_eq!(
        operations(&outcome),
        json!({"one": "none", "two": "upgrade", "three": "none", "four": "install"})
    );
    assert_eq!(release(&outcome, "one")["objects"][0]["changes"][0]["pending"], true);
    assert_says(&[release(&outcome, "three")["warnings"].to_string()], "leaves it installed");

    write_helmfile(&sandbox, &helmfile("blue", &dropped.replace('}', ", installed: false}")));
    let run = sandbox.rdiff(Helm::V4).within("repo").env("KUBECONFIG", "absent");
    let offline = run.line("helmfile --base HEAD --dry-run -o summary").ok();
    assert!(
        offline.contains("/three is deleted") && offline.contains("0 added, 1 changed, 1 removed"),
        "{offline}"
    );
    assert_eq!(offline.matches("Rendered with no cluster").count(), 1, "{offline}");
}

#[test]
fn only_the_user_can_read_the_copies_of_values() {
    let sandbox = scene(
        r#"releases:
- name: web
  namespace: NS
  chart: ./c
  values: [{color: '{{ exec "sh" (list "-c" "ls -ld $HELM_RDIFF_STAND_IN") | trunc 10 }}'}]
"#,
    );
    let web = release(&preview(&sandbox, Helm::V4, ""), "web");
    let config_map = items(&web["objects"]).iter().find(|object| object["name"] == "web").unwrap();
    assert_eq!(config_map["after"]["data"]["color"], "drwx------");
}
