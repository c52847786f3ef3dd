//! Whether helm-controller runs Helm at all. Upstream: `DetermineReleaseState`.

use super::correction::DriftDetection;
use super::helm_release::latest_snapshot;
use super::object::{Key, Object};
use super::post_rendering::PostRendering;
use crate::model::operation::ApplyFlags;
use crate::model::ownership::Owner;
use crate::model::release::{History, Record, Status};
use crate::object::{Value, is_empty, items};
use semver::Version;

/// What Flux decides about one release.
#[derive(Clone, Debug, PartialEq)]
pub struct Steering {
    pub helm_release: Key,
    /// The controller's.
    pub helm: Version,
    /// Name and version, as `web-1.4.2`.
    pub chart: String,
    /// All that the HelmRelease gives, without any that `preserveValues` keeps.
    pub values: Value,
    /// For when the release turns out to be absent.
    pub install_flags: ApplyFlags,
    /// Why nothing reaches the release, as in `HelmRelease a/b is suspended`.
    pub suspension: Option<String>,
    /// `None` if the HelmRelease has deployed nothing yet.
    pub deployed: Option<Deployed>,
    /// The release that is uninstalled first.
    pub replaces: Option<Owner>,
    /// `None` while the HelmRelease is suspended.
    pub drift_detection: Option<DriftDetection>,
    /// The chart's files can change under the same version.
    pub is_chart_from_git: bool,
}

/// What a HelmRelease's status says of the last revision that it made.
#[derive(Clone, Debug, PartialEq)]
pub struct Deployed {
    revision: u64,
    pub chart_name: String,
    is_post_rendered_alike: bool,
    /// It has used up its retries.
    pub is_stalled: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Idleness {
    InSync,
    /// Flux would act, if not for this suspension.
    Held(String),
}

impl Deployed {
    pub fn of(live: &Object, wanted: &PostRendering) -> Option<Self> {
        let (status, latest) = (&live.body["status"], latest_snapshot(live)?);
        let observed = ["observedPostRenderersDigest", "observedCommonMetadataDigest"]
            .map(|name| status[name].as_str().map(str::to_owned));
        let mut conditions = items(&status["conditions"]).iter();
        Some(Self {
            revision: latest["version"].as_u64()?,
            chart_name: latest["chartName"].as_str()?.to_owned(),
            is_post_rendered_alike: observed == wanted.digests(),
            is_stalled: conditions.any(|own| own["type"] == "Stalled" && own["status"] == "True"),
        })
    }
}

impl Steering {
    /// `None` if Flux installs or upgrades.
    pub fn idleness(&self, history: Option<&History>) -> Option<Idleness> {
        if history.is_some_and(|history| self.is_in_sync(&history.newest)) {
            Some(Idleness::InSync)
        } else {
            self.suspension.clone().map(Idleness::Held)
        }
    }

    fn is_in_sync(&self, newest: &Record) -> bool {
        let is_ours = self.deployed.as_ref().is_some_and(|deployed| {
            deployed.revision == u64::from(newest.revision) && deployed.is_post_rendered_alike
        });
        is_ours
            && newest.info.status == Status::Deployed
            && newest.chart_label().as_ref() == Some(&self.chart)
            && (newest.config == self.values
                || (is_empty(&newest.config) && is_empty(&self.values)))
    }
}
