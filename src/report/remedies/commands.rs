//! Writes shell commands in which every name stays one word.

use crate::model::ownership::Owner;
use crate::object::ObjectRef;
use crate::report::options::ReportOptions;
use crate::report::preview::{DefinitionSource, Heading, Preview};
use crate::wording::shell_word;

pub struct Commands<'a> {
    kube_context: Option<&'a str>,
}

impl<'a> Commands<'a> {
    pub fn new(options: &'a ReportOptions) -> Self {
        Self { kube_context: options.kube_context.as_deref() }
    }

    fn line(&self, program: &str, words: &[&str], namespace: &str) -> String {
        let mut all = [&[program], words].concat();
        if !namespace.is_empty() {
            all.extend(["--namespace", namespace]);
        }
        if let Some(context) = self.kube_context {
            all.extend([if program == "helm" { "--kube-context" } else { "--context" }, context]);
        }
        joined(&all)
    }

    pub fn helm(&self, words: &[&str], namespace: &str) -> String {
        self.line("helm", words, namespace)
    }

    /// Only a sentence, since the values must then be added to the user's own files.
    pub fn advice_on_keeping(&self, preview: &Preview) -> String {
        let Heading { owner, records, .. } = &preview.heading;
        let namespace = records.as_ref().map_or(&owner.namespace, |records| &records.namespace);
        let chart =
            preview.chart.as_ref().and_then(|chart| chart.folder.as_deref()).unwrap_or("CHART");
        let words = ["rdiff", "drift", &owner.name, "--chart", chart, "--output", "values"];
        format!(
            "Keep the edit, by giving the chart the values that `{}` prints",
            self.helm(&words, namespace)
        )
    }

    pub fn kubectl(&self, verb: &str, object: &ObjectRef, arguments: &[&str]) -> String {
        self.line(
            "kubectl",
            &[&[verb, &object.for_kubectl()], arguments].concat(),
            &object.namespace,
        )
    }

    pub fn delete(&self, object: &ObjectRef) -> String {
        self.kubectl("delete", object, &[])
    }

    pub fn patch(&self, object: &ObjectRef, patch: &crate::object::Value) -> String {
        self.kubectl("patch", object, &["--type=merge", "--patch", &patch.to_string()])
    }

    pub fn create_namespace(&self, name: &str) -> String {
        self.line("kubectl", &["create", "namespace", name], "")
    }

    /// Gives an object the metadata by which Helm takes it for the release's own.
    pub fn mark_as_owned(&self, object: &ObjectRef, owner: &Owner) -> String {
        self.patch(object, &owner.marks())
    }

    pub fn apply_definitions(&self, source: &DefinitionSource) -> String {
        let mut apply = vec!["apply", "--server-side", "--force-conflicts"];
        match source {
            DefinitionSource::Files(paths) => {
                apply.extend(paths.iter().flat_map(|path| ["-f", path]));
                self.line("kubectl", &apply, "")
            }
            DefinitionSource::Chart(arguments) => {
                apply.extend(["-f", "-"]);
                format!(
                    "helm show crds {} | {}",
                    joined(arguments),
                    self.line("kubectl", &apply, "")
                )
            }
        }
    }
}

fn joined(words: &[impl AsRef<str>]) -> String {
    words.iter().map(|word| shell_word(word.as_ref())).collect::<Vec<_>>().join(" ")
}
