//! The cluster that the tests of Flux share: with its real controllers, or only with their kinds.

use crate::support::{Cluster, Home, Sandbox, define_flux_kinds, wait_until};
use helm_rdiff::object::{Value, json};
use std::net::TcpListener;
use std::process::{Child, Stdio};
use std::sync::{Arc, LazyLock};

/// The folder with the controllers and their `crds/`.
pub fn real_flux() -> Option<String> {
    std::env::var("FLUX").ok()
}

pub fn cluster() -> Arc<Cluster> {
    static SHARED: LazyLock<(Sandbox, Vec<Child>)> = LazyLock::new(|| {
        let sandbox = Sandbox::with(Cluster::start(&[]), Home::empty());
        let controllers = match real_flux() {
            Some(folder) => start(&sandbox, &folder),
            None => {
                define_flux_kinds(&sandbox);
                Vec::new()
            }
        };
        sandbox.cluster.create_namespace("flux-system");
        sandbox.create(&deployment("flux-system", "v1.6.2", "--watch-all-namespaces").to_string());
        (sandbox, controllers)
    });
    SHARED.0.cluster.clone()
}

pub fn deployment(namespace: &str, tag: &str, argument: &str) -> Value {
    let labels = json!({"app": "helm-controller"});
    let container = json!({"name": "manager", "image": format!("example.test/helm-controller:{tag}"), "args": [argument]});
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment",
        "metadata": {"name": "helm-controller", "namespace": namespace},
        "spec": {
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}},
        },
    })
}

fn start(sandbox: &Sandbox, folder: &str) -> Vec<Child> {
    let definitions = format!("--filename={folder}/crds");
    sandbox.kubectl().args(["apply", "--server-side", &definitions]).ok();
    wait_until("Flux's kinds are served", || {
        sandbox.kubectl().args(["wait", "--for=condition=Established", &definitions]).run().code
            == 0
    });
    let storage = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    sandbox.write("artifacts/.keep", "");
    let of_source =
        format!("--storage-path artifacts --storage-addr {storage} --storage-adv-addr {storage}");
    let run = |(name, flags): (&str, &str)| {
        // The controller ends when this process does, and so closes the pipe.
        let script = format!(
            "\"$0\" --metrics-addr 0 --health-addr 0 --min-retry-delay 200ms --max-retry-delay 1s {flags} >{name}.log 2>&1 & read -r _; kill $!"
        );
        let run =
            sandbox.program("sh").args(["-c", &script, &format!("{folder}/{name}-controller")]);
        run.into_command().stdin(Stdio::piped()).spawn().unwrap()
    };
    [
        ("source", &*of_source),
        ("kustomize", "--requeue-dependency 1s"),
        ("helm", "--requeue-dependency 1s"),
    ]
    .map(run)
    .into()
}
