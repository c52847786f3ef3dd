//! The plugin entries that `setup` adds, and completion.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::support::{BINARY, Helm, Home};

fn plugins(home: &Home, helm: Helm) -> Vec<String> {
    let listed = home.helm(helm).line("plugin list").ok();
    let mut names: Vec<_> = listed
        .lines()
        .skip(1)
        .filter_map(|row| Some(row.split_whitespace().next()?.into()))
        .collect();
    names.sort();
    names
}

/// A PATH on which `helm` is this Helm.
fn path_with(helm: Helm) -> String {
    format!("{}:/usr/bin:/bin", Path::new(&helm.path()).parent().unwrap().display())
}

#[test]
fn the_name_diff_comes_and_goes() {
    for helm in Helm::BOTH {
        let home = Home::new();
        home.rdiff(helm).line("setup diff").ok();
        home.binary(helm).line("setup diff").ok();
        assert_eq!(plugins(&home, helm), ["diff", "rdiff"]);
        let version = env!("CARGO_PKG_VERSION");
        assert_eq!(home.helm(helm).line("diff version").ok(), format!("3.15.11+rdiff.{version}\n"));
        assert_eq!(home.rdiff(helm).line("version").ok(), format!("{version}\n"));
        home.helm(helm).line("diff setup diff --remove").ok();
        assert!(home.rdiff(helm).line("setup diff --remove").ok().contains("was not set up"));
        assert_eq!(plugins(&home, helm), ["rdiff"]);
    }
}

#[test]
fn an_installed_helm_diff_is_left_alone() {
    for helm in Helm::BOTH {
        let home = Home::new();
        home.write(
            "plugins/helm-diff/plugin.yaml",
            "name: \"diff\"\nversion: 3.15.11\ncommand: echo theirs\n",
        );
        let outcome = home.rdiff(helm).line("setup diff --force").run();
        assert!(
            outcome.code == 1 && outcome.stderr.contains("helm plugin uninstall diff"),
            "{outcome:?}"
        );
        home.rdiff(helm).line("setup diff --remove").ok();
        assert_eq!(home.helm(helm).arg("diff").ok(), "theirs\n");
    }
}

#[test]
fn the_post_renderer_is_not_added_where_it_would_disable_helm_3() {
    let home = Home::new();
    for (helm, advice) in [(Helm::V3, "plugins/rdiff/bin/helm-rdiff"), (Helm::V4, "is Helm 3")] {
        let path = format!("{}:{}", path_with(Helm::V4), path_with(Helm::V3));
        let outcome = home.rdiff(helm).line("setup post-renderer").env("PATH", path).run();
        assert!(outcome.code == 1 && outcome.stderr.contains(advice), "{outcome:?}");
        assert_eq!(plugins(&home, Helm::V3), ["rdiff"]);
    }
    home.rdiff(Helm::V4)
        .line("setup post-renderer")
        .env("PATH", Path::new(&Helm::V4.path()).parent().unwrap())
        .ok();
    assert_eq!(plugins(&home, Helm::V4), ["rdiff", "rdiff-post-render"]);
    home.binary(Helm::V3).line("setup post-renderer --remove").ok();
    assert_eq!(plugins(&home, Helm::V3), ["rdiff"]);
}

#[test]
fn both_entries_outlast_an_update_and_a_move_but_not_an_uninstall() {
    let home = Home::new();
    let chart = home.chart("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}");
    home.rdiff(Helm::V4).line("setup diff").ok();
    home.helm(Helm::V4).line("diff setup post-renderer --force").ok();
    fs::rename(home.path("plugins"), home.path("moved")).unwrap();
    let helm = || home.helm(Helm::V4).env("HELM_PLUGINS", home.path("moved"));
    let render = || helm().args(["template", &chart, "--post-renderer=rdiff-post-render"]).ok();
    assert!(render().contains("name: a"));

    // An update puts another binary at the same path.
    let binary = home.path("moved/rdiff/bin/helm-rdiff");
    fs::remove_file(&binary).unwrap();
    symlink("/bin/echo", &binary).unwrap();
    assert_eq!(helm().line("diff version").ok(), "version\n");
    assert_eq!(
        home.path("moved/rdiff-post-render/helm-rdiff").canonicalize().unwrap(),
        binary.canonicalize().unwrap()
    );

    helm().line("plugin uninstall rdiff").ok();
    assert_eq!(fs::read_dir(home.path("moved")).unwrap().count(), 0);
}

#[test]
fn helm_completes_commands_flags_and_values() {
    for helm in Helm::BOTH {
        let home = Home::new();
        home.rdiff(helm).line("setup diff").ok();
        for (typed, wanted) in [
            ("rdiff dr", &["drift"][..]),
            ("diff upgrade web chart --detail", &["--detailed-exitcode"]),
            ("rdiff upgrade --fail-on d", &["drift", "delete", "data-loss", "deletion"]),
            ("rdiff drift --output ma", &["markdown"]),
            ("rdiff setup ''", &["diff", "post-renderer"]),
            ("rdiff upgrade web ''", &[]),
        ] {
            let printed = home.helm(helm).arg("__complete").line(typed).ok();
            let offered: Vec<_> = printed.lines().filter(|line| !line.starts_with(':')).collect();
            assert_eq!(offered, wanted, "{helm:?}: {typed}");
        }
    }
}

#[test]
fn bash_completes_the_bare_binary() {
    let script = format!(
        "eval \"$({BINARY} completion bash)\"; read -ra words < <(complete -p helm-rdiff)\n\
         COMP_WORDS=(helm-rdiff upgrade --detail) COMP_CWORD=2\n\
         \"${{words[-2]}}\" helm-rdiff --detail upgrade; echo \"${{COMPREPLY[@]}}\""
    );
    assert_eq!(Home::empty().program("bash").args(["-c", &script]).ok(), "--detailed-exitcode\n");
}
