//! Measures the commands that cover many releases.

use helm_rdiff::object::json;

use crate::Options;
use crate::lab::{Job, Lab, Program};
use crate::support::{Home, Record, in_parallel};
use crate::table::{distance, print_duels};
use crate::workloads::Workload;

pub const WORKLOAD: Workload = Workload::Objects(20);

/// Installs releases of ten revisions, each in the namespace of its own name.
pub fn install(lab: &Lab, count: usize) -> Vec<String> {
    eprintln!("Installing {count} releases");
    std::os::unix::fs::symlink(WORKLOAD.write(&lab.sandbox), lab.sandbox.path("chart")).unwrap();
    let names: Vec<_> = (0..count).map(|index| format!("app{index}")).collect();
    in_parallel(4, &names, |name| {
        lab.prepare(&format!(
            "install {name} chart/old -f chart/values.yaml -n {name} --create-namespace --disable-openapi-validation"
        ));
        Record::newest(lab.sandbox.api(), name).unwrap().repeat(lab.sandbox.api(), 10);
    });
    names
}

pub fn drift(options: &Options) {
    let mut lab = Lab::new(options);
    let names = install(&lab, options.releases);
    for name in names.iter().step_by(10) {
        let url = format!(
            "/apis/apps/v1/namespaces/{name}/deployments/{name}-0?fieldManager=kubectl-edit"
        );
        lab.sandbox.api().merge(&url, &json!({"spec": {"replicas": 5}}));
    }
    // kubectl exits with 1 when it finds a difference.
    let each =
        r#""$HELM" get manifest "$name" -n "$name" | kubectl diff -n "$name" -f - || [ $? = 1 ]"#;
    let by_hand = Job::shell(&format!("for name in {}; do {each}; done", names.join(" "))).once();
    let at_delay = |&delay: &u64| {
        lab.set_delay(delay);
        (distance(delay), lab.measure(&Job::new(Program::Rdiff, "drift -A")), lab.measure(&by_hand))
    };
    let title = format!("`drift -A` over {} releases of {}", names.len(), WORKLOAD.name());
    print_duels(&title, "One run of the loop", options.delays.iter().map(at_delay).collect());
}

pub fn helmfile(options: &Options) {
    let mut lab = Lab::new(options);
    let entry = |name| json!({"name": name, "namespace": name, "chart": "./chart/new", "values": ["chart/values.yaml"]});
    let releases: Vec<_> = install(&lab, 30).iter().map(entry).collect();
    lab.sandbox.write("helmfile.yaml", format!("releases:\n  {}\n", json!(releases)));
    // Two plugins named `diff` cannot share a folder.
    let ours = Home::new();
    ours.rdiff(lab.helm).line("setup diff").ok();

    let job = || Job::shell(r#"helmfile --helm-binary "$HELM" diff --skip-deps"#);
    let mut rows = Vec::new();
    for &delay in &options.delays {
        lab.set_delay(delay);
        let theirs = lab.helm_diff.as_ref().and_then(|_| lab.measure(&job()));
        let in_one = lab.measure(&Job::new(Program::Rdiff, "helmfile --skip-deps"));
        let as_diff = lab.measure(&job().env("HELM_PLUGINS", ours.path("plugins")));
        rows.push((format!("`helm rdiff helmfile`, {}", distance(delay)), in_one, theirs));
        rows.push((format!("`helmfile diff`, {}", distance(delay)), as_diff, theirs));
    }
    let title = format!("A helmfile of {} releases of {}", releases.len(), WORKLOAD.name());
    print_duels(&title, "helm-diff", rows);
}
