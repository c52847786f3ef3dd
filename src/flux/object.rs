//! An object that a Kustomization builds or the cluster holds, and how Flux marks it.

use crate::object::{FieldPath, ObjectRef, Value, annotation, drop_nulls, members, text_of};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

const MARKS: &str = "kustomize.toolkit.fluxcd.io";

/// The API version of each kind that a preview reads.
const KINDS: [(&str, &str); 9] = [
    ("ConfigMap", "v1"),
    ("Secret", "v1"),
    ("Kustomization", "kustomize.toolkit.fluxcd.io/v1"),
    ("HelmRelease", "helm.toolkit.fluxcd.io/v2"),
    ("HelmChart", "source.toolkit.fluxcd.io/v1"),
    ("HelmRepository", "source.toolkit.fluxcd.io/v1"),
    ("GitRepository", "source.toolkit.fluxcd.io/v1"),
    ("OCIRepository", "source.toolkit.fluxcd.io/v1"),
    ("Bucket", "source.toolkit.fluxcd.io/v1"),
];

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl Key {
    pub fn new(kind: &str, namespace: &str, name: &str) -> Self {
        Self { kind: kind.to_owned(), namespace: namespace.to_owned(), name: name.to_owned() }
    }

    /// `None` for a kind that no preview reads.
    pub fn in_cluster(&self) -> Option<ObjectRef> {
        let (kind, api_version) = KINDS.iter().find(|(kind, _)| *kind == self.kind)?;
        Some(ObjectRef::new(api_version, kind, &self.namespace, &self.name))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}/{}", self.kind, self.namespace, self.name)
    }
}

/// How one of Flux's objects names another.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Reference {
    pub kind: String,
    pub name: String,
    pub namespace: Option<String>,
    pub optional: bool,
}

impl Reference {
    pub fn seen_from(&self, holder: &Key) -> Key {
        let kind = if self.kind.is_empty() { &holder.kind } else { &self.kind };
        Key::new(kind, self.namespace.as_ref().unwrap_or(&holder.namespace), &self.name)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object {
    pub body: Arc<Value>,
}

impl Object {
    pub fn new(body: Value) -> Self {
        Self { body: Arc::new(body) }
    }

    fn text(&self, path: &[&str]) -> &str {
        FieldPath::of(path).get(&self.body).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn reference(&self) -> ObjectRef {
        let [namespace, name] = ["namespace", "name"].map(|key| self.text(&["metadata", key]));
        ObjectRef::new(self.text(&["apiVersion"]), self.text(&["kind"]), namespace, name)
    }

    /// The kind of any object that no preview reads comes with its group, so that none is mistaken
    /// for one of Flux's.
    pub fn key(&self) -> Key {
        let own = self.reference();
        let key = Key::new(&own.kind, &own.namespace, &own.name);
        match key.in_cluster() {
            Some(known) if known.group() == own.group() => key,
            _ => Key { kind: format!("{}.{}", own.kind, own.group()), ..key },
        }
    }

    pub fn spec<T: DeserializeOwned>(&self) -> Result<T, String> {
        let mut spec = self.body["spec"].clone();
        let values = spec.as_object_mut().and_then(|spec| spec.remove("values"));
        drop_nulls(&mut spec);
        FieldPath::of(&["values"]).put(&mut spec, values);
        spec.to_typed().map_err(|error| format!("{} is invalid: {error}", self.key()))
    }

    /// Whether it has the label or annotation `kustomize.toolkit.fluxcd.io/NAME` with this value.
    pub fn is_marked(&self, name: &str, value: &str) -> bool {
        let mark = format!("{MARKS}/{name}");
        let marks =
            [Some(self.text(&["metadata", "labels", &mark])), annotation(&self.body, &mark)];
        marks.into_iter().flatten().any(|text| text.eq_ignore_ascii_case(value))
    }

    /// The Kustomization that applied it to the cluster.
    pub fn owner(&self) -> Option<Key> {
        let [namespace, name] = ["namespace", "name"]
            .map(|part| self.text(&["metadata", "labels", &format!("{MARKS}/{part}")]));
        (!name.is_empty()).then(|| Key::new("Kustomization", namespace, name))
    }

    /// As kustomize-controller labels what it applies.
    pub fn owned_by(&self, owner: &Key) -> Self {
        let mut body = Value::clone(&self.body);
        for (part, text) in [("namespace", &owner.namespace), ("name", &owner.name)] {
            FieldPath::of(&["metadata", "labels", &format!("{MARKS}/{part}")])
                .put(&mut body, Some(text.as_str().into()));
        }
        Self::new(body)
    }

    pub fn is_suspended(&self) -> bool {
        self.body["spec"]["suspend"] == true
    }

    /// Whether `flux suspend` or the like set a suspension that outlasts the next apply.
    /// kustomize-controller takes back what it set itself, and what kubectl did.
    pub fn stays_suspended(&self) -> bool {
        let keeps_it = |entry: &Value| {
            let manager = text_of(&entry["manager"]);
            entry["fieldsV1"]["f:spec"].get("f:suspend").is_some()
                && manager != "kustomize-controller"
                && !manager.starts_with("kubectl")
        };
        let entries = crate::object::items(&self.body["metadata"]["managedFields"]);
        self.is_suspended() && entries.iter().any(keeps_it)
    }

    /// By SOPS: as a whole, or in a file that a generator took in.
    pub fn is_encrypted(&self) -> bool {
        let has_ciphertext = self.data().values().any(|text| text.contains("ENC[AES256_GCM,"));
        self.body["sops"]["mac"].is_string() || has_ciphertext
    }

    /// The texts of a ConfigMap or a Secret.
    pub fn data(&self) -> BTreeMap<String, String> {
        let is_encoded = self.body["kind"] == "Secret";
        let decoded = |value: &Value| {
            let text = text_of(value).into_owned();
            match BASE64_STANDARD.decode(text.replace('\n', "")) {
                Ok(bytes) if is_encoded => String::from_utf8_lossy(&bytes).into_owned(),
                _ => text,
            }
        };
        let data = members(&self.body["data"]).map(|(key, value)| (key.clone(), decoded(value)));
        let plain = members(&self.body["stringData"]);
        data.chain(plain.map(|(key, value)| (key.clone(), text_of(value).into_owned()))).collect()
    }
}
