//! A HelmRelease, and the names and settings that helm-controller gives Helm for it.

use super::controller::Controller;
use super::correction::DriftDetection;
use super::object::{Key, Object, Reference};
use super::origin::HelmChart;
use super::post_rendering::{Metadata, PostRenderer, PostRendering};
use crate::model::helm_behaviour::HelmBehaviour;
use crate::model::operation::{ApplyFlags, Driver, OnFailure};
use crate::object::{Value, items, sha256};
use serde::Deserialize;

const LONGEST_NAME: usize = 53;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HelmRelease {
    chart: Option<Template>,
    pub chart_ref: Option<Reference>,
    interval: Option<String>,
    release_name: Option<String>,
    target_namespace: Option<String>,
    storage_namespace: Option<String>,
    pub depends_on: Vec<Reference>,
    pub kube_config: Option<Value>,
    pub values: Value,
    pub values_from: Vec<ValuesReference>,
    post_renderers: Option<Vec<PostRenderer>>,
    post_render_strategy: Option<String>,
    common_metadata: Option<Metadata>,
    pub drift_detection: DriftDetection,
    pub install: Action,
    pub upgrade: Action,
    pub uninstall: Action,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
struct Template {
    spec: HelmChart,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ValuesReference {
    pub kind: String,
    pub name: String,
    pub values_key: Option<String>,
    pub target_path: Option<String>,
    pub optional: bool,
    pub literal: bool,
}

impl ValuesReference {
    /// The key of the ConfigMap or Secret that holds the values.
    pub fn entry(&self) -> &str {
        self.values_key.as_deref().unwrap_or("values.yaml")
    }
}

/// The settings of `install`, `upgrade` or `uninstall`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Action {
    /// A switch for an install, and a word for an upgrade.
    server_side_apply: Value,
    force: bool,
    create_namespace: bool,
    crds: String,
    #[serde(rename = "skipCRDs")]
    skip_crds: bool,
    disable_hooks: bool,
    disable_take_ownership: bool,
    #[serde(rename = "disableOpenAPIValidation")]
    disable_openapi_validation: bool,
    pub disable_schema_validation: bool,
    cleanup_on_fail: bool,
    remediation: Remediation,
    chart_name_change_strategy: String,
    pub preserve_values: bool,
    pub keep_history: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Remediation {
    retries: i64,
    remediate_last_failure: Option<bool>,
    strategy: String,
}

/// Which Helm release a HelmRelease stands for.
#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    pub name: String,
    pub namespace: String,
    pub storage_namespace: String,
}

/// A change after which Flux takes the release for another one.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
pub enum Novelty {
    #[strum(to_string = "target namespace")]
    TargetNamespace,
    #[strum(to_string = "storage namespace")]
    StorageNamespace,
    #[strum(to_string = "release name")]
    ReleaseName,
    #[strum(to_string = "chart name")]
    ChartName,
}

impl Identity {
    /// Names a part in which the other differs.
    pub fn novelty(&self, other: &Self) -> Option<Novelty> {
        let parts = [
            (self.namespace != other.namespace, Novelty::TargetNamespace),
            (self.storage_namespace != other.storage_namespace, Novelty::StorageNamespace),
            (self.name != other.name, Novelty::ReleaseName),
        ];
        parts.into_iter().find_map(|(differs, part)| differs.then_some(part))
    }

    /// The release that a live HelmRelease has made, if it has made one.
    pub fn of_status(live: &Object) -> Option<Self> {
        let status = &live.body["status"];
        let latest = latest_snapshot(live)?;
        Some(Self {
            name: latest["name"].as_str()?.to_owned(),
            namespace: latest["namespace"].as_str()?.to_owned(),
            storage_namespace: status["storageNamespace"].as_str()?.to_owned(),
        })
    }
}

pub(super) fn latest_snapshot(live: &Object) -> Option<&Value> {
    items(&live.body["status"]["history"]).iter().max_by_key(|entry| entry["version"].as_u64())
}

impl HelmRelease {
    pub fn identity(&self, key: &Key) -> Identity {
        let given = |setting: &Option<String>| setting.clone().filter(|text| !text.is_empty());
        let target = given(&self.target_namespace);
        let mut name = given(&self.release_name)
            .or_else(|| Some(format!("{}-{}", target.as_ref()?, key.name)))
            .unwrap_or_else(|| key.name.clone());
        if let Some(start) = name.get(..40).filter(|_| name.len() > LONGEST_NAME) {
            name = format!("{start}-{}", &sha256(name.as_bytes())[..12]);
        }
        Identity {
            name,
            namespace: target.unwrap_or_else(|| key.namespace.clone()),
            storage_namespace: given(&self.storage_namespace)
                .unwrap_or_else(|| key.namespace.clone()),
        }
    }

    /// The HelmChart that the controller makes for it, unless it has a `chartRef`.
    pub fn own_chart(&self, key: &Key) -> Option<(Key, HelmChart)> {
        let mut chart = self.chart.clone()?.spec;
        chart.interval = chart.interval.or_else(|| self.interval.clone());
        let namespace = chart.source_ref.seen_from(key).namespace;
        Some((Key::new("HelmChart", &namespace, &format!("{}-{}", key.namespace, key.name)), chart))
    }

    pub fn reinstalls_for_chart_name(&self) -> bool {
        self.upgrade.chart_name_change_strategy != "InPlaceUpdate"
    }

    pub fn post_rendering(&self, key: &Key, controller: &Controller) -> PostRendering {
        PostRendering {
            steps: self.post_renderers.clone(),
            common: self.common_metadata.clone(),
            origin: key.clone(),
            cuts_final_newlines: HelmBehaviour::of(&controller.helm()).cuts_final_newlines,
            takes_hooks: match self.post_render_strategy.as_deref() {
                Some(strategy) => strategy != "nohooks",
                None => controller.post_renders_hooks(),
            },
        }
    }

    pub fn install_flags(&self, controller: &Controller) -> ApplyFlags {
        let own = &self.install;
        ApplyFlags {
            server_side: own
                .server_side_apply
                .as_bool()
                .or(Some(controller.installs_server_side())),
            create_namespace: own.create_namespace && self.target_namespace.is_some(),
            skip_crds: own.crds == "Skip" || (own.crds.is_empty() && own.skip_crds),
            ..own.flags(controller)
        }
    }

    pub fn upgrade_flags(&self, controller: &Controller) -> ApplyFlags {
        let (own, remediation) = (&self.upgrade, &self.upgrade.remediation);
        let rolls_back = remediation.strategy != "uninstall"
            && remediation.remediate_last_failure.unwrap_or(remediation.retries > 0);
        ApplyFlags {
            server_side: match own.server_side_apply.as_str() {
                Some("enabled") => Some(true),
                Some("disabled") => Some(false),
                _ => None,
            },
            replace: own.force,
            skip_crds: own.crds == "Skip",
            on_failure: match (rolls_back, own.cleanup_on_fail) {
                (true, _) => OnFailure::RollBack,
                (false, true) => OnFailure::DeleteCreated,
                (false, false) => OnFailure::Nothing,
            },
            ..own.flags(controller)
        }
    }

    pub fn uninstall_flags(&self, controller: &Controller) -> ApplyFlags {
        self.uninstall.flags(controller)
    }
}

impl Action {
    fn flags(&self, controller: &Controller) -> ApplyFlags {
        ApplyFlags {
            driver: Driver::Flux,
            take_ownership: controller.adopts() && !self.disable_take_ownership,
            no_hooks: self.disable_hooks,
            skip_validation: self.disable_openapi_validation,
            replace_crds: self.crds == "CreateReplace",
            ..ApplyFlags::default()
        }
    }
}
