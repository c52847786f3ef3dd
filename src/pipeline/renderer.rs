//! Has Helm render as the real upgrade will. Any number of renders may run side by side.

use super::job::Job;
use super::secrets::{SecretSource, Secrets};
use crate::io::cluster::{Foreseen, Relay};
use crate::io::helm::{self, Helm, RenderRequest, Rendered, Rendering, Waiting};
use crate::model::release::History;
use crate::object::{ObjectRef, items, json};
use crate::values::Reuse;
use anyhow::{Result, anyhow, ensure};

/// Set for the Helm that renders for us, so that our own post-renderer does not report a second
/// time.
pub const RENDERING_FOR_US: &str = "HELM_RDIFF_RENDERING";

pub fn rendering_for_us(helm: &Helm, namespace: &str) -> Helm {
    let mut helm = helm.clone();
    helm.environment
        .extend([(RENDERING_FOR_US, "true".into()), ("HELM_NAMESPACE", namespace.to_owned())]);
    helm
}

pub struct Renderer {
    helm: Helm,
    /// Gives every render the same answers to `lookup`. Without it, Helm connects by itself.
    relay: Option<Relay>,
    /// A post-renderer must see the release's real storage, or only Helm can read that.
    needs_real_storage: bool,
    /// Read through Helm, a record lacks the old chart's defaults, which `--reuse-values` needs.
    can_use_memory: bool,
    namespace: String,
    secrets: Secrets,
}

/// A Helm that was started before the release's history was known.
pub struct HeadStart(Waiting);

impl Renderer {
    /// `request` is typical of those to come.
    pub async fn open(job: &Job<'_>, request: &RenderRequest) -> Result<Self> {
        let (session, namespace) = (job.session, &job.location.namespace);
        let runs_plugins = request.options.post_renderer.is_some();
        let needs_real_storage = runs_plugins || session.storage.is_none();
        let foreseen = Foreseen(job.groundwork.definitions().map(|crd| crd.body.clone()).collect());
        // Some sandboxes let nothing listen, not even on loopback.
        let relay = if needs_real_storage {
            None
        } else {
            Relay::start(&session.client, foreseen).await.ok()
        };
        let helm = match &relay {
            Some(relay) => job.shared.helm().clone().through(&relay.address, namespace),
            // Plugins would inherit the token of a logged-in Helm.
            None if runs_plugins => job.shared.helm().clone(),
            None => session.logged_in_helm().await?,
        };
        Ok(Self {
            helm,
            relay,
            needs_real_storage,
            can_use_memory: session.storage.is_some()
                || request.values.reuse != Reuse::ValuesAndDefaults,
            namespace: namespace.clone(),
            secrets: job.secrets.clone(),
        })
    }

    pub fn head_start(&self, request: &RenderRequest) -> Result<Option<HeadStart>> {
        if self.needs_real_storage {
            return Ok(None);
        }
        Ok(Some(HeadStart(rendering_for_us(&self.helm, &self.namespace).start_rendering(request)?)))
    }

    /// `history` is `None` for an install.
    pub async fn render(
        &self,
        request: &RenderRequest,
        history: Option<&History>,
        started: Option<HeadStart>,
    ) -> Result<Rendered> {
        let (helm, namespace) = self.helm_for(history);
        let rendered = match started {
            Some(HeadStart(waiting)) if namespace == self.namespace => {
                waiting.given(history).finish().await
            }
            _ if self.needs_real_storage => self.on_real_storage(&helm, request, history).await,
            _ => in_memory(&helm, request, history).await,
        };
        self.checked(rendered)
    }

    /// Starts a render that may turn out not to be needed. Dropping it ends that Helm.
    pub fn begin(&self, request: &RenderRequest, history: &History) -> Option<Rendering> {
        self.relay.as_ref()?;
        let (helm, _) = self.helm_for(Some(history));
        Some(helm.start_rendering(request).ok()?.given(Some(history)))
    }

    pub async fn finish(&self, begun: Rendering) -> Result<Rendered> {
        self.checked(begun.finish().await)
    }

    pub fn expect_lookups(&self, secrets: &[ObjectRef]) {
        if let Some(relay) = &self.relay {
            relay.expect_lookups(secrets);
        }
    }

    /// Renders with none of the release's stored values, so that the request has all of them.
    pub async fn render_afresh(
        &self,
        request: &RenderRequest,
        history: Option<&History>,
    ) -> Result<Rendered> {
        ensure!(
            self.can_use_memory,
            "with this HELM_DRIVER, --reuse-values allows only one render"
        );
        let (helm, _) = self.helm_for(history);
        self.checked(in_memory(&helm, request, history.map(History::without_values).as_ref()).await)
    }

    /// Also gives the namespace that it renders for.
    fn helm_for<'a>(&'a self, history: Option<&'a History>) -> (Helm, &'a str) {
        let namespace = history.map_or(self.namespace.as_str(), |history| {
            history.base().objects_namespace(&self.namespace)
        });
        (rendering_for_us(&self.helm, namespace), namespace)
    }

    fn checked(&self, rendered: Result<Rendered, helm::Error>) -> Result<Rendered> {
        let Some(relay) = &self.relay else { return Ok(rendered?) };
        self.note_looked_up_secrets(relay);
        // Helm passes over some failed reads, and would render for a cluster that lacks those APIs.
        if let Some(failure) = relay.failure() {
            return Err(failure.into());
        }
        rendered.map_err(|error| anyhow!(error.to_string().replace(&relay.address, "")))
    }

    async fn on_real_storage(
        &self,
        helm: &Helm,
        request: &RenderRequest,
        history: Option<&History>,
    ) -> Result<Rendered, helm::Error> {
        let is_next = |rendered: &Rendered| {
            history.is_none_or(|history| rendered.record.revision == history.newest.revision + 1)
        };
        match helm.render_plainly(request).await {
            Ok(rendered) if is_next(&rendered) => Ok(rendered),
            Ok(_) if self.can_use_memory => in_memory(helm, request, history).await,
            Ok(_) => Err(helm::Error::Unexpected("upgrade")),
            // A plain dry run stops at the first blocker, and the report is to show them all.
            Err(error @ helm::Error::Failed { .. }) if self.can_use_memory => {
                in_memory(helm, request, history).await.map_err(|_| error)
            }
            Err(error) => Err(error),
        }
    }

    fn note_looked_up_secrets(&self, relay: &Relay) {
        for answer in relay.secrets() {
            let secrets = items(&answer["items"]).iter().chain([&answer]);
            for secret in secrets.filter(|secret| secret["type"] != "helm.sh/release.v1") {
                self.secrets
                    .add(SecretSource::Object(json!({"kind": "Secret", "data": secret["data"]})));
            }
        }
    }
}

async fn in_memory(
    helm: &Helm,
    request: &RenderRequest,
    history: Option<&History>,
) -> Result<Rendered, helm::Error> {
    helm.start_rendering(request)?.given(history).finish().await
}
