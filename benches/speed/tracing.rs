//! Measures what the extra renders for unread values and for `--why` cost.

use std::path::Path;

use crate::Options;
use crate::lab::{Figures, Job, Lab, Program};
use crate::support::BINARY;
use crate::table::{self, distance, geometric_mean, seconds, time_ratio, times};

const COLUMNS: [&str; 6] =
    ["Earlier", "Now", "Changed values", "With --why", "Now / earlier", "--why / plain"];

type Row = [Option<Figures>; 4];

fn ratios([earlier, now, plain, why]: &Row) -> [Option<f64>; 2] {
    [time_ratio(*now, *earlier), time_ratio(*why, *plain)]
}

pub fn measure(options: &Options) {
    let results: Vec<_> =
        options.charts.iter().map(|folder| chart(options, &options.from.join(folder))).collect();
    for (index, delay) in options.delays.iter().enumerate() {
        let each = results.iter().map(|(name, rows)| {
            let cells = rows[index].map(seconds).into_iter().chain(ratios(&rows[index]).map(times));
            (name.clone(), cells.collect())
        });
        let means = [0, 1].map(|column| {
            times(geometric_mean(results.iter().map(|(_, rows)| ratios(&rows[index])[column])))
        });
        let means = ("**Geometric mean**".into(), [vec![String::new(); 4], means.into()].concat());
        let title = format!("Tracing values: seconds, {}", distance(*delay));
        table::print(&title, &COLUMNS, each.chain([means]));
    }
}

fn chart(options: &Options, folder: &Path) -> (String, Vec<Row>) {
    let name = folder.file_name().unwrap().display().to_string();
    eprintln!("Measuring {name}");
    let mut lab = Lab::new(options);
    std::os::unix::fs::symlink(folder, lab.sandbox.path("chart")).unwrap();
    lab.prepare("install rel chart/old -f chart/values.yaml --no-hooks");

    let upgrade = "upgrade rel chart/new -f chart/values.yaml";
    let namespace = lab.sandbox.namespace.clone();
    let bare = |binary: &Path| {
        Job::shell(&format!(r#"HELM_BIN="$HELM" exec "$RDIFF" {upgrade} -n {namespace}"#))
            .env("RDIFF", binary)
    };
    let earlier = options.earlier.as_ref().map(|binary| bare(&options.from.join(binary)));
    let changed = format!("{upgrade} -f chart/changes.yaml");
    let at_delay = |delay: &u64| {
        lab.set_delay(*delay);
        [
            earlier.as_ref().and_then(|job| lab.measure(job)),
            lab.measure(&bare(BINARY.as_ref())),
            lab.measure(&Job::new(Program::Rdiff, &changed)),
            lab.measure(&Job::new(Program::Rdiff, &format!("{changed} --why"))),
        ]
    };
    (name, options.delays.iter().map(at_delay).collect())
}
