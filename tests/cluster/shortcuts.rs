//! The ways in which a preview saves time change none of its verdicts.

use helm_rdiff::object::{FieldPath, Value, json};

use crate::support::{Audit, Helm, Sandbox};

/// Large enough for an excerpt. Its `spec` has a keyed list, a map with a default, and a rule.
fn large_crd(group: &str) -> Value {
    let object = |properties| json!({"type": "object", "properties": properties});
    let mut spec = object(json!({
        "ports": {
            "type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"],
            "items": {"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}}},
        },
        "limits": {"type": "object", "default": {"cpu": 1}, "properties": {"cpu": {"type": "integer"}}},
        "ruled": {
            "type": "object", "x-kubernetes-validations": [{"rule": "self.size > 0"}],
            "properties": {"size": {"type": "integer"}},
        },
        "nested": object(json!({"inner": object(json!({"a": {"type": "string"}}))})),
    }));
    for nth in 0..40 {
        let text = json!({"type": "string", "description": "Some words. ".repeat(100)});
        spec["properties"][&format!("filler{nth}")] = object(json!({"text": text}));
    }
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("things.{group}")},
        "spec": {
            "group": group, "scope": "Namespaced", "names": {"kind": "Thing", "plural": "things"},
            "versions": [{
                "name": "v1", "served": true, "storage": true,
                "schema": {"openAPIV3Schema": object(json!({"spec": spec}))},
            }],
        },
    })
}

fn patches_of(audit: &Audit, resource: &str) -> usize {
    let requests = audit.requests();
    let patches =
        requests.iter().filter(|own| own.verb == "patch" && own.object.resource == resource);
    patches.filter(|request| !request.object.name.contains("probe")).count()
}

#[test]
fn an_excerpt_of_a_crd_is_judged_as_the_whole_is() {
    const SPEC: &str = "spec.versions[0].schema.openAPIV3Schema.properties.spec.properties";
    // A change below `SPEC`, its exit code, and whether an excerpt is enough.
    let cases = [
        ("added", json!({"type": "string", "pattern": "^a+$"}), 0, true),
        ("ports.items.properties.port", json!({"type": "integer"}), 0, true),
        ("filler3", Value::Null, 0, true),
        ("ruled.properties.added", json!({"type": "string"}), 0, false),
        ("added", json!({"type": "string", "pattern": "("}), 3, false),
        ("added", json!({"type": "array"}), 3, false),
        ("nested.properties.inner.properties.a.default", json!(1), 3, false),
        ("nested.additionalProperties", json!({"type": "string"}), 3, false),
        ("ports.items.properties.name", Value::Null, 3, false),
        ("limits.properties.cpu.type", json!("string"), 3, false),
        ("ruled.properties.size.type", json!("boolean"), 3, false),
    ];
    // No other test's webhook may watch CRDs.
    let cluster = crate::support::Cluster::start(&[]);
    for helm in [Helm::V3, Helm::V4] {
        let sandbox = Sandbox::with(cluster.clone(), crate::support::Home::new());
        let old = large_crd(&format!("{}.test", sandbox.namespace));
        sandbox.install(helm, &format!("{old:#}"));
        for (path, value, code, is_enough) in &cases {
            let mut new = old.clone();
            let field: FieldPath = format!("{SPEC}.{path}").parse().unwrap();
            field.put(&mut new, Some(value.clone()).filter(|value| !value.is_null()));
            let preview = |flags| sandbox.preview(helm, &format!("{new:#}"), flags);

            let audit = sandbox.audit();
            let quick = preview("");
            let whole_tries = patches_of(&audit, "customresourcedefinitions");
            assert_eq!(
                (quick.code, whole_tries == 0),
                (*code, *is_enough),
                "{path}\n{}",
                quick.stdout
            );
            assert_eq!(quick.stdout, preview("--evidence server").stdout, "{path}");
        }
    }
}

#[test]
fn a_second_render_that_starts_early_still_tells_generated_from_changed() {
    let template = |mode: &str| {
        format!(
            "{{apiVersion: v1, kind: Secret, metadata: {{name: tls}}, \
             data: {{crt: {{{{ (genCA \"ca\" 1).Cert | b64enc }}}}, mode: {mode} }} }}"
        )
    };
    for helm in [Helm::V3, Helm::V4] {
        let sandbox = Sandbox::new();
        let [old, new] = ["YQ==", "Yg=="].map(|mode| sandbox.chart(&template(mode)));
        sandbox.helm(helm).args(["install", "rel", &old]).ok();
        let plan =
            sandbox.rdiff(helm).args(["upgrade", "rel", &new, "--output", "plan"]).run().json();
        let secret = &plan["releases"][0]["objects"][0];
        assert_eq!(secret["generated"], json!(["data.crt"]), "{secret}");
        assert_eq!(secret["changes"].as_array().unwrap().len(), 2, "{secret}");
    }
}
