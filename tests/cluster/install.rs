//! Installs the plugin in each documented way, away from the checkout, and runs a real diff with
//! it.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs, thread};

use crate::support::{BINARY, Cluster, Helm, Home, ROOT, Run, Sandbox};

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn without_plugin() -> Sandbox {
    Sandbox::with(Cluster::shared(), Home::empty())
}

/// The folder that holds the archives of the binary under test.
fn archives() -> String {
    static FOLDER: LazyLock<String> = LazyLock::new(|| {
        let out = format!("{}/dist", env!("CARGO_TARGET_TMPDIR"));
        let flags = ["--binary", BINARY, "--platform", "test", "--out", &out];
        Home::empty().program(&format!("{ROOT}/scripts/package")).args(flags).ok();
        out
    });
    FOLDER.clone()
}

/// Serves a file on loopback, and returns its URL.
fn serve(folder: &str, name: &str) -> String {
    let body = fs::read(format!("{folder}/{name}")).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/{name}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let head = format!(
                "HTTP/1.1 200 OK\r\nContent-Type: application/gzip\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                body.len()
            );
            // A client that only wants the head hangs up early.
            stream.write_all(head.as_bytes()).and_then(|()| stream.write_all(&body)).ok();
        }
    });
    url
}

fn assert_diffs(sandbox: &Sandbox, helm: Helm, rdiff: Run) {
    let chart =
        sandbox.chart("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {color: {{ .Values.color }} }}");
    sandbox.helm(helm).args(["upgrade", "--install", "web", &chart, "--set=color=red"]).ok();
    let outcome =
        rdiff.args(["upgrade", "web", &chart, "--set=color=blue", "--detailed-exitcode"]).run();
    assert!(outcome.code == 2 && outcome.stdout.contains("color: blue"), "{outcome:?}");
}

fn assert_uninstalls(sandbox: &Sandbox, helm: Helm) {
    sandbox.rdiff(helm).line("setup diff").ok();
    assert!(sandbox.path("plugins/rdiff-as-diff").exists());
    sandbox.write("plugins/rdiff-post-render/placeholder", "");
    sandbox.write("plugins/unrelated/placeholder", "");
    sandbox.helm(helm).line("plugin uninstall rdiff").ok();
    let left: Vec<_> = fs::read_dir(sandbox.path("plugins"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .collect();
    assert_eq!(left, ["unrelated"]);
}

fn install_archive(helm: Helm, source: &str, flags: &str) {
    let sandbox = without_plugin();
    sandbox.helm(helm).args(["plugin", "install", source]).line(flags).ok();
    assert_diffs(&sandbox, helm, sandbox.rdiff(helm));
    assert_uninstalls(&sandbox, helm);
}

#[test]
fn helm_3_installs_an_archive_from_a_url() {
    install_archive(Helm::V3, &serve(&archives(), &format!("rdiff-{VERSION}-test-helm3.tgz")), "");
}

#[test]
fn helm_4_installs_an_archive_from_a_url() {
    install_archive(
        Helm::V4,
        &serve(&archives(), &format!("rdiff-{VERSION}-test.tgz")),
        "--verify=false",
    );
}

#[test]
fn helm_4_installs_an_archive_from_a_file() {
    install_archive(
        Helm::V4,
        &format!("{}/rdiff-{VERSION}-test.tgz", archives()),
        "--verify=false",
    );
}

#[test]
fn an_unpacked_archive_serves_both_helms() {
    for helm in Helm::BOTH {
        let sandbox = without_plugin();
        fs::create_dir(sandbox.path("plugins")).unwrap();
        sandbox
            .program("tar")
            .args(["-xzf", &format!("{}/rdiff-{VERSION}-test.tgz", archives()), "-C", "plugins"])
            .ok();
        assert_diffs(&sandbox, helm, sandbox.rdiff(helm));
    }
}

#[test]
fn the_checksums_cover_both_archives() {
    let sums = format!("rdiff-{VERSION}-test.sha256");
    let checked = Home::empty()
        .program("sha256sum")
        .args(["--check", &sums])
        .into_command()
        .current_dir(archives())
        .output();
    assert_eq!(String::from_utf8(checked.unwrap().stdout).unwrap().matches(".tgz: OK").count(), 2);
}

#[test]
fn source_without_cargo_says_what_to_do() {
    let home = Home::empty();
    home.write("source/Cargo.toml", "");
    let script = home.write("source/scripts/install", include_str!("../../scripts/install"));
    fs::create_dir(home.path("bin")).unwrap();
    std::os::unix::fs::symlink("/usr/bin/dirname", home.path("bin/dirname")).unwrap();
    let outcome = home.program("/bin/sh").arg(script).env("PATH", home.path("bin")).run();
    assert!(outcome.code == 1 && outcome.stderr.contains("needs cargo"), "{outcome:?}");
}

/// Lets a command in a clean home find Rust, and reuse what earlier builds compiled.
fn with_rust(run: Run) -> Run {
    let folder = |variable, default| {
        env::var(variable).unwrap_or(format!("{}/{default}", env::var("HOME").unwrap()))
    };
    run.env("CARGO_HOME", folder("CARGO_HOME", ".cargo"))
        .env("RUSTUP_HOME", folder("RUSTUP_HOME", ".rustup"))
        .env("CARGO_TARGET_DIR", format!("{}/install", env!("CARGO_TARGET_TMPDIR")))
        .env("CARGO_NET_OFFLINE", "true")
        // This is about installing, so the builds need not be optimised.
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
        .env("CARGO_PROFILE_RELEASE_LTO", "off")
        .timeout(Duration::from_secs(3600))
}

#[test]
#[ignore = "compiles the plugin several times; run scripts/test --long"]
fn every_way_of_building_from_source() {
    for (helm, flags) in [(Helm::V3, ""), (Helm::V4, "--verify=false")] {
        let sandbox = without_plugin();
        let git = |line: &str| {
            sandbox
                .program("git")
                .line("-C source -c user.name=Test -c user.email=test@example.test")
                .line(line)
                .ok()
        };
        sandbox.program("git").args(["clone", ROOT, "source"]).ok();
        git("checkout -B main");
        let source = sandbox.path("source").display().to_string();

        with_rust(sandbox.helm(helm))
            .args(["plugin", "install", &format!("file://{source}")])
            .line(flags)
            .ok();
        assert_diffs(&sandbox, helm, sandbox.rdiff(helm));
        for file in ["source/Cargo.toml", "source/Cargo.lock"] {
            let version = |number| format!("name = \"helm-rdiff\"\nversion = \"{number}\"");
            sandbox.write(
                file,
                fs::read_to_string(sandbox.path(file))
                    .unwrap()
                    .replace(&version(VERSION), &version("99.0.0")),
            );
        }
        git("commit --all --message 'Raise the version'");
        with_rust(sandbox.helm(helm)).line("plugin update rdiff").ok();
        assert!(sandbox.rdiff(helm).arg("version").ok().contains("99.0.0"));
        assert_uninstalls(&sandbox, helm);

        with_rust(sandbox.helm(helm)).args(["plugin", "install", &source]).ok();
        assert_diffs(&sandbox, helm, sandbox.rdiff(helm));
        assert_uninstalls(&sandbox, helm);
        assert!(sandbox.path("source/Cargo.toml").exists(), "uninstalling removed the checkout");

        with_rust(sandbox.program("cargo"))
            .line("install --locked --path source --root installed")
            .ok();
        let installed = sandbox.path("installed/bin/helm-rdiff").display().to_string();
        assert_diffs(&sandbox, helm, sandbox.program(&installed).env("HELM_BIN", helm.path()));
    }
}
