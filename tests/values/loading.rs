//! Archives, their limits, and the order of CRDs.

use crate::oracle::{DUMP, dumped};
use crate::support::{Helm, Home};
use flate2::{Compression, write::GzEncoder};
use helm_rdiff::io::chart;
use helm_rdiff::object::json;
use helm_rdiff::values::Engine;
use std::io::Read;

fn metadata(name: &str, rest: &str) -> String {
    format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n{rest}")
}

/// A chart whose subchart `db` is packaged and itself holds a subchart.
fn packaged(home: &Home) -> String {
    let db = home.chart_of(&[
        ("Chart.yaml", &metadata("db", "")),
        ("values.yaml", "port: 5432\n"),
        ("crds/db.yaml", "crd: db\n"),
        ("charts/disk/Chart.yaml", &metadata("disk", "")),
        ("charts/disk/values.yaml", "\nsize: 1\n"),
    ]);
    let entries = "dependencies:\n- {name: web, version: 1.x, condition: web.enabled}\n- {name: db, version: 1.x, alias: store}\n";
    let top = home.chart_of(&[
        ("Chart.yaml", &metadata("top", entries)),
        ("crds/z.yaml", "crd: z\n"),
        ("crds/a/b.yaml", "crd: a/b\n"),
        ("crds/a.yaml", "crd: a\n"),
        ("charts/web/Chart.yaml", &metadata("web", "")),
        ("charts/web/crds/web.yaml", "crd: web\n"),
        DUMP,
    ]);
    home.helm(Helm::V3).args(["package", &db, "--destination", &format!("{top}/charts")]).ok();
    top
}

#[test]
fn an_archive_with_packaged_subcharts_reads_like_its_folder() {
    let home = Home::new();
    let folder = packaged(&home);
    home.helm(Helm::V4).args(["package", &folder]).ok();
    for (helm, chart) in [(Helm::V3, "top-1.0.0.tgz"), (Helm::V4, &folder)] {
        let ours = home.rdiff(helm).args(["values", chart, "--output=json"]).run().json();
        assert_eq!(ours, dumped(&home.helm(helm).args(["template", chart]).ok()));
        assert_eq!(ours["store"]["disk"]["size"], 1);
    }
    let shown = home.rdiff(Helm::V3).args(["values", &folder]).ok();
    assert!(
        shown.contains("# chart default, charts/db-1.0.0.tgz/charts/disk/values.yaml:2"),
        "{shown}"
    );
}

#[test]
fn crds_come_in_helms_order_and_only_from_enabled_subcharts() {
    let home = Home::empty();
    let folder = packaged(&home);
    let chart = chart::load(folder.as_ref()).unwrap();
    for (helm, enabled) in [(Helm::V3, true), (Helm::V3, false), (Helm::V4, true)] {
        let printed = home
            .helm(helm)
            .args(["template", &folder, "--include-crds", &format!("--set=web.enabled={enabled}")])
            .ok();
        let theirs: Vec<_> = printed
            .lines()
            .filter_map(|line| line.strip_prefix("# Source: "))
            .filter(|path| path.contains("crds/"))
            .collect();
        let ours = Engine::new(&chart, helm.version())
            .crds(&json!({"web": {"enabled": enabled}}))
            .unwrap();
        assert_eq!(ours.iter().map(|file| file.path.as_str()).collect::<Vec<_>>(), theirs);
        assert_eq!(ours.len(), 4 + usize::from(enabled));
    }
}

/// A chart of one file beside its Chart.yaml. The file's header may claim any size.
fn archive(name: &str, size: usize, content: &[u8]) -> Vec<u8> {
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    let about = metadata("top", "");
    for (name, size, content) in
        [("top/Chart.yaml", about.len(), about.as_bytes()), (name, size, content)]
    {
        let mut header = tar::Header::new_old();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(size as u64);
        header.set_cksum();
        builder.append(&header, content).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

#[test]
fn a_bad_chart_is_refused_with_the_cause() {
    let home = Home::empty();
    let refusal = |path: String| {
        format!("{:#}", anyhow::Error::from(chart::load(path.as_ref()).unwrap_err()))
    };

    // Gzip members may be joined, which makes a large archive without compressing much.
    let mut zeros = Vec::new();
    flate2::read::GzEncoder::new(std::io::repeat(0).take(1 << 20), Compression::fast())
        .read_to_end(&mut zeros)
        .unwrap();
    let bomb = [archive("top/README.md", 200 << 20, &[]), zeros.repeat(101)].concat();
    assert!(refusal(home.write("bomb.tgz", bomb)).contains("more than 100 MiB"));

    let nested =
        (0..40).fold(Vec::new(), |inner, _| archive("top/charts/a.tgz", inner.len(), &inner));
    assert!(refusal(home.write("nested.tgz", nested)).contains("nested more than 32"));
    assert!(
        refusal(home.write("out.tgz", archive("top/../../values.yaml", 0, &[])))
            .contains("out of the chart")
    );
    assert!(refusal(home.write("values.yaml", "a: 1\n")).contains("not a readable chart archive"));
    assert!(
        refusal(home.chart_of(&[("charts/db/values.yaml", "")])).contains("charts/db/Chart.yaml")
    );
    assert!(
        refusal(home.chart_of(&[("Chart.yaml", "name: a\nversion: 1\ndependencies: none\n")]))
            .starts_with("Chart.yaml:3:")
    );

    let odd_alias = metadata("top", "dependencies:\n- {name: a}\n- {name: a, alias: b.c}\n");
    assert!(
        refusal(home.chart_of(&[("Chart.yaml", &odd_alias)])).starts_with("Chart.yaml:6: an alias")
    );

    let looped = home.chart_of(&[("crds/a.yaml", "")]);
    std::os::unix::fs::symlink(".", format!("{looped}/crds/again")).unwrap();
    assert!(refusal(looped).contains("symbolic links"));
}
