//! Helm never upgrades the files of `crds/`. This finds the CRDs that are left behind for that.
//!
//! It is advice and not prediction, so a file or a CRD that cannot be read does not stop the run.

use super::background::{Background, in_background};
use super::compute::compute;
use super::spec::ChartSpec;
use crate::engine::drift::stored_form;
use crate::engine::predict::Membership;
use crate::engine::verdict::Outcome;
use crate::io::chart::CrdFile;
use crate::io::cluster::{ApiResource, Client};
use crate::model::live::builtin_shape;
use crate::model::manifest::Manifest;
use crate::model::operation::Evidence;
use crate::model::resource::Resource;
use crate::object::{ObjectRef, Value, json};
use crate::report::preview::{DefinitionSource, SkippedCrds};
use futures::future::join_all;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

/// What is known of one file.
#[derive(Clone, Default)]
struct Examined {
    differing: Vec<Outcome>,
    /// The names of the CRDs that could not be read, or else that of the file.
    unreadable: Vec<String>,
}

/// Holds each file against the cluster once, in the background.
#[derive(Default)]
pub struct Examinations(HashMap<String, Background<Examined>>);

impl Examinations {
    pub fn begin(&mut self, client: &Client, files: Vec<CrdFile>) {
        for file in files {
            self.0
                .entry(file.path.clone())
                .or_insert_with(|| in_background(examine(client.clone(), file)));
        }
    }

    /// `files` are those that count in the end.
    pub async fn finish(
        mut self,
        client: &Client,
        files: Vec<CrdFile>,
        spec: &ChartSpec,
    ) -> SkippedCrds {
        let paths: Vec<String> = files.iter().map(|file| file.path.clone()).collect();
        self.begin(client, files);
        let (mut differing, mut unreadable, mut stale_files) =
            (Vec::new(), Vec::new(), BTreeSet::new());
        for path in &paths {
            let Some(examination) = self.0.remove(path) else { continue };
            let examined = examination.await;
            if !examined.differing.is_empty() || !examined.unreadable.is_empty() {
                stale_files.insert(path.as_str());
            }
            differing.extend(examined.differing);
            unreadable.extend(examined.unreadable);
        }
        SkippedCrds { differing, unreadable, source: source_of(&stale_files, spec) }
    }
}

/// Each path begins with the chart's name.
fn source_of(paths: &BTreeSet<&str>, spec: &ChartSpec) -> DefinitionSource {
    let on_disk = |path: &&str| {
        let file = Path::new(&spec.chart).join(path.split_once('/')?.1);
        file.is_file().then(|| file.display().to_string())
    };
    match paths.iter().map(on_disk).collect() {
        Some(files) => DefinitionSource::Files(files),
        None => {
            DefinitionSource::Chart([vec![spec.chart.clone()], spec.source.naming_flags()].concat())
        }
    }
}

async fn examine(client: Client, CrdFile { path, text }: CrdFile) -> Examined {
    let files = [(path.clone(), text)];
    let Ok(Ok(resources)) = compute(move || Manifest::resources_of_files(&files)).await else {
        return Examined { differing: Vec::new(), unreadable: vec![path] };
    };
    let mut comparisons = Vec::new();
    for definition in resources.into_iter().filter(|resource| resource.object.is_crd()) {
        comparisons.push(compare(&client, definition));
    }
    let mut examined = Examined::default();
    for compared in join_all(comparisons).await {
        match compared {
            Ok(outcome) => examined.differing.extend(outcome),
            Err(name) => examined.unreadable.push(name),
        }
    }
    examined
}

/// `None` if the cluster has the CRD's versions as the chart does. The error is the CRD's name.
async fn compare(client: &Client, definition: Resource) -> Result<Option<Outcome>, String> {
    let object = ObjectRef::new(
        "apiextensions.k8s.io/v1",
        &definition.object.kind,
        "",
        &definition.object.name,
    );
    let api = ApiResource {
        api_version: object.api_version.clone(),
        plural: "customresourcedefinitions".into(),
        namespaced: false,
    };
    let name = object.name.clone();
    let live = client.object(&api, &object).await.map_err(|_| name.clone())?;
    let outcome = compute(move || {
        let after = versions_of(&object, definition.body);
        let mut before = live.map(|live| versions_of(&object, live.body));
        let is_current = before.as_mut().is_some_and(|before| before.share_with(&after));
        (!is_current).then(|| Outcome {
            object,
            source: definition.source,
            membership: Membership::Outside,
            before: before.map(Arc::new),
            after: Some(Arc::new(after)),
            evidence: Evidence::Local,
            undelivered: Vec::new(),
        })
    });
    outcome.await.map_err(|_| name)
}

/// The part of a CRD that its resources depend on, as the server stores it.
fn versions_of(object: &ObjectRef, definition: Arc<Value>) -> Value {
    let mut stored = stored_form(Arc::unwrap_or_clone(definition), builtin_shape(object));
    let mut part = json!({"apiVersion": object.api_version, "kind": object.kind, "metadata": {"name": object.name}});
    part["spec"]["versions"] =
        stored.pointer_mut("/spec/versions").map(Value::take).unwrap_or_default();
    part
}
