//! One pipeline previews many releases, and one release several times, side by side.

use std::time::Duration;

use helm_rdiff::io::cluster::{self, Driver};
use helm_rdiff::io::helm::{self, ValuesInput};
use helm_rdiff::pipeline::*;
use helm_rdiff::report::plan::Report;
use helm_rdiff::report::{Masked, ReportOptions};
use helm_rdiff::values::SetKind;

use crate::support::{Helm, Sandbox, Settings};

fn upgrade(name: &str, chart: &str, set: &str) -> ReleaseSpec {
    let values = ValuesInput {
        files: Vec::new(),
        flags: vec![(SetKind::Typed, set.into())],
        reuse: Default::default(),
        ..Default::default()
    };
    let chart = ChartSpec {
        post_rendering: None,
        chart: chart.into(),
        source: Default::default(),
        values,
        render: Default::default(),
        asks_why: false,
        finds_generated: false,
    };
    let how = How {
        steering: None,
        flags: Default::default(),
        typed_flags: Vec::new(),
        against: Against::Live(EvidenceMode::Auto),
    };
    ReleaseSpec {
        groundwork: Default::default(),
        release: ReleaseName { name: name.into(), namespace: None, storage_namespace: None },
        task: Task::Upgrade {
            to: NewSide::Chart(Box::new(chart)),
            if_absent: IfAbsent::Install,
            how,
        },
        base: None,
        needs: Vec::new(),
        remarks: Vec::new(),
    }
}

fn reports(sandbox: &Sandbox, specs: &[ReleaseSpec]) -> Vec<Masked<Report>> {
    let kubeconfig = sandbox.admin.kubeconfig.clone();
    let mut helm = helm::Helm::new(Helm::V3.path());
    helm.environment = vec![
        ("HOME", sandbox.path("").display().to_string()),
        ("KUBECONFIG", kubeconfig.display().to_string()),
    ];
    let timeout = Duration::from_secs(45);
    let cluster = cluster::Settings {
        kubeconfigs: vec![kubeconfig],
        burst: 100,
        timeout,
        ..Default::default()
    };
    let pipeline =
        Pipeline::new(Access { helm, cluster, driver: Some(Driver::Secret) }, Secrets::default());
    let runtime = tokio::runtime::Runtime::new().unwrap();
    runtime.block_on(pipeline.reports(specs, &ReportOptions::default())).unwrap()
}

#[test]
fn previews_of_one_release_share_one_read_and_keep_their_own_values() {
    let web = Settings::installed();
    let audit = web.sandbox.audit();
    let modes = ["a", "b", "c", "d"];
    let reports = reports(
        &web.sandbox,
        &modes.map(|mode| upgrade("web", &web.chart, &format!("mode={mode}"))),
    );
    let predicted: Vec<_> =
        reports.iter().map(|report| report.objects[0].changes[0].after.clone().unwrap()).collect();
    assert_eq!(predicted, modes);
    let requests = audit.requests();
    let reads = requests
        .iter()
        .filter(|request| request.verb == "get" && request.object.name == "settings");
    assert_eq!(reads.filter(|request| request.agent.contains("rdiff")).count(), 1, "{requests:#?}");
}

#[test]
fn one_release_that_fails_spoils_no_other_and_shows_no_secret() {
    let web = Settings::installed();
    let broken = web.sandbox.chart(r#"{{ fail (print "refused " .Values.password) }}"#);
    let specs = [
        upgrade("broken", &broken, "password=tiger-lily-42"),
        upgrade("web", &web.chart, "mode=new"),
    ];
    let reports = reports(&web.sandbox, &specs);
    let error = reports[0].error.as_deref().unwrap();
    assert!(error.contains("refused") && !error.contains("tiger-lily"), "{error}");
    assert!(reports[1].error.is_none() && reports[1].worth_running, "{:?}", reports[1]);
}
