//! Plays one case on a real cluster: the install, the edits, the previews, and the real upgrade.

use std::sync::{Arc, LazyLock};

use helm_rdiff::object::{Value, json};

use super::case::{Case, Edit};
use crate::differential::snapshot::Snapshot;
use crate::support::{Api, Cluster, Home, Outcome, Sandbox, User, text, wait_until};

/// These cases name node ports and addresses, and their pods must meet the check of service
/// accounts.
static CLUSTER: LazyLock<Arc<Cluster>> =
    LazyLock::new(|| Cluster::start(&["--enable-admission-plugins=ServiceAccount"]));

/// Validation makes Helm fetch and parse OpenAPI documents, which is most of its work on a small
/// release.
const COMMON_FLAGS: &str = "--disable-openapi-validation --timeout 30s";
const JSON: &str = "application/json";
const DEFINITIONS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

pub struct Played {
    pub by_admin: Outcome,
    /// A preview with no dry runs. One case in ten has it.
    pub by_reader: Option<Outcome>,
    pub real: Outcome,
    pub before: Snapshot,
    /// `None` if Helm failed.
    pub after: Option<Snapshot>,
}

struct Stage<'a> {
    case: &'a Case,
    sandbox: Sandbox,
    /// The sandbox's admin, whose writes the snapshots take in.
    person: Api,
}

pub fn play(case: &Case) -> Played {
    let sandbox = Sandbox::with(CLUSTER.clone(), Home::new());
    let stage = Stage { case, person: Api::connect(&sandbox.admin.kubeconfig), sandbox };
    let (sandbox, history) = (&stage.sandbox, stage.sandbox.audit());
    stage.set_scene();

    let upgrade = format!(
        "upgrade --install rel {} {COMMON_FLAGS} {}",
        stage.chart(&case.new),
        case.flags.join(" ")
    );
    let preview = |user: &User| {
        sandbox
            .binary(case.helm)
            .line(&upgrade)
            .line("--output plan --show-secrets")
            .user(user)
            .run()
    };
    let before = Snapshot::of_written(sandbox.api(), &history);
    let (by_admin, by_reader) =
        (preview(&sandbox.admin), case.seed.is_multiple_of(10).then(|| preview(&sandbox.reader)));
    let real = sandbox.helm(case.helm).line(&upgrade).run();
    let after = (real.code == 0).then(|| {
        stage.await_definition();
        Snapshot::of_written(sandbox.api(), &history)
    });
    Played { by_admin, by_reader, real, before, after }
}

impl Stage<'_> {
    fn expand(&self, value: &Value) -> Value {
        serde_json::from_str(&value.to_string().replace("$NS", &self.sandbox.namespace)).unwrap()
    }

    fn chart(&self, objects: &[Value]) -> String {
        let stream = |objects: &[Value]| {
            objects.iter().map(|object| format!("---\n{}\n", self.expand(object))).collect()
        };
        let (templates, crds): (String, String) = (stream(objects), stream(&self.case.crds));
        let mut files = vec![("templates/all.yaml", templates.as_str())];
        files.extend((!crds.is_empty()).then_some(("crds/all.yaml", crds.as_str())));
        self.sandbox.chart_of(&files)
    }

    fn set_scene(&self) {
        // No controller makes this account.
        let account =
            json!({"metadata": {"name": "default"}, "automountServiceAccountToken": false});
        self.person.create(
            &format!("/api/v1/namespaces/{}/serviceaccounts", self.sandbox.namespace),
            &account,
        );
        for object in &self.case.given {
            self.person.create(&self.collection(object), &self.expand(object));
        }
        self.await_definition();
        if !self.case.old.is_empty() {
            // An install that fails leaves a release to upgrade too.
            self.sandbox
                .helm(self.case.helm)
                .args(["install", "rel", &self.chart(&self.case.old)])
                .line(COMMON_FLAGS)
                .run();
        }
        self.case.edits.iter().for_each(|edit| self.make(edit));
        self.await_definition();
    }

    /// Edits are drawn blind, so one may miss its object or be refused. That leaves a case without
    /// it.
    fn make(&self, edit: &Edit) {
        const MERGE: &str = "application/merge-patch+json";
        let (method, url, media, body) = match edit {
            Edit::Create(object) => ("POST", self.collection(object), JSON, object.clone()),
            Edit::Patch(object, patch) => ("PATCH", self.url(object), MERGE, patch.clone()),
            Edit::Status(object, status) => {
                ("PATCH", self.url(object) + "/status", MERGE, json!({"status": status}))
            }
            Edit::Delete(object) => {
                ("DELETE", self.url(object), JSON, json!({"propagationPolicy": "Background"}))
            }
        };
        let (status, _) = self.person.send(
            method,
            &format!("{url}?fieldManager=person"),
            media,
            &self.expand(&body),
        );
        assert!(
            status < 300 || matches!(status, 403 | 404 | 409 | 422),
            "{method} {url} gave {status}"
        );
    }

    fn definition_url(&self) -> String {
        format!("{DEFINITIONS}/gadgets.{}.example.test", self.sandbox.namespace)
    }

    /// Waits until the case's CRD, if it has one, is served or gone.
    fn await_definition(&self) {
        let (api, url) = (self.sandbox.api(), self.definition_url());
        match api.get(&url) {
            Some(crd) if crd["metadata"]["deletionTimestamp"].is_null() => api.await_crd(&crd),
            Some(_) => wait_until("the CRD is gone", || api.get(&url).is_none()),
            None => {}
        }
    }

    fn collection(&self, object: &Value) -> String {
        let object = self.expand(object);
        let (version, kind) = (text(&object["apiVersion"]), text(&object["kind"]).to_lowercase());
        let root = if version == "v1" { "api" } else { "apis" };
        let plural = if kind.ends_with('s') { format!("{kind}es") } else { format!("{kind}s") };
        if matches!(
            kind.as_str(),
            "namespace" | "customresourcedefinition" | "priorityclass" | "storageclass"
        ) {
            return format!("/{root}/{version}/{plural}");
        }
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or(&self.sandbox.namespace);
        format!("/{root}/{version}/namespaces/{namespace}/{plural}")
    }

    fn url(&self, object: &Value) -> String {
        format!("{}/{}", self.collection(object), text(&self.expand(&object["metadata"]["name"])))
    }
}

impl Drop for Stage<'_> {
    /// The lane's next case needs the ports and addresses, and each API group that stayed would
    /// slow Helm.
    fn drop(&mut self) {
        for url in [
            format!("/api/v1/namespaces/{}/services", self.sandbox.namespace),
            self.definition_url(),
        ] {
            self.sandbox.api().send("DELETE", &url, JSON, &json!({}));
        }
    }
}
