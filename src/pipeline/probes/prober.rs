//! Renders one chart with variants of its values, and tells how each render differs.

use crate::engine::tracing::Footprint;
use crate::io::helm::{Helm, RenderOptions, RenderRequest, Rendering, ValuesInput};
use crate::model::helm_behaviour::HelmBehaviour;
use crate::model::manifest::{Manifest, ManifestError};
use crate::model::release::{History, Record};
use crate::model::scope::resolve_like;
use crate::object::Value;
use crate::pipeline::chart_files::ValuesContext;
use crate::pipeline::compute::compute;
use crate::pipeline::open_chart::OpenChart;
use crate::pipeline::renderer::Renderer;
use crate::pipeline::shared::Shared;
use crate::values::{GivenValues, SetKind, ValuesText};
use anyhow::{Result, anyhow};
use std::sync::Arc;
use tokio::sync::OnceCell;

/// The name under which a variant reaches Helm, through a pipe.
const VARIANT: &str = "the values";

pub enum Means<'a> {
    /// As the upgrade renders. `history` is `None` for an install.
    Cluster {
        renderer: &'a Renderer,
        history: Option<&'a History>,
    },
    NoCluster {
        helm: &'a Helm,
        namespace: &'a str,
    },
}

/// Makes a footprint of one manifest against another.
pub type Comparison = fn(&Manifest, &Manifest) -> Footprint;

pub struct Prober<'a> {
    shared: &'a Shared,
    pub chart: &'a OpenChart,
    means: Means<'a>,
    pub context: ValuesContext,
    pub given: Arc<GivenValues>,
    /// The render of the given values.
    reference: OnceCell<Manifest>,
    control: OnceCell<Result<Manifest, String>>,
    /// Whether a variant must pass the chart's schema.
    checks_schema: bool,
}

impl<'a> Prober<'a> {
    pub fn new(
        shared: &'a Shared,
        chart: &'a OpenChart,
        means: Means<'a>,
        context: ValuesContext,
        given: GivenValues,
    ) -> Self {
        let (reference, control) = (OnceCell::new(), OnceCell::new());
        let checks_schema = !HelmBehaviour::of(&context.helm).can_skip_schema;
        Self {
            shared,
            chart,
            means,
            context,
            given: Arc::new(given),
            reference,
            control,
            checks_schema,
        }
    }

    /// For when the given values were rendered already.
    pub fn against(self, reference: Manifest) -> Self {
        Self { reference: reference.into(), ..self }
    }

    /// For variants that the user is to give.
    pub fn checking_schema(self) -> Self {
        Self { checks_schema: true, ..self }
    }

    pub async fn reference(&self) -> Result<&Manifest> {
        self.reference.get_or_try_init(|| self.render(&self.given.config)).await
    }

    pub async fn render(&self, values: &Value) -> Result<Manifest> {
        let _turn = self.shared.turn_to_render().await;
        let request = self.request(values);
        match self.means {
            Means::Cluster { renderer, history } => {
                self.manifest_of(renderer.render_afresh(&request, history).await?.record).await
            }
            Means::NoCluster { helm, namespace } => {
                let text = helm.template(&request).await?;
                self.parse(namespace, move |earlier| Manifest::of_text(&text, earlier)).await
            }
        }
    }

    async fn manifest_of(&self, record: Record) -> Result<Manifest> {
        let namespace = record.namespace.clone();
        self.parse(&namespace, move |earlier| Manifest::of_record(&record, earlier)).await
    }

    /// `read` gets the reference, with which a render has most in common.
    async fn parse(
        &self,
        namespace: &str,
        read: impl FnOnce(&Manifest) -> Result<Manifest, ManifestError> + Send + 'static,
    ) -> Result<Manifest> {
        let reference = self.reference.get().cloned().unwrap_or_default();
        let earlier = reference.clone();
        let manifest = compute(move || read(&earlier)).await??;
        Ok(resolve_like(self.chart.post_rendered(manifest).await?, &reference, namespace))
    }

    fn request(&self, values: &Value) -> RenderRequest {
        let ValuesText { file, integers } = self.given.text_of(values);
        let own = &self.chart.request;
        RenderRequest {
            values: ValuesInput {
                files: vec![VARIANT.to_owned()],
                flags: integers.into_iter().map(|text| (SetKind::Typed, text)).collect(),
                reuse: own.values.reuse,
                ..ValuesInput::default()
            },
            streams: [(VARIANT.to_owned(), file.as_bytes().into())].into(),
            options: RenderOptions {
                dependency_update: false,
                skip_schema_validation: !self.checks_schema,
                ..own.options.clone()
            },
            other_flags: Vec::new(),
            ..own.clone()
        }
    }

    pub async fn footprint(&self, values: &Value, compare: Comparison) -> Result<Footprint> {
        let (other, reference) = tokio::try_join!(self.render(values), self.reference())?;
        let reference = reference.clone();
        compute(move || compare(&other, &reference)).await
    }

    /// A second render of the given values.
    pub async fn control(&self) -> Result<Manifest> {
        let render =
            async || self.render(&self.given.config).await.map_err(|error| format!("{error:#}"));
        self.control.get_or_init(render).await.clone().map_err(|error| anyhow!(error))
    }

    /// The same, from a Helm that was started earlier.
    pub async fn control_from(&self, begun: Option<Rendering>) -> Result<Manifest> {
        match (begun, &self.means) {
            (Some(begun), Means::Cluster { renderer, .. }) => {
                self.manifest_of(renderer.finish(begun).await?.record).await
            }
            _ => self.control().await,
        }
    }

    /// What differs between two renders of the same values.
    pub async fn noise(&self, compare: Comparison) -> Result<Footprint> {
        let (reference, control) = (self.reference().await?.clone(), self.control().await?);
        compute(move || compare(&control, &reference)).await
    }

    /// The footprint of a variant, with generated fields set aside.
    pub async fn effect(&self, values: &Value, compare: Comparison) -> Result<Footprint> {
        let mut footprint = self.footprint(values, compare).await?;
        if !footprint.is_empty() {
            footprint.remove_noise(&self.noise(compare).await?);
        }
        Ok(footprint)
    }
}
