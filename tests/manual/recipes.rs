//! Follows the guide and each recipe, against a real cluster.

use crate::page::{self, Reader};
use crate::support::{Cluster, Helm, Home, ROOT, Sandbox};
use std::fs;

const PAGE: &str = "docs/recipes.md";
const HELMFILE: &str = "environments: {prod: {}}
---
releases: [{name: shop, chart: ./shop, values: [prod.yaml]}]
";
const FLUX: &str = "
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: repo, namespace: NS}
spec: {interval: 1m, url: 'http://127.0.0.1:1/repo.git', ref: {branch: main}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: root, namespace: NS}
spec: {interval: 1m, path: ./clusters/prod, prune: true, sourceRef: {kind: GitRepository, name: repo}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop, namespace: NS}
spec:
  interval: 1m
  chart: {spec: {chart: ./shop, sourceRef: {kind: GitRepository, name: repo}}}
  values:
";

fn recipe<'a>(sandbox: &'a Sandbox, helm: Helm, heading: &str) -> Reader<'a> {
    Reader::new(sandbox, helm, page::section(PAGE, heading))
}

/// The example chart, without the CRD that all tests of a cluster would share.
fn write_chart(sandbox: &Sandbox) {
    for file in ["Chart", "values", "templates/deployment", "templates/settings"] {
        let text = page::read(&format!("examples/shop/{file}.yaml"));
        sandbox.write(&format!("repo/shop/{file}.yaml"), text);
    }
    sandbox.write("repo/prod.yaml", "logLevel: warn\n");
    sandbox.write("repo/helmfile.yaml", HELMFILE);
}

fn install(sandbox: &Sandbox, helm: Helm) {
    sandbox.helm(helm).within("repo").line("install shop ./shop -f prod.yaml").ok();
}

fn installed(helm: Helm) -> Sandbox {
    let sandbox = Sandbox::new();
    write_chart(&sandbox);
    install(&sandbox, helm);
    sandbox
}

fn scale(sandbox: &Sandbox, replicas: u32) {
    sandbox.kubectl().line(&format!("scale deployment/shop --replicas {replicas}")).ok();
}

fn live(sandbox: &Sandbox, path: &str) -> String {
    sandbox.kubectl().line("get deployment/shop").arg(format!("-o=jsonpath={{{path}}}")).ok()
}

fn image(sandbox: &Sandbox) -> String {
    live(sandbox, ".spec.template.spec.containers[0].image")
}

fn written(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.path("repo").join(name)).unwrap()
}

#[test]
fn no_recipe_lacks_a_test() {
    let (page, tests) = (page::read(PAGE), include_str!("recipes.rs"));
    for heading in page.lines().filter_map(|line| line.strip_prefix("## ")) {
        assert!(tests.contains(&format!("{heading:?}")), "no test follows {heading:?}");
    }
}

#[test]
fn the_guide() {
    let sandbox = Sandbox::with(Cluster::start(&[]), Home::empty());
    // A checkout that is built already, so that installing it compiles nothing.
    fs::create_dir_all(sandbox.path("repo/bin")).unwrap();
    sandbox.program("cp").args([crate::support::BINARY, "repo/bin"]).ok();
    let sources = ["plugin.yaml", "scripts", "examples"].map(|name| format!("{ROOT}/{name}"));
    sandbox.program("cp").arg("-R").args(sources).arg("repo").ok();

    let mut guide = Reader::new(&sandbox, Helm::V4, page::read("docs/guide.md"));
    for _ in ["plugin install", "install", "scale"] {
        guide.run(0);
    }
    let report = guide.run(0);
    guide.assert_sample("default", &report.stdout);
    assert!(guide.run(3).stderr.contains("Error: plugin \"rdiff\" exited with error"));
}

#[test]
fn review_a_chart_bump() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        write_chart(&sandbox);
        let service = |path: &str, defaults: &str| {
            let template = format!(
                "apiVersion: v1\nkind: Service\nmetadata: {{name: shop}}\n\
                 spec:\n  ports: [{{port: 80}}]\n  type: {{{{ .Values.{path} }}}}\n"
            );
            sandbox.write("repo/shop/templates/service.yaml", template);
            let values = page::read("examples/shop/values.yaml") + defaults;
            sandbox.write("repo/shop/values.yaml", values);
        };
        service("service.type", "service: {type: LoadBalancer}");
        sandbox.write("repo/prod.yaml", "service:\n  type: ClusterIP\n");
        install(&sandbox, helm);
        service("service.spec.type", "service: {spec: {type: LoadBalancer}}");

        let mut recipe = recipe(&sandbox, helm, "Review a chart bump");
        let summary = recipe.run(0);
        recipe.assert_sample("prod", &summary.stdout);
        recipe.run(0);
        assert!(written(&sandbox, "bump.html").contains("the chart changes Service shop"));
        recipe.attempt(3);
        sandbox.write("repo/prod.yaml", "service: {spec: {type: ClusterIP}}");
        recipe.run(0);
    }
}

#[test]
fn comment_on_a_pull_request() {
    for helm in Helm::BOTH {
        let sandbox = installed(helm);
        let set_values = |values: &str| {
            sandbox.write("repo/prod.yaml", values);
            let objects = FLUX.replace("NS", &sandbox.namespace);
            sandbox.write("repo/clusters/prod/all.yaml", format!("{objects}    {values}\n"));
        };
        set_values("{logLevel: pending}");
        for line in ["init", "add .", "commit -m Base", "update-ref refs/remotes/origin/main HEAD"]
        {
            let git = sandbox.program("git").within("repo");
            git.line("-c user.name=Test -c user.email=test@example.test").line(line).ok();
        }
        set_values("{logLevel: pending, version: 1.5.0}");
        fs::copy(&sandbox.reader.kubeconfig, &sandbox.admin.kubeconfig).unwrap();

        let mut recipe = recipe(&sandbox, helm, "Comment on a pull request");
        let mut comments_on_the_image_alone = || {
            recipe.run(0);
            let comment = written(&sandbox, "comment.md");
            assert!(comment.contains("shop:1.5.0") && !comment.contains("level ="), "{comment}");
            fs::remove_file(sandbox.path("repo/comment.md")).unwrap();
        };
        for _ in ["upgrade", "helmfile", "flux"] {
            comments_on_the_image_alone();
        }
        fs::remove_file(&sandbox.admin.kubeconfig).unwrap();
        comments_on_the_image_alone();
    }
}

#[test]
fn gate_a_deploy() {
    let sandbox = installed(Helm::V3);
    let want = |version: &str| sandbox.write("repo/prod.yaml", format!("version: {version}\n"));
    let mut recipe = recipe(&sandbox, Helm::V4, "Gate a deploy");

    want("1.5.0");
    scale(&sandbox, 8);
    recipe.attempt(3);
    assert_eq!(image(&sandbox), "example.test/shop:1.4.0");
    scale(&sandbox, 3);
    recipe.run(0);
    assert_eq!(image(&sandbox), "example.test/shop:1.5.0");

    // First with Helm, and then with helmfile.
    for approved in ["1.6.0", "1.7.0"] {
        recipe.run(0);
        want(approved);
        recipe.run(0);
        want("6.6.6");
        assert!(recipe.attempt(1).stderr.contains("it is not the approved one"));
        want(approved);
        recipe.run(0);
        assert_eq!(image(&sandbox), format!("example.test/shop:{approved}"));
    }
}

#[test]
fn handle_a_hot_fix() {
    for helm in Helm::BOTH {
        let sandbox = installed(helm);
        scale(&sandbox, 8);
        let mut recipe = recipe(&sandbox, helm, "Handle a hot-fix");
        assert!(recipe.run(3).stdout.contains("spec.replicas is 8"));
        recipe.run(3);
        recipe.run(0);
        assert_eq!(live(&sandbox, ".spec.replicas"), "8");

        scale(&sandbox, 20);
        recipe.run(3);
        recipe.run(0);
        assert_eq!(live(&sandbox, ".spec.replicas"), "8");
    }
}

#[test]
fn get_past_a_blocker() {
    for helm in Helm::BOTH {
        let sandbox = installed(helm);
        let template = "shop/templates/deployment.yaml";
        let relabelled = written(&sandbox, template).replace("app:", "site:");
        sandbox.write(&format!("repo/{template}"), relabelled);

        let mut recipe = recipe(&sandbox, helm, "Get past a blocker");
        let report = recipe.run(3);
        recipe.assert_sample("prod", &report.stdout);
        std::thread::scope(|scope| {
            scope.spawn(|| finish_orphaning(&sandbox));
            recipe.run(0);
        });
        recipe.run(0);
        assert_eq!(live(&sandbox, ".spec.selector.matchLabels.site"), "shop");
    }
}

/// Does the garbage collector's part, as the test cluster runs no controllers.
fn finish_orphaning(sandbox: &Sandbox) {
    crate::support::wait_until("the Deployment is being deleted", || {
        live(sandbox, ".metadata.finalizers").contains("orphan")
    });
    let patch = r#"{"metadata": {"finalizers": null}}"#;
    sandbox.kubectl().line("patch deployment/shop --type merge --patch").arg(patch).ok();
}

#[test]
fn move_a_release_to_server_side_apply() {
    let sandbox = installed(Helm::V3);
    scale(&sandbox, 8);
    let mut recipe = recipe(&sandbox, Helm::V4, "Move a release to server-side apply");
    assert!(recipe.run(3).stdout.contains("spec.replicas is owned by kubectl"));
    recipe.run(0);
    recipe.run(0);
    assert_eq!(live(&sandbox, ".spec.replicas"), "3");
    let later = sandbox.rdiff(Helm::V4).within("repo").line("upgrade shop ./shop -o plan").run();
    assert_eq!(later.json()["releases"][0]["method"], "server-side");
}

#[test]
fn check_drift_nightly() {
    // It looks at every namespace, and so would see the other tests' releases.
    let sandbox = Sandbox::with(Cluster::start(&[]), Home::new());
    write_chart(&sandbox);
    install(&sandbox, Helm::V3);
    scale(&sandbox, 8);
    fs::copy(&sandbox.reader.kubeconfig, &sandbox.admin.kubeconfig).unwrap();

    let heading = "Check drift nightly";
    let mut recipe = recipe(&sandbox, Helm::V3, heading);
    recipe.attempt(3);
    assert!(written(&sandbox, "drift.xml").contains("<failure"));
    assert!(written(&sandbox, "drift.html").contains("spec.replicas"));
    sandbox.write("repo/.rdiff.yaml", page::blocks(&page::section(PAGE, heading), "yaml")[0]);
    recipe.run(0);
}
