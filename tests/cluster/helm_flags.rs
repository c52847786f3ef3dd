//! Adding `rdiff` to a real Helm command line works, whatever its flags and wherever its chart
//! comes from.

use std::collections::HashMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener};

use helm_rdiff::cli::{Cli, Environment, HelmCommandLine};
use helm_rdiff::object::json;
use regex::Regex;

use crate::support::{Helm, Home, Sandbox};

/// Each flag in a command's help, in its long and its short form, with a value if it takes one.
fn flags_of(helm: Helm, command: &str) -> Vec<Vec<String>> {
    let help = Home::empty().helm(helm).args([command, "--help"]).ok();
    let row = Regex::new(r"(?m)^  (?:(-\w), |    )(--[a-z-]+)( \S+)?  ").unwrap();
    let mut flags = Vec::new();
    for found in row
        .captures_iter(help.split_once("\nFlags:").unwrap().1)
        .filter(|found| &found[2] != "--help")
    {
        let value =
            found.get(3).filter(|kind| !kind.as_str().contains("[=")).map(|_| match &found[2] {
                "--output" => "json",
                "--color" | "--colour" => "never",
                "--cascade" => "orphan",
                _ => "1",
            });
        let names = found.get(1).into_iter().chain(found.get(2));
        flags.extend(
            names.map(|name| [name.as_str()].into_iter().chain(value).map(String::from).collect()),
        );
    }
    assert!(flags.len() > 20, "{help}");
    flags
}

#[test]
fn every_flag_of_helms_is_accepted() {
    for helm in Helm::BOTH {
        for (command, rest) in [
            ("upgrade", "web chart"),
            ("rollback", "web 1"),
            ("uninstall", "web"),
            ("install", "web chart"),
        ] {
            for flag in flags_of(helm, command) {
                let words = format!("helm {command} {} {rest}", flag.join(" "));
                let words: Vec<_> = words.split(' ').map(String::from).collect();
                if command != "install" {
                    let parsed = Cli::from_words(words.clone(), &Environment::default(), None);
                    assert!(parsed.is_ok(), "{helm:?}: {words:?}: {}", parsed.unwrap_err());
                }
                if rest == "web chart" {
                    let line = HelmCommandLine::read(words.clone());
                    assert_eq!(
                        line.map(|line| line.words.join(" ")),
                        Some(format!("{command} {rest}")),
                        "{words:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn no_flag_makes_a_write_or_alters_the_render() {
    let template = "{apiVersion: v1, kind: Secret, metadata: {name: a, labels: {revision: r{{ .Release.Revision }}, \
                    seen: s{{ len (lookup \"v1\" \"Secret\" .Release.Namespace \"a\") | min 1 }} }}}";
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        let chart = sandbox.chart(template);
        for _ in 0..2 {
            sandbox
                .helm(helm)
                .args(["upgrade", "-i", "web", &chart, "--disable-openapi-validation"])
                .ok();
        }
        let audit = sandbox.audit();
        let preview = |flags: &str| {
            sandbox
                .rdiff(helm)
                .args(["upgrade", "web", &chart, "--report=diff=seen", "--ignore=kind=Values"])
                .line(flags)
                .ok();
            fs::read_to_string(sandbox.path("seen")).unwrap()
        };
        let plain = preview("");
        assert!(
            plain.contains("+     revision: r3") && plain.contains("\n      seen: s1"),
            "{plain}"
        );
        for flags in [
            "--dry-run=none --hide-secret --output yaml",
            "--dry-run=false -o table --install --create-namespace --atomic --wait --timeout 1s --history-max 1",
            "--dry-run=server --debug -o json --cleanup-on-fail --description --dry-run=none --labels a=b",
            "--set-string --dry-run=none --render-subchart-notes --dependency-update",
        ] {
            assert_eq!(preview(flags), plain, "{helm:?}: {flags}");
        }
        sandbox.rdiff(helm).line("rollback web 1 --dry-run=false --wait --cleanup-on-fail").ok();
        sandbox
            .rdiff(helm)
            .line("uninstall web --dry-run=false --cascade foreground --keep-history")
            .ok();
        assert!(audit.writes().is_empty(), "{:?}", audit.writes());
    }
}

/// What to answer for each path: a media type, a digest and a body.
type Site = HashMap<String, (&'static str, String, Vec<u8>)>;

fn serve(site: Site) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let Some((method, rest)) = head.first().and_then(|line| line.split_once(' ')) else {
                continue;
            };
            let missing = ("text/plain", String::new(), Vec::new());
            let found = site.get(rest.split([' ', '?']).next().unwrap());
            let (status, (media, digest, body)) =
                found.map_or((404, &missing), |found| (200, found));
            let head = format!(
                "HTTP/1.1 {status} -\r\nContent-Type: {media}\r\nDocker-Content-Digest: {digest}\r\n\
                 Content-Length: {}\r\nConnection: close\r\n\r\n",
                body.len()
            );
            stream
                .write_all(&[head.as_bytes(), if method == "HEAD" { &[] } else { body }].concat())
                .ok();
        }
    });
    address
}

/// A chart repository and a registry, which both hold this archive as `example` 1.0.0.
fn publish(home: &Home, archive: Vec<u8>) -> SocketAddr {
    let mut site = Site::new();
    let mut add = |paths: &[&str], media, body: Vec<u8>| {
        let digest =
            format!("sha256:{}", &home.program("sha256sum").stdin(body.clone()).ok()[..64]);
        for path in paths {
            site.insert(path.replace("DIGEST", &digest), (media, digest.clone(), body.clone()));
        }
        json!({"mediaType": media, "digest": digest, "size": body.len()})
    };
    let bytes = |value: helm_rdiff::object::Value| value.to_string().into_bytes();
    let metadata = json!({"apiVersion": "v2", "name": "example", "version": "1.0.0", "urls": ["example-1.0.0.tgz"]});
    let blob = "/v2/example/blobs/DIGEST";
    let layer = add(
        &[blob, "/example-1.0.0.tgz"],
        "application/vnd.cncf.helm.chart.content.v1.tar+gzip",
        archive,
    );
    let config = add(&[blob], "application/vnd.cncf.helm.config.v1+json", bytes(metadata.clone()));
    let manifest = bytes(json!({"schemaVersion": 2, "config": config, "layers": [layer]}));
    add(
        &["/v2/example/manifests/1.0.0", "/v2/example/manifests/DIGEST"],
        "application/vnd.oci.image.manifest.v1+json",
        manifest,
    );
    add(
        &["/v2/example/tags/list"],
        "application/json",
        bytes(json!({"name": "example", "tags": ["1.0.0"]})),
    );
    add(
        &["/index.yaml"],
        "text/yaml",
        bytes(json!({"apiVersion": "v1", "entries": {"example": [metadata]}})),
    );
    serve(site)
}

#[test]
fn a_chart_may_come_from_anywhere_and_values_from_standard_input() {
    for helm in Helm::BOTH {
        let sandbox = Sandbox::new();
        let folder = sandbox
            .chart("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {color: {{ .Values.color }} }}");
        sandbox
            .helm(helm)
            .args(["install", "web", &folder, "--set=color=red", "--disable-openapi-validation"])
            .ok();
        sandbox.helm(helm).args(["package", &folder]).ok();
        let address = publish(&sandbox, fs::read(sandbox.path("example-1.0.0.tgz")).unwrap());
        sandbox.helm(helm).line(&format!("repo add shelf http://{address}")).ok();
        for source in [
            folder.clone(),
            "example-1.0.0.tgz".into(),
            format!("http://{address}/example-1.0.0.tgz"),
            format!("example --repo http://{address} --version ^1"),
            "shelf/example".into(),
            format!("oci://{address}/example --plain-http --version 1.0.0"),
            format!("oci://{address}/example --plain-http --dry-run"),
        ] {
            let shown = sandbox
                .rdiff(helm)
                .line("upgrade web -f -")
                .line(&source)
                .stdin("color: blue")
                .ok();
            assert!(shown.contains("color: blue"), "{helm:?}, {source}: {shown}");
            assert_eq!(
                shown.contains("color: red"),
                !source.contains("--dry-run"),
                "{helm:?}, {source}: {shown}"
            );
        }
    }
}
