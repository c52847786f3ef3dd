//! Measures every command and format on a small and a large generated release.

use crate::Options;
use crate::lab::{Job, Lab, Program};
use crate::table::{distance, print_duels};
use crate::workloads::Workload;

const SHARED_FORMATS: &[&str] = &["diff", "simple", "json", "structured", "template", "dyff"];
const OWN_FORMATS: &[&str] = &["text", "summary", "plan", "markdown", "html", "junit", "patch"];

pub fn measure(options: &Options) {
    for workload in [Workload::Objects(10), Workload::Objects(300)] {
        if options.wants(workload) {
            measure_on(workload, options);
        }
    }
}

fn measure_on(workload: Workload, options: &Options) {
    let mut lab = Lab::new(options);
    std::os::unix::fs::symlink(workload.write(&lab.sandbox), lab.sandbox.path("chart")).unwrap();
    lab.prepare("install rel chart/new -f chart/values.yaml");
    lab.prepare("upgrade rel chart/old -f chart/values.yaml");
    lab.prepare("install twin chart/new -f chart/values.yaml");
    let rendered = lab
        .sandbox
        .write("rendered.yaml", lab.prepare("template rel chart/new -f chart/values.yaml"));
    let upgrade = "upgrade rel chart/new -f chart/values.yaml";
    lab.sandbox.write("plan.json", lab.prepare(&format!("rdiff {upgrade} --output plan")));

    let shared = [
        "rollback rel 1",
        "revision rel 1 2",
        "release rel twin",
        "local chart/old chart/new -f chart/values.yaml",
    ];
    let own = [
        "manifest rel",
        "post-render --release rel",
        "drift rel",
        "uninstall rel",
        "values chart/new --release rel",
        "report plan.json",
    ];
    for &delay in &options.delays {
        lab.set_delay(delay);
        let duel = |name: &str, line: &str, shared: bool| {
            let time = |program| lab.measure(&Job::new(program, line).input(&rendered));
            (
                format!("`{name}`"),
                time(Program::Rdiff),
                shared.then(|| time(Program::HelmDiff)).flatten(),
            )
        };
        let title = |subject| format!("{subject} on {}, {}", workload.name(), distance(delay));

        let lines = shared.iter().chain(&own);
        let rows =
            lines.map(|line| duel(line.split(' ').next().unwrap(), line, shared.contains(line)));
        print_duels(&title("Commands"), "helm-diff", rows.collect());

        let formats = OWN_FORMATS.iter().chain(SHARED_FORMATS);
        let rows = formats.map(|format| {
            duel(format, &format!("{upgrade} --output {format}"), SHARED_FORMATS.contains(format))
        });
        print_duels(&title("Formats of `upgrade`"), "helm-diff", rows.collect());
    }
}
