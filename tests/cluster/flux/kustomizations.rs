//! From the entry folder to a HelmRelease and its values.

use super::scene::*;
use helm_rdiff::object::json;

const PATCH: &str = "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: any}, spec: {values: {KEY: patched}}}";

#[test]
fn nested_kustomizations_components_and_patches_all_count() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    let patches = |key: &str| json!([{"patch": PATCH.replace("KEY", key), "target": {"kind": "HelmRelease"}}]);
    scene.put(
        "part/kustomization.yaml",
        &json!({"kind": "Component", "patches": patches("component")}).to_string(),
    );
    let of_children =
        json!([{"op": "add", "path": "/spec/patches", "value": patches("parent")}]).to_string();
    let of_children = json!([{"patch": of_children, "target": {"kind": "Kustomization"}}]);
    scene.kustomization(
        "cluster/team",
        "team",
        &format!("path: ./team, prune: true, patches: {of_children}"),
    );
    scene.kustomization("team/deep/shop", "shop", "path: ./shop, prune: true, targetNamespace: NS, namePrefix: my-, components: [../part, ../absent], ignoreMissingComponents: true");
    scene.put("team/.sourceignore", "skipped.yaml");
    scene.put("team/skipped.yaml", "a: 1");
    scene.flux_object("base/shop", "HelmRelease shop", FROM_REPOSITORY);
    scene.put(
        "base/shop.yaml",
        &scene.read("base/shop.yaml").replace(&scene.namespace, "elsewhere"),
    );
    scene.put("shop/kustomization.yml", "resources: [../base/shop.yaml]");

    let outcome = scene.foretold();
    assert_eq!(operations(&outcome), json!([["my-shop", "install"], ["web", "drift"]]));
    let expected = json!({"component": "patched", "parent": "patched", "size": "small"});
    assert_eq!(result(&outcome, "my-shop")["data"]["values"], expected.to_string());
}

#[test]
fn variables_are_substituted_in_the_text() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.create("{apiVersion: v1, kind: Secret, metadata: {name: live}, stringData: {WORD: lost, HOST: \"a.b.example\\n\"}}");
    scene.put("cluster/settings.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: NS}, data: {WORD: Hello, COUNT: '3'}}");
    let sources = "[{kind: Secret, name: live}, {kind: ConfigMap, name: settings}, {kind: ConfigMap, name: absent, optional: true}]";
    scene.apps(&format!(
        "prune: true, postBuild: {{substitute: {{DIR: a/b/c}}, substituteFrom: {sources}}}"
    ));
    // The Kustomization needs its variables before the release does.
    scene.foretold();
    let cases = [
        ("${COUNT}", json!(3)),
        ("$WORD $${WORD} $$ ${#WORD}", json!("$WORD ${WORD} $ 5")),
        ("${NONE:=${WORD,,}}-${NONE:-b}-${NONE=c}-${WORD:=d}", json!("hello-b-c-Hello")),
        ("${WORD^^} ${WORD,} ${DIR^}", json!("HELLO hello A/b/c")),
        ("${WORD:1:3} ${WORD:2} x${WORD:9}", json!("ell llo x")),
        (
            "${HOST#*.} ${HOST##*.} ${HOST%.*} ${HOST%%.*} ${DIR##*/}",
            json!("b.example example a.b a c"),
        ),
        (
            "${WORD/l/L} ${WORD//l/} ${WORD/#H/J} ${WORD/%o/} ${DIR//\\//-}",
            json!("HeLlo Heo Jello Hello a-b-c"),
        ),
    ];
    scene.settings(&format!("values: {}", json!({"all": cases.each_ref().map(|case| case.0)})));
    assert_eq!(values(&scene.foretold())["all"], json!(cases.map(|case| case.1)));
}

#[test]
fn values_from_merge_in_their_order_below_the_inline_ones() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.create("{apiVersion: v1, kind: Secret, metadata: {name: live}, stringData: {values.yaml: '{map: {b: secret, c: secret}, list: [2]}'}}");
    scene.put("cluster/.github/not-an-object.yaml", "on: push");
    scene.put("apps/own.txt", "{map: {a: own, b: own}, list: [1, 1]}");
    scene.put("apps/names.txt", "nameReference: [{kind: ConfigMap, fieldSpecs: [{path: spec/valuesFrom/name, kind: HelmRelease}]}]");
    scene.put("apps/kustomization.yaml", "{namespace: NS, resources: [source.yaml, web.yaml], configurations: [names.txt], configMapGenerator: [{name: own, files: [v=own.txt]}]}");
    scene.settings("values: {map: {c: inline}, size: null}, valuesFrom: [{kind: ConfigMap, name: own, valuesKey: v}, {kind: Secret, name: live}, \
        {kind: Secret, name: absent, optional: true}, {kind: Secret, name: live, valuesKey: absent, optional: true}]");
    assert_eq!(
        values(&scene.foretold()),
        json!({"map": {"a": "own", "b": "secret", "c": "inline"}, "list": [2]})
    );
}

#[test]
fn a_target_path_is_set_as_helms_flags_do() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.create(r#"{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {number: '12345678', quoted: '"7"', odd: 'a,b={c}', word: set}}"#);
    let entries = [
        ("number", "a"),
        ("quoted", "list[1].b"),
        ("odd", "odd, literal: true"),
        ("word", "top"),
        ("word", "map.key"),
    ];
    let entries = entries.map(|(key, path)| {
        format!(
            "{{kind: ConfigMap, name: c, valuesKey: {key}, targetPath: {}}}",
            path.replace("list[1].b", "'list[1].b'")
        )
    });
    for (inline, last) in [("", "set"), ("map: {key: inline}", "inline")] {
        scene.settings(&format!(
            "values: {{top: inline, {inline}}}, valuesFrom: [{}]",
            entries.join(", ")
        ));
        let outcome = scene.foretold();
        let expected = json!({"a": 12_345_678, "list": [null, {"b": "7"}], "odd": "a,b={c}", "top": "inline", "map": {"key": last}, "size": "small"});
        assert_eq!(
            (values(&outcome), &result(&outcome, "web")["data"]["kind"]),
            (expected, &json!("int64"))
        );
    }
    // Here the inline map has not been copied yet, and so is written to.
    scene.settings(&format!("values: {{map: {{key: inline}}}}, valuesFrom: [{}]", entries[4]));
    assert_eq!(values(&scene.foretold())["map"]["key"], "set");
}

#[test]
fn a_release_sees_the_crds_of_those_that_it_depends_on() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.publish(
        "operator",
        "1.0.0",
        &[("crds/gadget.yaml", &crate::fixtures::crd("NS.test", "size"))],
    );
    scene.flux_object(
        "first/operator",
        "HelmRelease operator",
        &FROM_REPOSITORY.replace("case", "operator"),
    );
    scene.kustomization("cluster/first", "first", "path: ./first, prune: true, wait: true");
    scene.kustomization(
        "cluster/then",
        "then",
        "path: ./then, prune: true, dependsOn: [{name: first}]",
    );
    let gadget = "{apiVersion: NS.test/v1, kind: Gadget, metadata: {name: g}}";
    scene.flux_object(
        "then/user",
        "HelmRelease user",
        &format!("{FROM_REPOSITORY}, values: {{raw: '{gadget}'}}"),
    );
    assert_eq!(result(&scene.foretold(), "g")["kind"], "Gadget");
}
