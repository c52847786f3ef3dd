//! Has Helm render a chart for a command, and keeps secrets out of what Helm says when it fails.

use super::session::Session;
use super::target::Target;
use super::values_input;
use crate::cli::{RenderArgs, ValuesArgs};
use crate::io::cluster::Relay;
use crate::io::helm::{self, Helm, RenderRequest, Rendering};
use crate::model::manifest::Manifest;
use crate::model::release::{History, Record};
use crate::object::items;
use crate::report::compare::{Options, Secrets, collect_secrets};
use crate::secret::KnownSecrets;
use anyhow::{Context, Result, anyhow};
use serde_json::json;
use std::io::Read;
use std::path::Path;

/// Set for the Helm that renders for us, so that our own post-renderer does not report a second time.
pub const RENDERING_FOR_US: &str = "HELM_RDIFF_RENDERING";

pub fn request(release: &str, chart: &Path, values: &ValuesArgs, render: &RenderArgs) -> Result<RenderRequest> {
    let mut stdin = Vec::new();
    if values.reads_stdin() {
        std::io::stdin().read_to_end(&mut stdin).context("cannot read values from standard input")?;
    }
    Ok(RenderRequest {
        release: release.to_owned(),
        chart: chart.to_owned(),
        flags: [values.given_flags(), render.flags()].concat(),
        stdin,
    })
}

pub fn quiet_hook(mut helm: Helm) -> Helm {
    helm.environment.push((RENDERING_FOR_US, "true".into()));
    helm
}

/// Renders as the real upgrade will.
pub struct Renderer {
    helm: Helm,
    request: RenderRequest,
    relay: Option<Relay>,
    /// A post-renderer or getter is in play, which must see the release's real storage; or only Helm can read that.
    needs_real_storage: bool,
    can_repeat: bool,
    started: Option<Rendering>,
    namespace: String,
}

impl Renderer {
    /// Starts Helm at once where it can, before the release's history is known.
    pub async fn start(
        session: &Session,
        request: RenderRequest,
        values: &ValuesArgs,
        render: &RenderArgs,
    ) -> Result<Self> {
        let runs_plugins = render.post_renderer().is_some() || values.uses_getter();
        let needs_real_storage = runs_plugins || session.storage.is_none();
        // Where nothing may listen, Helm connects by itself.
        let relay = if needs_real_storage { None } else { Relay::start(&session.client).await.ok() };
        let helm = quiet_hook(match &relay {
            Some(relay) => session.helm.clone().through(&relay.address, &session.namespace),
            // Those would inherit the token.
            None if runs_plugins => session.helm.clone(),
            None => session.logged_in_helm(),
        });
        let started = (!needs_real_storage).then(|| helm.start_rendering(&request)).transpose()?;
        // Read through Helm, a record lacks the old chart's defaults.
        let can_repeat = values.can_be_read_again() && !(session.storage.is_none() && values.reuse_values);
        Ok(Self { helm, request, relay, needs_real_storage, can_repeat, started, namespace: session.namespace.clone() })
    }

    pub fn can_repeat(&self) -> bool {
        self.can_repeat
    }

    /// Adds the secrets that only Helm was given: values on standard input, and the Secrets that `lookup` read.
    pub fn add_secrets(&self, known: &mut KnownSecrets) {
        let piped = crate::yaml::load_all(&String::from_utf8_lossy(&self.request.stdin));
        piped.iter().flatten().for_each(|values| collect_secrets(values, known));
        for answer in self.relay.iter().flat_map(Relay::secrets) {
            let secrets =
                items(&answer["items"]).iter().chain([&answer]).filter(|secret| secret["type"] != "helm.sh/release.v1");
            secrets.for_each(|secret| collect_secrets(&json!({"kind": "Secret", "data": secret["data"]}), known));
        }
    }

    pub async fn render(&mut self, target: &Target) -> Result<Record> {
        let rendered = self.run_helm(target).await;
        // Helm passes over some failed reads, and would render for a cluster that lacks those APIs.
        match (self.relay.as_ref(), rendered) {
            (Some(relay), _) if let Some(failure) = relay.failure() => Err(failure.into()),
            (Some(relay), Err(error)) => Err(anyhow!(error.to_string().replace(&relay.address, ""))),
            (_, rendered) => Ok(rendered?),
        }
    }

    async fn run_helm(&mut self, target: &Target) -> Result<Record, helm::Error> {
        let history = target.history.as_ref();
        if target.owner.namespace != self.namespace {
            self.namespace.clone_from(&target.owner.namespace);
            self.helm.environment.push(("HELM_NAMESPACE", self.namespace.clone()));
            self.started = None;
        }
        if let Some(rendering) = self.started.take() {
            return rendering.finish(history).await;
        }
        let in_memory = async || self.helm.start_rendering(&self.request)?.finish(history).await;
        if !self.needs_real_storage {
            return in_memory().await;
        }
        match self.helm.render_plainly(&self.request).await {
            Ok(record) if history.is_none_or(|history| record.revision == history.newest.revision + 1) => Ok(record),
            Ok(_) if self.can_repeat => in_memory().await,
            Ok(_) => Err(helm::Error::Unexpected("upgrade")),
            Err(error @ helm::Error::Stalled { .. }) => Err(error),
            // A plain dry run stops at the first blocker, and the report is to show them all.
            Err(error) if self.can_repeat => in_memory().await.map_err(|_| error),
            Err(error) => Err(error),
        }
    }
}

/// The credentials that a command's own inputs hold.
pub fn given_secrets(values: &ValuesArgs) -> KnownSecrets {
    let mut known = KnownSecrets::default();
    values_input::credentials(values).iter().for_each(|credential| known.add(credential.as_bytes()));
    known
}

/// The error with every secret that is known by then masked.
pub fn masked(
    error: anyhow::Error,
    options: &Options,
    mut known: KnownSecrets,
    history: Option<&History>,
) -> anyhow::Error {
    if options.secrets != Secrets::Masked {
        return error;
    }
    if let Some(record) = history.map(History::base) {
        collect_secrets(&record.config, &mut known);
        collect_secrets(&record.chart.values, &mut known);
        let stored = Manifest::of_record(record, &Manifest::default()).unwrap_or_default();
        stored.all().for_each(|resource| collect_secrets(&resource.body, &mut known));
    }
    anyhow!(known.scrubber().scrub(&format!("{error:#}")))
}
