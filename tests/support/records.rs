//! Reads and rewrites Helm's release records, apart from the code under test.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD as BASE64, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use helm_rdiff::object::{Value, json};

use super::{Api, items, text};

/// The newest revision of a release.
pub struct Record {
    url: String,
    pub release: Value,
}

impl Record {
    pub fn newest(api: &Api, namespace: &str) -> Option<Self> {
        let stored = ["secrets", "configmaps"].into_iter().flat_map(|resource| {
            let collection = format!("/api/v1/namespaces/{namespace}/{resource}");
            let list = api.get(&format!("{collection}?labelSelector=owner%3Dhelm")).unwrap();
            let decode = |object: &Value| {
                let mut bytes = BASE64.decode(text(&object["data"]["release"])).unwrap();
                if resource == "secrets" {
                    bytes = BASE64.decode(bytes).unwrap();
                }
                let release = serde_json::from_slice(&bytes).or_else(|_| {
                    serde_json::from_reader(flate2::read::GzDecoder::new(bytes.as_slice()))
                });
                Self {
                    url: format!("{collection}/{}", text(&object["metadata"]["name"])),
                    release: release.unwrap(),
                }
            };
            items(&list["items"]).iter().map(decode).collect::<Vec<_>>()
        });
        stored.max_by_key(|record| record.release["version"].as_u64())
    }

    pub fn status(&self) -> &str {
        text(&self.release["info"]["status"])
    }

    /// The manifest and the hooks other than tests, as one stream of documents.
    pub fn manifests(&self) -> String {
        let hooks =
            items(&self.release["hooks"]).iter().filter(|hook| hook["events"] != json!(["test"]));
        let texts: Vec<_> = std::iter::once(&self.release)
            .chain(hooks)
            .map(|part| text(&part["manifest"]))
            .collect();
        texts.join("\n---\n")
    }

    /// Stores a record kept in a Secret again, without gzip, which Helm also reads.
    pub fn save(&self, api: &Api) {
        let payload = BASE64.encode(BASE64.encode(self.release.to_string()));
        api.merge(&self.url, &json!({"metadata": {"labels": {"status": self.status()}}, "data": {"release": payload}}));
    }

    /// Stores copies of a first revision as the revisions up to `last`, which is far quicker than
    /// upgrading.
    pub fn repeat(mut self, api: &Api, last: u32) {
        let name = text(&self.release["name"]).to_string();
        self.release["info"]["status"] = json!("superseded");
        self.save(api);
        for version in 2..=last {
            self.release["version"] = json!(version);
            self.release["info"]["status"] =
                json!(if version == last { "deployed" } else { "superseded" });
            let mut packed = GzEncoder::new(Vec::new(), Compression::default());
            packed.write_all(self.release.to_string().as_bytes()).unwrap();
            let labels = json!({"owner": "helm", "name": name, "status": self.status(), "version": version.to_string()});
            let secret = json!({
                "metadata": {"name": format!("sh.helm.release.v1.{name}.v{version}"), "labels": labels},
                "type": "helm.sh/release.v1",
                "stringData": {"release": BASE64.encode(packed.finish().unwrap())},
            });
            api.create(self.url.rsplit_once('/').unwrap().0, &secret);
        }
    }
}
