//! Measures `flux` on a repository that is deployed, against Helm's renders alone.

use helm_rdiff::object::{Value, json};

use crate::Options;
use crate::fleet::{WORKLOAD, install};
use crate::lab::{Job, Lab, Program};
use crate::support::{Registry, define_flux_kinds, flux_api_version};
use crate::table::{self, distance, megabytes, seconds, time_ratio, times};

const RELEASES: usize = 60;

fn object(kind: &str, namespace: &str, name: &str, spec: Value) -> Value {
    let metadata = json!({"name": name, "namespace": namespace});
    json!({"apiVersion": flux_api_version(kind), "kind": kind, "metadata": metadata, "spec": spec})
}

/// Each release has a Kustomization of its own, as in most repositories.
fn deploy(lab: &Lab, names: &[String], registry: &Registry) {
    let (sandbox, chart) = (&lab.sandbox, WORKLOAD.name());
    let archive = std::fs::read(sandbox.path(&format!("served/{chart}-1.0.0.tgz"))).unwrap();
    let artifact = json!({"revision": "1.0.0", "digest": helm_rdiff::object::sha256(&archive)});
    let values = helm_rdiff::yaml::load_first(
        &std::fs::read_to_string(sandbox.path("chart/values.yaml")).unwrap(),
    )
    .unwrap();
    let source = object(
        "HelmRepository",
        "default",
        "charts",
        json!({"url": format!("http://{}", registry.address)}),
    );
    sandbox.write("repo/cluster/charts.yaml", source.to_string());
    let mut live = vec![source];
    for name in names {
        let spec = json!({"path": format!("apps/{name}"), "targetNamespace": name, "sourceRef": {"kind": "GitRepository", "name": "repo"}});
        sandbox.write(
            &format!("repo/cluster/{name}.yaml"),
            object("Kustomization", "default", name, spec).to_string(),
        );
        let wanted = json!({"chart": chart, "version": "1.0.0", "sourceRef": {"kind": "HelmRepository", "name": "charts", "namespace": "default"}});
        let mut release =
            object("HelmRelease", name, name, json!({"chart": {"spec": wanted}, "values": values}));
        sandbox.write(&format!("repo/apps/{name}/release.yaml"), release.to_string());
        let snapshot = json!({"name": name, "namespace": name, "version": 10, "chartName": chart});
        release["status"] = json!({"storageNamespace": name, "history": [snapshot]});
        let mut helm_chart = object("HelmChart", "default", &format!("{name}-{name}"), wanted);
        helm_chart["status"] = json!({"observedChartName": chart, "artifact": artifact});
        live.extend([release, helm_chart]);
    }
    let list = json!({"apiVersion": "v1", "kind": "List", "items": live}).to_string();
    sandbox.create(&list);
}

pub fn measure(options: &Options) {
    let mut lab = Lab::new(options);
    let names = install(&lab, RELEASES);
    define_flux_kinds(&lab.sandbox);
    lab.prepare("package chart/old --destination served");
    lab.prepare("repo index served");
    deploy(&lab, &names, &Registry::serve(lab.sandbox.path("served")));
    lab.sandbox.commit("repo");
    let changed = "repo/apps/app0/release.yaml";
    let edited = std::fs::read_to_string(lab.sandbox.path(changed))
        .unwrap()
        .replace("\"count\":4", "\"count\":5");
    lab.sandbox.write(changed, edited);

    // A second copy, in which every release changes.
    let bump = "cp -r repo all && sed -i 's/\"count\":4/\"count\":5/' all/apps/*/release.yaml";
    lab.sandbox.program("sh").args(["-c", bump]).ok();

    let cores = std::thread::available_parallelism().unwrap();
    let each = format!("xargs -P{cores} -I@ \"$HELM\" template @ chart/old -f chart/values.yaml");
    let renders = format!("printf '%s\\n' {} | {each}", names.join(" "));
    let uncached = r#"HELM_CACHE_HOME=$(mktemp -d -p .) "$HELM" rdiff flux repo/cluster"#;
    let jobs = [
        ("`helm template` for each", Job::shell(&renders)),
        ("`flux`, one release changed", Job::new(Program::Rdiff, "flux repo/cluster")),
        ("The same with no cache", Job::shell(uncached)),
        ("The same with `--base`", Job::new(Program::Rdiff, "flux repo/cluster --base HEAD")),
        ("`flux`, every release changed", Job::new(Program::Rdiff, "flux all/cluster")),
    ];
    for &delay in &options.delays {
        lab.set_delay(delay);
        let figures = jobs.each_ref().map(|(_, job)| lab.measure(job));
        let rows = jobs.iter().zip(figures).map(|((name, _), own)| {
            (
                name.to_string(),
                vec![
                    seconds(own),
                    times(time_ratio(own, figures[0])),
                    megabytes(own),
                    table::requests(own),
                ],
            )
        });
        let title =
            format!("Flux with {RELEASES} releases of {}, {}", WORKLOAD.name(), distance(delay));
        table::print(&title, &["Seconds", "Against `helm template`", "MB", "Requests"], rows);
    }
}
