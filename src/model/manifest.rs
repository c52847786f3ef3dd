//! Turns rendered text into resources and hooks, cutting and flattening it as Helm does.

use super::hook::Hook;
use super::release::Record;
use super::resource::Resource;
use crate::object::{ObjectRef, Value, annotation, map_at};
use crate::yaml;
use arcstr::{ArcStr, Substr};
use rayon::prelude::*;
use serde_json::value::RawValue;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{collections::HashMap, sync::Arc};

/// Helm 4 puts this on each object that it hands to a post-renderer, and takes it off afterwards.
const FILENAME_ANNOTATION: &str = "postrenderer.helm.sh/postrender-filename";
const MAX_DOCUMENTS: usize = 100_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Manifest {
    pub resources: Vec<Resource>,
    pub hooks: Vec<Hook>,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{place}: {problem}")]
pub struct ManifestError {
    place: String,
    problem: String,
}

impl Manifest {
    /// The manifest of a record. Documents that `earlier` has too are not parsed again.
    pub fn of_record(record: &Record, earlier: &Self) -> Result<Self, ManifestError> {
        let hooks = record.hooks.iter().map(|hook| Document {
            text: &hook.manifest,
            whole: &hook.manifest,
            line: 1,
            source: Some(&hook.path),
        });
        let hooks =
            parse_documents(hooks.collect(), &[])?.into_iter().filter_map(Hook::of).collect();
        Ok(Self { resources: parse_documents(split(&record.manifest), &earlier.resources)?, hooks })
    }

    /// Text in which hooks stand among the resources, as `helm template` prints it.
    pub fn of_text(text: &str, earlier: &Self) -> Result<Self, ManifestError> {
        // Helm does not cut there, so the documents that follow would pass for deleted.
        if let Some(at) = text.find("\r---") {
            let place = format!("line {}", text[..at].matches('\n').count() + 1);
            return Err(ManifestError {
                place,
                problem: "a line ends in a lone CR; save the file with LF or CRLF".into(),
            });
        }
        let is_hook = |resource: &Resource| {
            !resource.in_list && annotation(&resource.body, "helm.sh/hook").is_some()
        };
        let (hooks, resources): (Vec<_>, _) =
            parse_documents(split(&text.into()), &earlier.resources)?
                .into_iter()
                .partition(is_hook);
        Ok(Self { resources, hooks: hooks.into_iter().filter_map(Hook::of).collect() })
    }

    /// The resources of whole files, given by path and text.
    pub fn resources_of_files(files: &[(String, ArcStr)]) -> Result<Vec<Resource>, ManifestError> {
        let documents = files.iter().flat_map(|(path, text)| {
            split(text).into_iter().map(|document| Document { source: Some(path), ..document })
        });
        parse_documents(documents.collect(), &[])
    }

    /// A quick guess at the Secrets in a record's manifest, for which little of it is parsed.
    pub fn likely_secrets(record: &Record) -> Vec<ObjectRef> {
        let mut documents = split(&record.manifest);
        documents.retain(|document| document.text.contains("\nkind: Secret\n"));
        let resources = parse_documents(documents, &[]).unwrap_or_default();
        resources.into_iter().map(|resource| resource.object).collect()
    }

    pub fn all(&self) -> impl Iterator<Item = &Resource> {
        self.resources.iter().chain(self.hooks.iter().map(|hook| &hook.resource))
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Resource> {
        self.resources.iter_mut().chain(self.hooks.iter_mut().map(|hook| &mut hook.resource))
    }
}

struct Document<'a> {
    text: &'a str,
    /// The text that it is a part of.
    whole: &'a ArcStr,
    line: usize,
    source: Option<&'a str>,
}

/// Cuts at each line that starts with `---`, whatever follows on it.
fn split(whole: &ArcStr) -> Vec<Document<'_>> {
    let text = whole.strip_prefix('\u{feff}').unwrap_or(whole);
    if let Some(documents) = split_json(text, whole) {
        return documents;
    }
    let mut line = 1;
    let mut documents = Vec::new();
    let mut rest = Some(text);
    while let Some(remaining) = rest.filter(|_| documents.len() <= MAX_DOCUMENTS + 1) {
        let cut = if documents.is_empty() && remaining.starts_with("---") {
            Some(0)
        } else {
            remaining.find("\n---").map(|at| at + 1)
        };
        let piece = &remaining[..cut.unwrap_or(remaining.len())];
        rest = cut.map(|at| &remaining[at + 3..]);
        let body = piece.trim_start_matches([' ', '\t', '\r']);
        let (body, first_line) =
            body.strip_prefix('\n').map_or((body, line), |body| (body, line + 1));
        let source = body.lines().next().and_then(|first| first.strip_prefix("# Source: "));
        documents.push(Document { text: body, whole, line: first_line, source });
        line += piece.bytes().filter(|byte| *byte == b'\n').count();
    }
    // Helm prints these before the manifest of a chart from a registry.
    if documents[0]
        .text
        .lines()
        .all(|line| line.starts_with("Pulled: ") || line.starts_with("Digest: "))
    {
        documents.remove(0);
    }
    documents
}

/// Kubernetes also takes JSON objects one after another, as `jq` prints them.
fn split_json<'a>(text: &'a str, whole: &'a ArcStr) -> Option<Vec<Document<'a>>> {
    let mut objects = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let (mut documents, mut line, mut counted) = (Vec::new(), 1, 0);
    while let Some(object) = objects.next().filter(|_| documents.len() <= MAX_DOCUMENTS) {
        let object = object.ok()?.get();
        let start = objects.byte_offset() - object.len();
        line += text[counted..start].matches('\n').count();
        counted = start;
        documents.push(Document { text: object, whole, line, source: None });
    }
    Some(documents)
}

fn parse_documents(
    documents: Vec<Document<'_>>,
    earlier: &[Resource],
) -> Result<Vec<Resource>, ManifestError> {
    if let Some(document) = documents.get(MAX_DOCUMENTS) {
        return Err(document.fault(1, "there are more than 100,000 documents"));
    }
    let budget = yaml::Budget::for_report();
    let earlier = Earlier::of(earlier);
    let parse = |document: &Document| match earlier.by_text.get(document.text) {
        Some(&resource) => Ok(vec![resource.clone()]),
        None => document.parse(&budget).map(|resources| earlier.shared_with(resources)),
    };
    // The first fault is the one to tell, so documents after a faulty one need not be read.
    let first_fault = AtomicUsize::new(usize::MAX);
    let parse_unless_late = |(at, document)| {
        let is_needed = at < first_fault.load(Ordering::Relaxed);
        is_needed.then(|| {
            parse(document).inspect_err(|_| _ = first_fault.fetch_min(at, Ordering::Relaxed))
        })
    };
    let parsed: Vec<_> =
        documents.par_iter().enumerate().with_max_len(1).map(parse_unless_late).collect();
    parsed.into_iter().flatten().try_fold(Vec::new(), |mut all, resources| {
        all.extend(resources?);
        Ok(all)
    })
}

/// The resources of another manifest, most likely of the same release.
struct Earlier<'a> {
    by_text: HashMap<&'a str, &'a Resource>,
    by_kind_and_name: HashMap<(&'a str, &'a str), &'a Value>,
}

impl<'a> Earlier<'a> {
    fn of(resources: &'a [Resource]) -> Self {
        let mut earlier = Self { by_text: HashMap::new(), by_kind_and_name: HashMap::new() };
        for resource @ Resource { object, body, text, in_list, .. } in resources {
            earlier.by_kind_and_name.insert((&object.kind, &object.name), body);
            if !in_list {
                earlier.by_text.insert(text, resource);
            }
        }
        earlier
    }

    fn shared_with(&self, mut resources: Vec<Resource>) -> Vec<Resource> {
        for Resource { object, body, .. } in &mut resources {
            if let Some(earlier) = self.by_kind_and_name.get(&(&object.kind, &object.name)) {
                Arc::make_mut(body).share_with(earlier);
            }
        }
        resources
    }
}

impl Document<'_> {
    fn fault(&self, line: usize, problem: &str) -> ManifestError {
        let line = self.line + line - 1;
        let place = self
            .source
            .map_or_else(|| format!("line {line}"), |source| format!("line {line}, from {source}"));
        ManifestError { place, problem: problem.to_owned() }
    }

    fn parse(&self, budget: &yaml::Budget) -> Result<Vec<Resource>, ManifestError> {
        let value = yaml::load_first_within(self.text, budget)
            .map_err(|error| self.fault(error.line, &error.problem))?;
        let mut resources = Vec::new();
        self.flatten(value, &self.whole.substr_from(self.text), false, &mut resources)?;
        Ok(resources)
    }

    fn flatten(
        &self,
        mut value: Value,
        text: &Substr,
        in_list: bool,
        resources: &mut Vec<Resource>,
    ) -> Result<(), ManifestError> {
        if value.is_null() {
            return Ok(());
        }
        let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (api_version, kind) = (word(&value["apiVersion"]), word(&value["kind"]));
        if api_version.is_empty() || kind.is_empty() {
            return Err(self.fault(
                1,
                "the document is not a Kubernetes object: it needs an apiVersion and a kind",
            ));
        }
        if let Some(list) = value.get_mut("items").filter(|list| list.is_array() || list.is_null())
        {
            for mut item in list.as_array_mut().map(std::mem::take).unwrap_or_default() {
                if let Some(map) = item.as_object_mut().filter(|map| !map.contains_key("kind")) {
                    map.insert("kind".into(), kind.trim_end_matches("List").into());
                    map.get_or_insert("apiVersion", api_version.clone().into());
                }
                self.flatten(item, text, true, resources)?;
            }
            return Ok(());
        }
        let source = take_filename(&mut value).or(self.source.map(str::to_owned));
        let object = ObjectRef {
            api_version,
            kind,
            namespace: word(&value["metadata"]["namespace"]),
            name: word(&value["metadata"]["name"]),
        };
        resources.push(Resource {
            object,
            body: Arc::new(value),
            source,
            text: text.clone(),
            in_list,
        });
        Ok(())
    }
}

fn take_filename(object: &mut Value) -> Option<String> {
    let filename = annotation(object, FILENAME_ANNOTATION)?.to_owned();
    let metadata = map_at(object.as_object_mut()?, "metadata");
    let annotations = map_at(metadata, "annotations");
    annotations.remove(FILENAME_ANNOTATION);
    if annotations.is_empty() {
        metadata.remove("annotations");
    }
    Some(filename)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Manifest, ManifestError> {
        Manifest::of_text(text, &Manifest::default())
    }

    fn names(text: &str) -> Vec<String> {
        parse(text).unwrap().resources.into_iter().map(|resource| resource.object.name).collect()
    }

    #[test]
    fn documents_are_cut_as_helm_cuts_them() {
        let text = "\u{feff}--- # a\r\napiVersion: v1\r\nkind: A\r\nmetadata: {name: a}\r\n---\n# only a comment\n---\n---apiVersion: v1\nkind: B\nmetadata: {name: b}";
        assert_eq!(names(text), ["a", "b"]);
    }

    #[test]
    fn only_a_registry_preamble_is_skipped() {
        let text = "Pulled: r/c:1\nDigest: sha256:1\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  Pulled: x\n";
        assert_eq!(parse(text).unwrap().resources[0].body["data"]["Pulled"], "x");
    }

    #[test]
    fn a_list_is_known_by_its_items_and_not_its_name() {
        let text = "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: A, metadata: {name: a}}]}\n---\n{apiVersion: x/v1, kind: AllowList, metadata: {name: b}}";
        assert_eq!(names(text), ["a", "b"]);
    }

    #[test]
    fn an_error_names_the_template_and_line_and_quotes_nothing() {
        let error = parse("---\n# Source: c/templates/s.yaml\nkind: Secret\ndata: marker: x\n")
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with("line 4, from c/templates/s.yaml: ") && !error.contains("marker"),
            "{error}"
        );
    }
}
