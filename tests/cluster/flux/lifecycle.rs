//! Whether Flux acts at all, and when it uninstalls.

use super::scene::*;
use crate::fixtures::assert_says;
use crate::support::{Helm, Record, text};
use helm_rdiff::object::json;

/// What the report is to say, and how to bring that about.
type Way = (&'static str, fn(&Scene));

const SUSPEND: &str = r#"--field-manager=flux --type=merge --patch '{"spec": {"suspend": true}}'"#;

#[test]
fn a_new_option_alone_deploys_nothing() {
    let scene = Scene::deployed(FROM_REPOSITORY);
    scene.settings("values: {a: 1}, upgrade: {force: true, disableHooks: true}");
    let outcome = scene.foretold();
    assert_eq!((operations(&outcome), results(&outcome)), (json!([["web", "drift"]]), vec![]));
    let shown = scene.run("--detailed-exitcode");
    assert!(
        shown.code == 0
            && shown.stdout.contains("no upgrade")
            && shown.stdout.contains("No changes."),
        "{shown:?}"
    );
}

#[test]
fn a_suspension_holds_a_change_back_wherever_it_is_set() {
    let ways: [Way; 3] = [
        ("HelmRelease", |scene| scene.settings("values: {a: 2}, suspend: true")),
        ("HelmRelease", |scene| {
            drop(scene.kubectl().line("patch helmrelease web").line(SUSPEND).ok())
        }),
        ("Kustomization", |scene| {
            drop(scene.kubectl().line("patch kustomization apps").line(SUSPEND).ok())
        }),
    ];
    for (kind, suspend) in ways {
        let scene = Scene::deployed(FROM_REPOSITORY);
        scene.settings("values: {a: 2}");
        suspend(&scene);
        let outcome = scene.foretold();
        assert_eq!(operations(&outcome), json!([["web", "drift"]]));
        assert_says(&findings(&outcome, "undelivered"), &format!("Flux deploys nothing: {kind} "));
    }
}

#[test]
fn an_edited_template_needs_a_new_version() {
    let scene = Scene::deployed(FROM_CHECKOUT);
    assert_eq!(findings(&scene.plan(""), "undelivered"), [""; 0]);
    scene.put("case/templates/all.yaml", &TEMPLATE.replace("EDITION", "edited"));
    let outcome = scene.foretold();
    assert_eq!(operations(&outcome), json!([["web", "drift"]]));
    assert_says(
        &findings(&outcome, "undelivered"),
        "still 1.0.0, although it changed in templates/all.yaml",
    );

    scene.put("case/Chart.yaml", "{apiVersion: v2, name: case, version: 1.0.1}");
    assert_eq!(result(&scene.foretold(), "web")["data"]["edition"], "edited");
}

#[test]
fn a_revision_that_someone_else_made_or_left_pending_is_upgraded_over() {
    for status in ["deployed", "pending-upgrade"] {
        let scene = Scene::deployed(FROM_REPOSITORY);
        // Real Flux would otherwise act at once, and not on the commit.
        scene.settings("values: {a: 1}, suspend: true");
        scene.foretold();
        scene
            .helm(Helm::V4)
            .line("upgrade web served/case-1.0.0.tgz --set-json a=1 --force-conflicts")
            .ok();
        let mut record = Record::newest(scene.api(), &scene.namespace).unwrap();
        record.release["info"]["status"] = status.into();
        record.save(scene.api());
        scene.settings("values: {a: 1}");
        let release = scene.foretold().release();
        assert_eq!((&release["to"]["revision"], &release["blockers"]), (&json!(3), &json!([])));
    }
}

#[test]
fn a_new_name_or_namespace_uninstalls_and_installs() {
    for (settings, name, what) in [
        ("releaseName: site".to_owned(), "site".to_owned(), "release name"),
        (
            "targetNamespace: NS-b, install: {createNamespace: true}".to_owned(),
            "NS-b-web".to_owned(),
            "target namespace",
        ),
        ("storageNamespace: NS-c".to_owned(), "web".to_owned(), "storage namespace"),
    ] {
        let scene = Scene::deployed(FROM_REPOSITORY);
        scene.put(
            "apps/namespace.yaml",
            "{apiVersion: v1, kind: Namespace, metadata: {name: NS-c}}",
        );
        scene.settings(&settings);
        let (outcome, name) = (scene.foretold(), scene.filled(&name));
        assert_eq!(operations(&outcome), json!([["web", "uninstall"], [name, "install"]]));
        assert_says(&findings(&outcome, "reinstall"), what);
        let of_old = if what == "target namespace" { "keep" } else { "delete" };
        assert_eq!(outcome.release()["objects"][0]["action"], of_old);
        assert_eq!(
            text(&result(&outcome, &name)["metadata"]["labels"]["helm.toolkit.fluxcd.io/name"]),
            "web"
        );
    }
}

#[test]
fn a_long_name_is_shortened_with_its_hash() {
    let (scene, long) = (Scene::deployed(FROM_REPOSITORY), "long".repeat(12));
    let spec = format!("{FROM_REPOSITORY}, targetNamespace: NS");
    scene.flux_object("apps/long", &format!("HelmRelease {long}"), &spec);
    let whole = format!("{}-{long}", scene.namespace);
    let hash = helm_rdiff::object::sha256(whole.as_bytes());
    assert_eq!(scene.foretold().release()["name"], format!("{}-{}", &whole[..40], &hash[..12]));
}

#[test]
fn a_new_chart_name_reinstalls_unless_told_otherwise() {
    for (strategy, expected) in [
        ("Reinstall", json!([["web", "uninstall"], ["web", "install"]])),
        ("InPlaceUpdate", json!([["web", "upgrade"]])),
    ] {
        let scene = Scene::deployed(FROM_REPOSITORY);
        scene.publish("other", "1.0.0", &[]);
        scene.release(&format!(
            "{}, upgrade: {{chartNameChangeStrategy: {strategy}}}",
            FROM_REPOSITORY.replace("case", "other")
        ));
        assert_eq!(
            scene.run("--fail-on reinstall").code,
            if strategy == "Reinstall" { 3 } else { 0 }
        );
        assert_eq!(operations(&scene.foretold()), expected);
    }
}

#[test]
fn a_pruned_helm_release_is_an_uninstall() {
    for file in ["apps/web.yaml", "cluster/apps.yaml"] {
        let scene = Scene::deployed(FROM_REPOSITORY);
        scene.remove(file);
        let outcome = scene.foretold();
        assert_eq!(operations(&outcome), json!([["web", "uninstall"]]));
        assert_says(&findings(&outcome, "deletion"), "/web is deleted");
    }
}

#[test]
fn a_release_stays_where_flux_spares_it() {
    let ways: [Way; 3] = [
        ("is not pruned", |scene| scene.apps("prune: false")),
        ("is not pruned", |scene| {
            let mark = "annotate helmrelease web kustomize.toolkit.fluxcd.io/prune=disabled --field-manager=flux";
            scene.kubectl().line(mark).ok();
        }),
        ("is suspended", |scene| {
            drop(scene.kubectl().line("patch helmrelease web").line(SUSPEND).ok())
        }),
    ];
    for (reason, spare) in ways {
        let scene = Scene::deployed(FROM_REPOSITORY);
        spare(&scene);
        if reason == "is not pruned" {
            // A Kustomization may prune by its old spec, if it meets the commit before its parent.
            scene.foretold();
        }
        scene.remove("apps/web.yaml");
        let release = scene.foretold().release();
        assert!(
            release["worthRunning"] == false && text(&release["warnings"][0]).contains(reason),
            "{release}"
        );
        assert!(scene.live("configmap", "web").is_object());
    }
}
