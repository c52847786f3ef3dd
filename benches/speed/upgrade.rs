//! Measures `upgrade` against its floor, Helm's render alone, and against helm-diff.

use std::path::Path;

use helm_rdiff::object::json;

use crate::Options;
use crate::lab::{Figures, Job, Lab, Program};
use crate::support::{Home, Record};
use crate::table::{self, distance, geometric_mean, time_ratio, times};
use crate::workloads::Workload;

const COLUMNS: [&str; 6] = ["Render", "rdiff", "Read-only", "No change", "helm-diff", "Three-way"];
const RENDER: usize = 0;
const RDIFF: usize = 1;
const READ_ONLY: usize = 2;
const NO_CHANGE: usize = 3;
const HELM_DIFF: usize = 4;
const THREE_WAY: usize = 5;

type Row = [Option<Figures>; COLUMNS.len()];

/// A chart's name, and its row for each delay.
type Results = Vec<(String, Vec<Row>)>;

pub fn generated(options: &Options) {
    use Workload::{Kilobytes, Objects};
    let home = Home::empty();
    let workloads = [Objects(10), Objects(300), Objects(3000), Kilobytes(100), Kilobytes(1000)];
    let chosen = workloads.into_iter().filter(|workload| options.wants(*workload));
    let results: Results =
        chosen.map(|workload| measure(options, &workload.write(&home))).collect();
    report("Generated workloads", options, &results);

    let row = |workload: Workload| {
        results.iter().find(|(name, _)| *name == workload.name()).map(|(_, rows)| rows)
    };
    let mut growth = Vec::new();
    for (small, large) in [(Objects(300), Objects(3000)), (Kilobytes(100), Kilobytes(1000))] {
        let Some((from, to)) = row(small).zip(row(large)) else { continue };
        for ((from, to), delay) in from.iter().zip(to).zip(&options.delays) {
            let memory = || Some(to[RDIFF]?.megabytes? / from[RDIFF]?.megabytes?);
            let ratios = [
                time_ratio(to[RDIFF], from[RDIFF]),
                time_ratio(to[READ_ONLY], from[READ_ONLY]),
                memory(),
            ];
            growth.push((
                format!("{} to {}, {}", small.name(), large.name(), distance(*delay)),
                ratios.map(times).into(),
            ));
        }
    }
    if !growth.is_empty() {
        table::print(
            "Growth with ten times the input",
            &["Time", "Time, read-only", "Memory"],
            growth,
        );
    }
}

pub fn charts(options: &Options) {
    let results: Results =
        options.charts.iter().map(|folder| measure(options, &options.from.join(folder))).collect();
    report("Charts", options, &results);
}

fn measure(options: &Options, folder: &Path) -> (String, Vec<Row>) {
    let name = folder.file_name().unwrap().display().to_string();
    eprintln!("Measuring {name}");
    let mut lab = Lab::new(options);
    std::os::unix::fs::symlink(folder, lab.sandbox.path("chart")).unwrap();
    lab.prepare("install rel chart/old -f chart/values.yaml --no-hooks");
    let stored = Record::newest(lab.sandbox.api(), &lab.sandbox.namespace).unwrap().release;
    let history = json!([{
        "name": "rel", "namespace": stored["namespace"], "version": 1,
        "info": {"status": "deployed"}, "chart": {"metadata": stored["chart"]["metadata"]},
    }]);
    let history = lab.sandbox.write("history.json", history.to_string());

    let upgrade = "upgrade rel chart/new -f chart/values.yaml";
    let jobs = [
        Job::new(Program::Helm, &format!("{upgrade} --dry-run=server --output json"))
            .env("HELM_DRIVER", "memory")
            .env("HELM_MEMORY_DRIVER_DATA", history),
        Job::new(Program::Rdiff, upgrade),
        Job::new(Program::Rdiff, upgrade).env("KUBECONFIG", &lab.sandbox.reader.kubeconfig),
        Job::new(Program::Rdiff, &upgrade.replace("new", "old")),
        Job::new(Program::HelmDiff, upgrade),
        Job::new(Program::HelmDiff, &format!("{upgrade} --three-way-merge")),
    ];
    let at_delay = |delay: &u64| {
        lab.set_delay(*delay);
        jobs.each_ref().map(|job| lab.measure(job))
    };
    (name, options.delays.iter().map(at_delay).collect())
}

fn report(subject: &str, options: &Options, results: &Results) {
    if results.is_empty() {
        return;
    }
    let cells = |index: usize, cell: fn(Option<Figures>) -> String| {
        results.iter().map(move |(name, rows)| (name.clone(), rows[index].map(cell).to_vec()))
    };
    for (index, delay) in options.delays.iter().enumerate() {
        table::print(
            &format!("{subject}: seconds, {}", distance(*delay)),
            &COLUMNS,
            cells(index, table::seconds),
        );

        let pairs = [
            (THREE_WAY, RDIFF),
            (HELM_DIFF, RDIFF),
            (RDIFF, RENDER),
            (READ_ONLY, RENDER),
            (NO_CHANGE, RENDER),
        ];
        let header = pairs.map(|(over, under)| format!("{} / {}", COLUMNS[over], COLUMNS[under]));
        let ratio = |rows: &[Row], (over, under): (usize, usize)| {
            time_ratio(rows[index][over], rows[index][under])
        };
        let each = results.iter().map(|(name, rows)| {
            (name.clone(), pairs.map(|pair| times(ratio(rows, pair))).to_vec())
        });
        let means = pairs
            .map(|pair| times(geometric_mean(results.iter().map(|(_, rows)| ratio(rows, pair)))));
        let rows = each.chain([("**Geometric mean**".to_string(), means.to_vec())]);
        table::print(
            &format!("{subject}: ratios of time, {}", distance(*delay)),
            &header.each_ref().map(String::as_str),
            rows,
        );
    }
    table::print(
        &format!("{subject}: the plugin's own peak memory in MB"),
        &COLUMNS,
        cells(0, table::megabytes),
    );
    table::print(
        &format!("{subject}: requests, Helm's included"),
        &COLUMNS,
        cells(0, table::requests),
    );
}
