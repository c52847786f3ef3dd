//! Sends one write to the server as a dry run, works it out locally, and compares the two.

use std::fmt;

use helm_rdiff::engine::server::{Problem, immutable_changes, mark_allocated, store};
use helm_rdiff::model::diff;
use helm_rdiff::model::live::Live;
use helm_rdiff::object::{FieldPath, ObjectRef, Value, json};

use super::bases::Base;
use super::served::Served;
use super::tally::{Gap, Tally};
use crate::support::{Api, Cluster, items, text, wait_until};

const JSON: &str = "application/json";

/// How the server words a refusal to change something. Another wording counts as one too, if the
/// same object could be created.
const FIXED: [&str; 12] = [
    "immutable",
    "may not change",
    "may not be changed",
    "may not be updated",
    "once set",
    "updates to ",
    "pod updates may not",
    "can not be less than",
    "can not be modified",
    "in tandem",
    "only additions",
    "must appear in spec.versions",
];

/// Fields that the server fills from what a preview does not read. Our result may lack them.
const LEFT_OPEN: [(&str, &[&str]); 6] = [
    // From the cluster's address ranges.
    ("Service", &["spec", "ipFamilies"]),
    // From the PriorityClass that the Pod names.
    ("Pod", &["spec", "priority"]),
    ("Pod", &["spec", "preemptionPolicy"]),
    // From the credentials of the request.
    ("CertificateSigningRequest", &["spec", "username"]),
    ("CertificateSigningRequest", &["spec", "uid"]),
    ("CertificateSigningRequest", &["spec", "groups"]),
];

/// Fields to set or remove, in order.
#[derive(Clone, Default)]
pub struct Variation(Vec<(FieldPath, Option<Value>)>);

impl Variation {
    pub fn with(&self, path: &FieldPath, value: Option<Value>) -> Self {
        let mut longer = self.clone();
        longer.0.push((path.clone(), value));
        longer
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn applied_to(&self, object: &Value) -> Value {
        let mut object = object.clone();
        for (path, value) in &self.0 {
            path.put(&mut object, value.clone());
        }
        object
    }
}

impl fmt::Display for Variation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.last() {
            Some((path, Some(value))) => write!(f, "{path} = {value}"),
            Some((path, None)) => write!(f, "{path} removed"),
            None => write!(f, "nothing varied"),
        }
    }
}

/// An object that really is in the cluster.
#[derive(Clone)]
struct Stored {
    object: ObjectRef,
    live: Live,
}

/// The trials of one base.
pub struct Trials<'a> {
    api: &'a Api,
    pub served: &'a Served,
    pub base: &'a Base,
    pub tally: Tally,
    namespace: String,
    collection: String,
    stored: Option<Stored>,
    names_used: usize,
}

impl<'a> Trials<'a> {
    /// Stores the base, in a namespace of its own so that a quota or a limit touches no other.
    pub fn set_up(cluster: &'a Cluster, served: &'a Served, base: &'a Base) -> Self {
        let mut namespace = String::new();
        if served.kind(&base.object).namespaced {
            namespace.clone_from(&base.name);
            cluster.create_namespace(&namespace);
        }
        let collection = served.collection(&base.object, &namespace);
        let tally = Tally::of_base(base);
        let mut trials = Self {
            api: &cluster.api,
            served,
            base,
            tally,
            namespace,
            collection,
            stored: None,
            names_used: 0,
        };
        trials.create(&base.object, "the base");
        match trials.store(&base.object) {
            Ok(stored) => trials.stored = Some(stored),
            Err(refusal) => panic!("the base {} is not valid: {}", base.name, refusal["message"]),
        }
        trials
    }

    pub fn stored_base(&self) -> Value {
        Value::clone(&self.stored.as_ref().unwrap().live.body)
    }

    /// Writes another base over this one, as `helm upgrade --force` would.
    pub fn replace_with(&mut self, other: &Base) {
        if !self.base.has_fixed_name() || other.name == self.base.name {
            let stored = self.stored.clone().unwrap();
            self.update(&stored, &other.object, &format!("replaced with {}", other.name));
        }
    }

    /// Tries a variation as a new object and as a change to the stored one. Returns whether it is
    /// valid.
    pub fn create_and_update(&mut self, variation: &Variation) -> bool {
        let label = variation.to_string();
        let stored = self.stored.clone().unwrap();
        let is_created = self.create(&variation.applied_to(&self.base.object), &label);
        let is_updated = self.update(&stored, &variation.applied_to(&stored.live.body), &label);
        is_created || is_updated
    }

    /// Stores a variation of the base, and tries each of `changes` on that.
    pub fn update_from(&mut self, start: &Variation, changes: &[Variation]) {
        if self.base.has_fixed_name() {
            return;
        }
        let Ok(stored) = self.store(&start.applied_to(&self.base.object)) else { return };
        for change in changes {
            self.update(
                &stored,
                &change.applied_to(&stored.live.body),
                &format!("{start}, then {change}"),
            );
        }
        // Deleting it frees what only one object may have, such as a node port.
        self.api.delete(&self.url(&stored.object));
    }

    fn url(&self, object: &ObjectRef) -> String {
        format!("{}/{}", self.collection, object.name)
    }

    fn new_object(&mut self) -> ObjectRef {
        self.names_used += 1;
        let name = match self.base.object["metadata"]["name"].as_str() {
            Some(name) => name.to_owned(),
            None => format!("{}-{}", self.base.name, self.names_used),
        };
        let (api_version, kind) =
            (self.base.api_version().to_owned(), text(&self.base.object["kind"]).to_owned());
        ObjectRef { api_version, kind, namespace: self.namespace.clone(), name }
    }

    fn store(&mut self, body: &Value) -> Result<Stored, Value> {
        let object = self.new_object();
        let (code, mut answer) =
            self.api.send("POST", &self.collection, JSON, &as_helm_sends(&object, body));
        if code >= 300 {
            return Err(answer);
        }
        if let Some(status) = &self.base.status {
            answer = self
                .api
                .merge(&format!("{}/status", self.url(&object)), &json!({"status": status}));
        }
        if object.is_crd() {
            wait_until("the CRD is established", || {
                answer = self.api.get(&self.url(&object)).unwrap();
                let conditions = items(&answer["status"]["conditions"]);
                conditions.iter().any(|condition| {
                    condition["type"] == "Established" && condition["status"] == "True"
                })
            });
        }
        Ok(Stored { live: Live::new(&object, answer), object })
    }

    fn dry_create(&self, body: &Value) -> (u16, Value) {
        self.api.send("POST", &format!("{}?dryRun=All", self.collection), JSON, body)
    }

    fn create(&mut self, body: &Value, label: &str) -> bool {
        // The one name that this kind allows is taken.
        if self.base.has_fixed_name() && self.stored.is_some() {
            return false;
        }
        let object = self.new_object();
        let body = as_helm_sends(&object, body);
        let (code, answer) = self.dry_create(&body);
        if code >= 300 {
            self.tally.invalid += 1;
            return false;
        }
        self.compare(
            &object,
            self.predict(&object, &body, None),
            answer,
            &format!("create, {label}"),
        );
        true
    }

    fn update(&mut self, stored: &Stored, body: &Value, label: &str) -> bool {
        let Stored { object, live } = stored;
        let body = as_helm_sends(object, body);
        let (code, answer) = self.dry_update(stored, &body);
        let label = format!("update, {label}");
        if code < 300 {
            self.compare(object, self.predict(object, &body, Some(live)), answer, &label);
            return true;
        }
        if !self.is_refused_as_a_change(code, &answer, &body) {
            self.tally.invalid += 1;
            return false;
        }
        self.tally.fixed += 1;
        if self.predict(object, &body, Some(live)).objections.is_empty() {
            let message = text(&answer["message"]).lines().next().unwrap_or_default();
            self.tally.disagree(Gap::MissedBlocker, self.base, &label, message);
        }
        false
    }

    fn dry_update(&self, stored: &Stored, body: &Value) -> (u16, Value) {
        let url = self.url(&stored.object);
        let mut body = body.clone();
        body["metadata"]["resourceVersion"] = stored.live.resource_version.clone();
        loop {
            let (code, answer) = self.api.send("PUT", &format!("{url}?dryRun=All"), JSON, &body);
            if code != 409 {
                return (code, answer);
            }
            // The server's own controllers write the status of a few kinds.
            let version = self.api.get(&url).unwrap()["metadata"]["resourceVersion"].take();
            assert_ne!(version, body["metadata"]["resourceVersion"], "{answer}");
            body["metadata"]["resourceVersion"] = version;
        }
    }

    fn is_refused_as_a_change(&mut self, code: u16, refusal: &Value, body: &Value) -> bool {
        // A 400 is a value that cannot be decoded, and a 403 comes from admission, which reads
        // other objects.
        if code != 422 {
            return false;
        }
        // Which address families there are depends on the cluster.
        if text(&refusal["message"]).contains("not configured") {
            return false;
        }
        for cause in items(&refusal["details"]["causes"]) {
            if FIXED.iter().any(|phrase| text(&cause["message"]).contains(phrase)) {
                return true;
            }
        }
        if self.base.has_fixed_name() {
            return false;
        }
        let object = self.new_object();
        self.dry_create(&as_helm_sends(&object, body)).0 < 300
    }

    fn predict(&self, object: &ObjectRef, body: &Value, live: Option<&Live>) -> Prediction {
        let shape = self.served.cluster.shape(object);
        let before = live.map(|live| &*live.body);
        let mut after = body.clone();
        let mut objections = Vec::new();
        for fault in store(object, &mut after, before, shape) {
            if let Problem::Invalid(problem) = fault.problem {
                objections.push(format!("{} {problem}", fault.path));
            }
        }
        if let Some(live) = live {
            for path in immutable_changes(object, live, &after, shape) {
                objections.push(format!("{path} cannot be changed"));
            }
        }
        Prediction { after, objections }
    }

    /// Judges our prediction of a write that the server accepted.
    fn compare(&mut self, object: &ObjectRef, ours: Prediction, answer: Value, label: &str) {
        self.tally.accepted += 1;
        if !ours.objections.is_empty() {
            return self.tally.disagree(
                Gap::FalseBlocker,
                self.base,
                label,
                &ours.objections.join("; "),
            );
        }
        let mut theirs = Value::clone(&Live::new(object, answer).body);
        mark_allocated(object, &mut theirs, &ours.after);
        let mut differences = Vec::new();
        for change in diff::changes(&ours.after, &theirs) {
            if change.before.is_none() && is_left_open(object, &change.path, &ours.after) {
                continue;
            }
            let show =
                |side: Option<Value>| side.map_or("nothing".to_owned(), |value| value.to_string());
            differences.push(format!(
                "{}: ours {}, real {}",
                change.path,
                show(change.before),
                show(change.after)
            ));
        }
        if !differences.is_empty() {
            let gap =
                if label.starts_with("create") { Gap::CreatedObject } else { Gap::UpdatedObject };
            self.tally.disagree(gap, self.base, label, &differences.join("; "));
        }
    }
}

struct Prediction {
    after: Value,
    objections: Vec<String>,
}

fn is_left_open(object: &ObjectRef, path: &FieldPath, ours: &Value) -> bool {
    if object.kind == "Pod" && ours["spec"]["priorityClassName"].is_null() {
        return false;
    }
    LEFT_OPEN.iter().any(|(kind, fields)| object.kind == *kind && path.is_under(fields))
}

/// Names the object and labels it. Some kinds get labels by default if they have none, which Helm's
/// never do.
fn as_helm_sends(object: &ObjectRef, body: &Value) -> Value {
    let mut body = body.clone();
    body["metadata"]["name"] = object.name.as_str().into();
    body["metadata"]["labels"]["app.kubernetes.io/managed-by"] = "Helm".into();
    if !object.namespace.is_empty() {
        body["metadata"]["namespace"] = object.namespace.as_str().into();
    }
    body
}
