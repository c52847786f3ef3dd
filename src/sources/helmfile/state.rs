//! The releases as `helmfile build` prints them, with the settings that only `apply` passes on.

use crate::object::{Value, items};
use crate::yaml;
use anyhow::{Context, Result};
use std::path::PathBuf;
use std::sync::Arc;

const SOURCE: &str = "#  Source: ";

/// Each setting with its flag, where a release's own overrules `helmDefaults`. Upstream:
/// `flagsForUpgrade` in helmfile 1.5.2 (`pkg/state/state.go`).
const SWITCHES: [(&str, &str); 7] = [
    ("force", "--force"),
    ("forceConflicts", "--force-conflicts"),
    ("recreatePods", "--recreate-pods"),
    ("atomic", "--atomic"),
    ("rollbackOnFailure", "--rollback-on-failure"),
    ("cleanupOnFail", "--cleanup-on-fail"),
    ("plainHttp", "--plain-http"),
];

/// What tells a release from the others. A part that is not set is empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub context: String,
    pub namespace: String,
    pub name: String,
}

#[derive(Clone)]
pub struct Entry {
    pub key: Key,
    /// The helmfile that lists it.
    pub file: PathBuf,
    pub settings: Value,
    defaults: Arc<Value>,
}

/// `environment` is the name of the one in use.
pub fn entries(printed: &str, environment: &str) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for document in format!("\n{printed}").split(&format!("\n---\n{SOURCE}")).skip(1) {
        let (file, text) = document.split_once('\n').unwrap_or_default();
        let state =
            yaml::load_first(text).context("cannot understand what `helmfile build` printed")?;
        let defaults = Arc::new(state["helmDefaults"].clone());
        for release in items(&state["releases"]) {
            let contexts = [
                &state["kubeContext"],
                &release["kubeContext"],
                &state["environments"][environment]["kubeContext"],
                &defaults["kubeContext"],
            ];
            let key = Key {
                context: first_text(&contexts),
                namespace: first_text(&[&state["namespace"], &release["namespace"]]),
                name: first_text(&[&release["name"]]),
            };
            entries.push(Entry {
                key,
                file: file.into(),
                settings: release.clone(),
                defaults: defaults.clone(),
            });
        }
    }
    Ok(entries)
}

fn first_text(choices: &[&Value]) -> String {
    choices
        .iter()
        .filter_map(|choice| choice.as_str())
        .find(|text| !text.is_empty())
        .unwrap_or_default()
        .to_owned()
}

impl Entry {
    pub fn is_wanted(&self) -> bool {
        self.settings["installed"] != false
    }

    fn setting(&self, name: &str) -> &Value {
        self.settings.get(name).unwrap_or(&self.defaults[name])
    }

    /// The flags that `helmfile apply` gives the upgrade and not the diff. `sync_args` replace
    /// those of `helmDefaults`.
    pub fn upgrade_flags(&self, sync_args: Option<&str>) -> Vec<String> {
        let switches =
            SWITCHES.iter().filter(|(name, _)| self.setting(name) == true).map(|(_, flag)| *flag);
        let creates_namespace =
            (self.setting("createNamespace") != false).then_some("--create-namespace");
        let configured = items(&self.defaults["syncArgs"]).iter().filter_map(Value::as_str);
        let extra: Vec<&str> = sync_args.map_or_else(|| configured.collect(), |given| vec![given]);
        let extra = extra.into_iter().flat_map(str::split_whitespace);
        switches.chain(creates_namespace).chain(extra).map(str::to_owned).collect()
    }

    /// Each is written as `[[CONTEXT/]NAMESPACE/]NAME`, and a context may hold slashes itself.
    pub fn needs(&self) -> Vec<Key> {
        let key_of = |need: &str| {
            let mut parts = need.rsplitn(3, '/').map(str::to_owned);
            let name = parts.next().unwrap_or_default();
            let namespace = parts.next().unwrap_or_else(|| self.key.namespace.clone());
            Key {
                name,
                namespace,
                context: parts.next().unwrap_or_else(|| self.key.context.clone()),
            }
        };
        items(&self.settings["needs"]).iter().filter_map(Value::as_str).map(key_of).collect()
    }

    /// Picks this release, and perhaps namesakes in other contexts.
    pub fn selector(&self) -> String {
        match self.settings["namespace"].as_str().filter(|namespace| !namespace.is_empty()) {
            Some(namespace) if namespace == self.key.namespace => {
                format!("name={},namespace={namespace}", self.key.name)
            }
            _ => format!("name={}", self.key.name),
        }
    }
}
