//! A mutating admission webhook on loopback, for one sandbox's Deployments.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::thread;

use base64::prelude::{BASE64_STANDARD as BASE64, Engine};
use helm_rdiff::object::{Value, json};
use rustls::{ServerConnection, StreamOwned};

use super::{Sandbox, items, wait_until};

impl Sandbox {
    /// From now until the process ends, `mutate` edits each Deployment that is written to the
    /// namespace.
    pub fn mutate_deployments(&self, mutate: fn(&mut Value)) {
        let certificate = std::fs::read(self.cluster.folder.join("pki/apiserver.crt")).unwrap();
        let tls = self.cluster.tls();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let webhook = json!({
            "name": "mutate.example.test",
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
            "clientConfig": {"url": format!("https://{}", listener.local_addr().unwrap()), "caBundle": BASE64.encode(&certificate)},
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": self.namespace}},
            "rules": [{"apiGroups": ["apps"], "apiVersions": ["v1"], "resources": ["deployments"], "operations": ["CREATE", "UPDATE"]}],
        });
        let called = Arc::new(std::sync::Once::new());
        let first_call = called.clone();
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                first_call.call_once(|| {});
                let stream = StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), socket);
                thread::spawn(move || answer(stream, mutate));
            }
        });

        let configuration = json!({"metadata": {"name": self.namespace}, "webhooks": [webhook]});
        self.api().create(
            "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations",
            &configuration,
        );
        let dry_run = format!("/apis/apps/v1/namespaces/{}/deployments?dryRun=All", self.namespace);
        wait_until("the webhook is called", || {
            self.api().send(
                "POST",
                &dry_run,
                "application/json",
                &json!({"metadata": {"name": "probe"}}),
            );
            called.is_completed()
        });
    }
}

fn answer(stream: impl Read + Write, mutate: fn(&mut Value)) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    stream.by_ref().lines().map_while(Result::ok).find(String::is_empty);
    let review: Value =
        serde::Deserialize::deserialize(&mut serde_json::Deserializer::from_reader(&mut stream))?;
    let mut object = review["request"]["object"].clone();
    mutate(&mut object);
    let patch = json!([{"op": "replace", "path": "", "value": object}]).to_string();
    let response = json!({"uid": review["request"]["uid"], "allowed": true, "patchType": "JSONPatch", "patch": BASE64.encode(patch)});
    let body =
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}).to_string();
    let head = format!(
        "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {}\r\nConnection: close",
        body.len()
    );
    write!(stream.get_mut(), "{head}\r\n\r\n{body}")?;
    stream.get_mut().flush()
}

/// What service meshes and registry mirrors do: moves each image to a mirror, and adds a container.
pub fn mirror_and_inject(deployment: &mut Value) {
    let containers = &mut deployment["spec"]["template"]["spec"]["containers"];
    let mut list = items(containers).to_vec();
    if !list.iter().any(|container| container["name"] == "sidecar") {
        list.push(json!({"name": "sidecar", "image": "example.test/sidecar:1"}));
    }
    for container in &mut list {
        container["image"] =
            super::text(&container["image"]).replace("example.test/", "mirror.test/").into();
    }
    *containers = list.into();
}
