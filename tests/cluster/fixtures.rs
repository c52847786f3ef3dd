//! Small manifests and readers that the hand-written tests share.

use helm_rdiff::object::{Value, json};

use crate::support::{Helm, Outcome, Sandbox, items, text};

/// A Deployment of two replicas. `container` is added to its one container's members.
pub fn deployment(name: &str, image: &str, container: &str) -> String {
    format!(
        "---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: {name}}}
spec:
  replicas: 2
  selector: {{matchLabels: {{app: {name}}} }}
  template:
    metadata: {{labels: {{app: {name}}} }}
    spec:
      containers: [{{name: app, image: '{image}', {container}}}]
"
    )
}

/// `rest` is the object's other top-level members, in YAML's flow style.
pub fn object(kind: &str, name: &str, rest: &str) -> String {
    let api_version = match kind {
        "Widget" | "Blob" => "example.test/v1",
        "Role" | "ClusterRole" => "rbac.authorization.k8s.io/v1",
        _ => "v1",
    };
    format!("---\napiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: '{name}'}}\n{rest}\n")
}

pub fn claim(name: &str, size: &str, class: &str) -> String {
    let spec = format!(
        "storageClassName: {class}, accessModes: [ReadWriteOnce], resources: {{requests: {{storage: {size}}} }}"
    );
    object("PersistentVolumeClaim", name, &format!("spec: {{{spec} }}"))
}

/// A StatefulSet whose claims are called `data`.
pub fn stateful_set(name: &str, size: &str) -> String {
    let claims = format!(
        "  volumeClaimTemplates:
  - metadata: {{name: data}}
    spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: {size}}} }} }}
"
    );
    deployment(name, "db:1", "").replace("Deployment", "StatefulSet") + &claims
}

/// A template in which each value reaches a field of its own, and the defaults that go with it.
pub const SHOP: [(&str, &str); 2] = [
    (
        "templates/web.yaml",
        "apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {{ toJson .Values.podAnnotations }} }
    spec:
      containers:
      - name: web
        image: '{{ .Values.image.repository }}:{{ .Values.image.tag | default \"v1\" }}'
        args: [--log={{ upper .Values.log }}{{ if .Values.metrics.enabled }}, --metrics={{ .Values.metrics.port }}{{ end }}]
        env: {{ toJson .Values.extraEnv }}
        resources: {{ toJson .Values.resources }}
",
    ),
    (
        "values.yaml",
        "{replicas: 2, podAnnotations: {}, image: {repository: example.test/web, tag: ''}, log: info, extraEnv: [],
          metrics: {enabled: false, port: 9090}, resources: {limits: {memory: 256Mi}}}",
    ),
];

#[track_caller]
pub fn assert_says(messages: &[String], phrase: &str) {
    assert!(
        messages.iter().any(|message| message.contains(phrase)),
        "{phrase:?} is not in {messages:#?}"
    );
}

/// Defines Gadget, with one field in its `spec`.
pub fn crd(group: &str, field: &str) -> String {
    let schema = json!({"type": "object", "properties": {"spec": {"type": "object", "properties": {field: {"type": "string"}}}}});
    let version = json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}});
    let spec = json!({"group": group, "scope": "Namespaced", "names": {"kind": "Gadget", "plural": "gadgets"}, "versions": [version]});
    let definition = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": format!("gadgets.{group}")}, "spec": spec});
    format!("---\n{}", helm_rdiff::yaml::print::document(&definition))
}

impl Sandbox {
    /// Installs a manifest as the release `web`, and returns its chart.
    pub fn install(&self, helm: Helm, manifest: &str) -> String {
        let chart = self.chart(manifest);
        self.helm(helm).args(["install", "web", &chart]).ok();
        chart
    }

    /// The chart `SHOP`, with these files added or put in place of its own.
    pub fn shop(&self, files: &[(&str, &str)]) -> String {
        self.chart_of(&[&SHOP, files].concat())
    }

    /// Previews the upgrade of `web` to a manifest.
    pub fn preview(&self, helm: Helm, manifest: &str, flags: &str) -> Outcome {
        self.binary(helm).args(["upgrade", "web", &self.chart(manifest)]).line(flags).run()
    }
}

impl Outcome {
    /// The one release of a plan.
    #[track_caller]
    pub fn release(&self) -> Value {
        self.json()["releases"][0].clone()
    }

    /// Each drifted field of a plan, as `Kind path`.
    pub fn drifted(&self) -> Vec<String> {
        let plan = self.json();
        let objects =
            items(&plan["releases"]).iter().flat_map(|release| items(&release["objects"]));
        objects
            .flat_map(|object| {
                items(&object["drift"])
                    .iter()
                    .map(|drift| format!("{} {}", text(&object["kind"]), text(&drift["path"])))
            })
            .collect()
    }

    /// The messages of a plan's consequences of one kind.
    pub fn consequences(&self, kind: &str) -> Vec<String> {
        let release = self.release();
        items(&release["consequences"])
            .iter()
            .filter(|found| found["kind"] == kind)
            .map(|found| text(&found["message"]).to_owned())
            .collect()
    }
}
