//! Previews of charts that are rendered with no cluster.

use super::chart_files::ValuesContext;
use super::compute::compute;
use super::open_chart::OpenChart;
use super::probes::{self, Generated, Means, Questions, Render};
use super::renderer::rendering_for_us;
use super::secrets::{SecretSource, Secrets};
use super::shared::Shared;
use super::spec::{ChartSpec, NewSide, ReleaseName};
use crate::engine::predict::blockers_between;
use crate::io::helm::Helm;
use crate::model::manifest::Manifest;
use crate::model::operation::{ApplyFlags, Operation};
use crate::model::ownership::Owner;
use crate::model::scope::with_namespaces;
use crate::object::Value;
use crate::report::Notice;
use crate::report::plan::Revision;
use crate::report::preview::{Base, BaseSide, Basis, Heading, Preview, Traces, UnforecastRun};
use anyhow::{Context, Result};

/// Renders for one release in one namespace.
struct Offline<'a> {
    shared: &'a Shared,
    helm: Helm,
    owner: Owner,
    secrets: &'a Secrets,
}

#[derive(Default)]
struct Side<'a> {
    manifest: Manifest,
    /// `None` if it was given already rendered.
    chart: Option<(&'a ChartSpec, OpenChart)>,
}

/// Everything shows as new.
pub async fn render(
    shared: &Shared,
    release: &ReleaseName,
    new: &NewSide,
    secrets: &Secrets,
) -> Result<Preview> {
    let offline = Offline::new(shared, release, secrets);
    let preview = offline.preview(&Side::default(), &offline.render(new).await?).await;
    Ok(Preview { basis: Basis::Nothing, notices: vec![Notice::NoCluster], ..preview })
}

/// The preview of a release to which nothing happens.
pub fn untouched(shared: &Shared, release: &ReleaseName) -> Preview {
    let heading = Offline::new(shared, release, &Secrets::default()).heading(Operation::Upgrade);
    let (old, new) = (Manifest::default(), Manifest::default());
    Preview {
        traces: Traces { unread: Some(Vec::new()), ..Traces::default() },
        ..Preview::new(heading, old, new, Basis::OldManifest(None))
    }
}

pub async fn compare(
    shared: &Shared,
    release: &ReleaseName,
    old: &NewSide,
    new: &NewSide,
    secrets: &Secrets,
) -> Result<Preview> {
    let offline = Offline::new(shared, release, secrets);
    let (old, new) = tokio::try_join!(offline.render(old), offline.render(new))?;
    Ok(offline.preview(&old, &new).await)
}

/// The upgrade of a cluster that has the base deployed. `base` has that revision's name and side.
pub async fn since(
    shared: &Shared,
    release: &ReleaseName,
    (name, base): (&str, &NewSide),
    new: &NewSide,
    secrets: &Secrets,
) -> Result<Preview> {
    let offline = Offline::new(shared, release, secrets);
    let (old, new) = tokio::join!(offline.render(base), offline.render(new));
    let (old, new) = match (old, new?) {
        (Ok(old), new) => (old, new),
        (Err(error), new) => {
            let failure =
                Notice::BaseFailed { name: name.to_owned(), error: secrets.masked(&error) };
            let preview = offline.preview(&Side::default(), &new).await;
            return Ok(Preview {
                basis: Basis::Nothing,
                notices: vec![Notice::NoCluster, failure],
                ..preview
            });
        }
    };
    let mut preview = offline.preview(&old, &new).await;
    let mut unread = Vec::new();
    if preview.traces.unread.as_ref().is_some_and(|unread| !unread.is_empty()) {
        let questions = Questions { old_values: None, generated: Generated::Never, begun: None };
        let before = offline.trace(&Side::default(), &old, questions).await.unread;
        unread.extend(before.into_iter().flatten().map(|value| value.path));
    }
    preview.base = Some(Base { name: name.to_owned(), side: BaseSide::IsOldSide { unread } });
    preview.basis = Basis::OldManifest(Some(UnforecastRun {
        operation: if new.chart.is_some() { Operation::Upgrade } else { Operation::Uninstall },
        flags: ApplyFlags::default(),
        blockers: blockers_between(&preview.old, &preview.new),
    }));
    preview.notices.push(Notice::ComparedWithBase(name.to_owned()));
    Ok(preview)
}

impl<'a> Offline<'a> {
    fn new(shared: &'a Shared, release: &ReleaseName, secrets: &'a Secrets) -> Self {
        let namespace = release.namespace.clone().unwrap_or_else(|| shared.offline_namespace());
        let helm = rendering_for_us(shared.helm(), &namespace);
        Self { shared, helm, owner: Owner { name: release.name.clone(), namespace }, secrets }
    }

    fn heading(&self, operation: Operation) -> Heading {
        Heading {
            owner: self.owner.clone(),
            records: None,
            cluster: None,
            operation,
            from: None,
            to: None,
            is_due: false,
        }
    }

    async fn context(&self, spec: &ChartSpec) -> Result<ValuesContext> {
        let helm = self.shared.helm_version().await?.clone();
        Ok(ValuesContext { helm, reuse: spec.values.reuse, deployed: None })
    }

    async fn render<'s>(&self, side: &'s NewSide) -> Result<Side<'s>> {
        let (manifest, chart) = match side {
            NewSide::Manifest(manifest) => (manifest.clone(), None),
            NewSide::Chart(spec) => {
                let chart =
                    OpenChart::open(spec, &self.owner.name, self.shared, self.secrets).await?;
                (self.template(spec, &chart).await?, Some((&**spec, chart)))
            }
        };
        self.secrets.add(SecretSource::Manifest(manifest.clone()));
        Ok(Side { manifest: with_namespaces(manifest, &self.owner.namespace), chart })
    }

    async fn template(&self, spec: &ChartSpec, chart: &OpenChart) -> Result<Manifest> {
        let template = async {
            let _turn = self.shared.turn_to_render().await;
            self.helm.template(&chart.request).await
        };
        // Helm tells what is wrong with a chart that cannot be loaded.
        let (text, context, _) =
            tokio::join!(template, self.context(spec), chart.note_defaults(self.secrets));
        let text = match (text, context?) {
            (Ok(text), _) => text,
            (Err(error), context) => return Err(chart.explain(error.into(), context).await),
        };
        let manifest = compute(move || Manifest::of_text(&text, &Manifest::default())).await?;
        let manifest = manifest.context("cannot read the rendered manifest")?;
        // kustomize may quote an object that it fails on.
        self.secrets.add(SecretSource::Manifest(manifest.clone()));
        chart.post_rendered(manifest).await
    }

    async fn preview(&self, old: &Side<'_>, new: &Side<'_>) -> Preview {
        let spec = new.chart.as_ref().map(|(spec, _)| *spec);
        let asks_why = spec.is_some_and(|spec| spec.asks_why);
        let old_values =
            if asks_why { Some(self.given(old).await.unwrap_or_default()) } else { None };
        let finds_generated = spec.is_some_and(|spec| spec.finds_generated);
        let generated = if finds_generated { Generated::Always } else { Generated::Never };
        let (from, to) = (old.revision().await, new.revision().await);
        let heading = Heading { from, to, ..self.heading(Operation::Compare) };
        let questions = Questions { old_values: old_values.as_ref(), generated, begun: None };
        let traces = self.trace(old, new, questions).await;
        let (old, new) = (old.manifest.clone(), new.manifest.clone());
        Preview { traces, ..Preview::new(heading, old, new, Basis::OldManifest(None)) }
    }

    async fn given(&self, side: &Side<'_>) -> Option<Value> {
        let (spec, chart) = side.chart.as_ref()?;
        Some(self.context(spec).await.ok()?.given(chart.arguments.clone(), None).await.ok()?.config)
    }

    async fn trace(&self, old: &Side<'_>, new: &Side<'_>, questions: Questions<'_>) -> Traces {
        let Some((spec, chart)) = &new.chart else { return Traces::default() };
        let Ok(context) = self.context(spec).await else { return Traces::default() };
        let means = Means::NoCluster { helm: &self.helm, namespace: &self.owner.namespace };
        let (old, new) = (&old.manifest, &new.manifest);
        probes::trace(
            self.shared,
            Render { chart, means, context, config: None, old, new },
            questions,
        )
        .await
    }
}

impl Side<'_> {
    async fn revision(&self) -> Option<Revision> {
        let chart = self.chart.as_ref()?.1.files.chart().await.ok()?;
        let chart = Some(format!("{}-{}", chart.name, chart.version));
        Some(Revision { chart, ..Revision::default() })
    }
}
