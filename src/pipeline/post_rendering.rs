//! Takes a render through Flux's post-renderers.

use super::compute::compute;
use crate::flux::PostRendering;
use crate::io::kustomize::Kustomize;
use crate::model::manifest::Manifest;
use crate::model::resource::Resource;
use anyhow::{Context, Result};
use arcstr::Substr;
use std::collections::HashMap;
use std::sync::Arc;

pub async fn post_render(mut manifest: Manifest, rules: &Arc<PostRendering>) -> Result<Manifest> {
    let hooks = if rules.takes_hooks { Vec::new() } else { std::mem::take(&mut manifest.hooks) };
    let own = rules.clone();
    let (mut manifest, files) = compute(move || {
        own.hand_over(&mut manifest);
        let files = own.kustomizations(&manifest.all().collect::<Vec<_>>());
        (manifest, files)
    })
    .await?;
    if !files.is_empty() && manifest.all().next().is_some() {
        let mut documents: Vec<&Substr> = manifest.all().map(|resource| &resource.text).collect();
        // The items of a list share one document.
        documents.dedup_by(|left, right| Substr::shallow_eq(left, right));
        let mut text =
            documents.into_iter().map(Substr::as_str).collect::<Vec<_>>().join("\n---\n");
        for file in files {
            let transformed = Kustomize::find().await?.transform(file, &text).await;
            text = transformed.context("Flux's post-rendering fails")?;
        }
        let transformed = compute(move || Manifest::of_text(&text, &Manifest::default())).await??;
        manifest = with_sources(transformed, &manifest, rules);
    }
    manifest.all_mut().for_each(|resource| rules.mark(resource));
    manifest.hooks.extend(hooks);
    Ok(manifest)
}

/// kustomize drops the comments that name the templates.
fn with_sources(mut transformed: Manifest, rendered: &Manifest, rules: &PostRendering) -> Manifest {
    let originals: HashMap<_, &Resource> =
        rendered.all().map(|resource| (resource.object.id(), resource)).collect();
    for resource in transformed.all_mut() {
        if let Some(original) = originals.get(&resource.object.id()) {
            resource.source.clone_from(&original.source);
            rules.restore_annotations(resource, original);
        }
    }
    transformed
}

/// Flux stores kustomize's layout of each object, so a difference in layout is none.
pub fn keep_layout(new: &mut Manifest, stored: &Manifest) {
    let stored: HashMap<_, &Resource> =
        stored.all().map(|resource| (resource.object.id(), resource)).collect();
    for resource in new.all_mut() {
        if let Some(old) = stored.get(&resource.object.id()).filter(|old| old.body == resource.body)
        {
            (resource.text, resource.body) = (old.text.clone(), old.body.clone());
        }
    }
}
