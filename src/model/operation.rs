//! What Helm is asked to do, and what that does to an object. Saved plans spell these names.

use crate::object::Value;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operation {
    Install,
    #[default]
    Upgrade,
    Rollback,
    Uninstall,
    Drift,
    /// Two stored or rendered manifests, with no live object read.
    Compare,
}

/// How Helm writes an object that exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    ClientSide,
    ServerSide,
    Replace,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Create,
    Update,
    Delete,
    /// The object leaves the release and stays in the cluster.
    Keep,
    #[default]
    None,
}

impl Action {
    pub fn between(before: Option<&Value>, after: Option<&Value>) -> Self {
        match (before, after) {
            (None, Some(_)) => Self::Create,
            (Some(_), None) => Self::Delete,
            (Some(before), Some(after)) if !std::ptr::eq(before, after) && before != after => {
                Self::Update
            }
            _ => Self::None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    /// The API server's dry run gave this result.
    Server,
    #[default]
    Local,
}

/// What runs Helm.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Driver {
    #[default]
    CommandLine,
    Flux,
}

impl Driver {
    /// The field manager that it writes under, whatever its binary is called.
    pub fn manager(self) -> &'static str {
        match self {
            Self::CommandLine => "helm",
            Self::Flux => "helm-controller",
        }
    }
}

/// Helm's flags that decide what it writes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ApplyFlags {
    pub driver: Driver,
    /// `--force`, or Helm 4's `--force-replace`.
    pub replace: bool,
    /// `None` follows the release's own method.
    pub server_side: Option<bool>,
    pub force_conflicts: bool,
    pub take_ownership: bool,
    pub create_namespace: bool,
    pub no_hooks: bool,
    pub skip_crds: bool,
    /// Flux's `CreateReplace`.
    pub replace_crds: bool,
    /// Flux uninstalls from the new target namespace, and so misses each object that names none.
    pub is_in_wrong_namespace: bool,
    /// `--disable-openapi-validation`.
    pub skip_validation: bool,
    /// `--disable-validation`: another release is about to bring the kinds that are not served yet.
    pub expects_kinds: bool,
    /// Helm 3's `--recreate-pods`.
    pub recreate_pods: bool,
    pub on_failure: OnFailure,
    /// The labels of the release's record. Each is `KEY=VALUE`, or several with commas between.
    pub labels: Vec<String>,
}

/// What Helm does about the writes of an operation that fails.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum OnFailure {
    #[default]
    Nothing,
    /// `--cleanup-on-fail`.
    DeleteCreated,
    /// `--atomic`, or Helm 4's `--rollback-on-failure`.
    RollBack,
}
