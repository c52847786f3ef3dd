//! A HelmRelease's values, in the form that the pipeline takes.

use super::cluster::Cluster;
use super::inputs::{Inputs, part_of};
use crate::flux::{HelmRelease, Key};
use crate::io::helm::{HeldFile, ValuesInput};
use crate::object::Value;
use crate::values::{Reuse, SetKind, compose};
use anyhow::{Context, Result};

pub struct ReleaseValues {
    pub input: ValuesInput,
    /// The same as one tree.
    pub whole: Value,
}

pub async fn of(key: &Key, inputs: &Inputs, cluster: &Cluster) -> Result<ReleaseValues> {
    let label = format!("HelmRelease {}", key.name);
    let composed =
        compose(&inputs.parts, &label, &inputs.release.values).context("cannot read its values")?;
    let mut values = ValuesInput {
        flags: composed.integers.into_iter().map(|text| (SetKind::Typed, text)).collect(),
        reuse: if inputs.release.upgrade.preserve_values {
            Reuse::ValuesAndDefaults
        } else {
            Reuse::Nothing
        },
        decrypted: inputs.secrets.clone(),
        ..ValuesInput::default()
    };
    for file in composed.files {
        values.files.push(file.name.clone());
        values.held.insert(file.name, HeldFile { bytes: file.bytes.into(), is_generated: true });
    }
    // The deployed values may be from a Secret that the release no longer takes.
    let live = cluster
        .listed
        .get(key)
        .and_then(|live| live.spec::<HelmRelease>().ok())
        .unwrap_or_default();
    for reference in live.values_from.iter().filter(|own| own.kind == "Secret") {
        let holder = Key::new("Secret", &key.namespace, &reference.name);
        let text =
            cluster.get(&holder).await?.and_then(|secret| secret.data().remove(reference.entry()));
        values.decrypted.extend(text.map(|text| part_of(reference, &holder, text).alone()));
    }
    Ok(ReleaseValues { input: values, whole: composed.values })
}
