//! A blocking client for the test cluster, far cheaper than starting kubectl for each request.

use std::path::Path;
use std::sync::LazyLock;

use helm_rdiff::object::Value;
use kube::config::{KubeConfigOptions, Kubeconfig};
use tokio::runtime::Runtime;

use super::{items, text, wait_until};

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

const JSON: &str = "application/json";

pub struct Api(kube::Client);

impl Api {
    pub fn connect(kubeconfig: &Path) -> Self {
        Self(RUNTIME.block_on(async {
            let kubeconfig = Kubeconfig::read_from(kubeconfig).unwrap();
            let mut config =
                kube::Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default())
                    .await
                    .unwrap();
            config.proxy_url = None;
            config.try_into().unwrap()
        }))
    }

    /// Returns the status and the body. `media` is the type of the body sent, or for a GET of the
    /// one wanted.
    pub fn send(&self, method: &str, path: &str, media: &str, body: &Value) -> (u16, Value) {
        let (header, body) = if method == "GET" {
            ("accept", vec![])
        } else {
            ("content-type", body.to_string().into())
        };
        let (head, body) = self.relay(
            http::Request::builder()
                .method(method)
                .uri(path)
                .header(header, media)
                .body(body)
                .unwrap(),
        );
        (head.status.as_u16(), serde_json::from_slice(&body).unwrap_or_default())
    }

    pub fn relay(&self, request: http::Request<Vec<u8>>) -> (http::response::Parts, Vec<u8>) {
        RUNTIME.block_on(async {
            let (head, body) = self.0.send(request.map(Into::into)).await.unwrap().into_parts();
            (head, body.collect_bytes().await.unwrap().into())
        })
    }

    fn succeed(&self, method: &str, path: &str, media: &str, body: &Value) -> Value {
        let (status, body) = self.send(method, path, media, body);
        assert!(status < 300, "{method} {path} gave {status}: {}", body["message"]);
        body
    }

    pub fn get(&self, path: &str) -> Option<Value> {
        let (status, body) = self.send("GET", path, JSON, &Value::Null);
        assert!(matches!(status, 200 | 404), "GET {path} gave {status}: {}", body["message"]);
        (status == 200).then_some(body)
    }

    pub fn create(&self, collection: &str, object: &Value) -> Value {
        self.succeed("POST", collection, JSON, object)
    }

    pub fn merge(&self, path: &str, patch: &Value) -> Value {
        self.succeed("PATCH", path, "application/merge-patch+json", patch)
    }

    pub fn delete(&self, path: &str) {
        self.succeed("DELETE", path, JSON, &helm_rdiff::object::json!({}));
    }

    /// Waits until discovery and OpenAPI have caught up with a CRD, which takes them a moment.
    pub fn await_crd(&self, crd: &Value) {
        let (group, kind) = (text(&crd["spec"]["group"]), &crd["spec"]["names"]["kind"]);
        let aggregated = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,\
            application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList";
        for version in
            items(&crd["spec"]["versions"]).iter().filter(|version| version["served"] == true)
        {
            let version = text(&version["name"]);
            wait_until(&format!("{kind} is served in {group}/{version}"), || {
                let (_, discovery) = self.send("GET", "/apis", aggregated, &Value::Null);
                let (_, schemas) = self.send(
                    "GET",
                    &format!("/openapi/v3/apis/{group}/{version}"),
                    JSON,
                    &Value::Null,
                );
                let mut resources = items(&discovery["items"])
                    .iter()
                    .filter(|listed| listed["metadata"]["name"] == group)
                    .flat_map(|listed| items(&listed["versions"]))
                    .filter(|listed| listed["version"] == version)
                    .flat_map(|listed| items(&listed["resources"]));
                resources.any(|resource| resource["responseKind"]["kind"] == *kind)
                    && schemas["components"].to_string().contains(&kind.to_string())
            });
        }
    }
}
