//! Opens what the values flags name. This is where the user's values, and their secrets, come in.

use super::compute::compute;
use super::secrets::{Secrets, Source};
use crate::io::files;
use crate::io::helm::{self, Helm, ValuesInput};
use crate::values::{Arguments, ValuesFile};
use anyhow::{Context, Result, anyhow};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub struct OpenValues {
    /// Without the sources that are left to Helm.
    pub arguments: Arc<Arguments>,
    /// What standard input and pipes held, which can be read only once.
    pub streams: BTreeMap<String, Arc<[u8]>>,
}

/// Who needs the values.
#[derive(Clone, Copy)]
pub enum Reader<'a> {
    /// Helm is about to render, and fetches the URLs itself.
    Helm,
    /// We need them all. This Helm fetches the URLs, so that its getter plugins work.
    Ourselves(&'a Helm),
}

impl OpenValues {
    /// Reads every source once, in Helm's order.
    pub async fn open(input: &ValuesInput, reader: Reader<'_>, secrets: &Secrets) -> Result<Self> {
        let mut arguments = Arguments { flags: input.flags.clone(), ..Arguments::default() };
        let mut streams = BTreeMap::new();
        let opened = read_all(input, reader, &mut arguments, &mut streams).await;
        let arguments = Arc::new(arguments);
        secrets.add(Source::Arguments(arguments.clone()));
        opened.map(|()| Self { arguments, streams })
    }
}

async fn read_all(
    input: &ValuesInput,
    reader: Reader<'_>,
    arguments: &mut Arguments,
    streams: &mut BTreeMap<String, Arc<[u8]>>,
) -> Result<()> {
    for name in &input.files {
        let label = label(name);
        let bytes =
            read(name, reader, streams).await.with_context(|| format!("cannot read the values file {label:?}"))?;
        arguments.files.extend(bytes.map(|bytes| ValuesFile { name: label, bytes }));
    }
    for (name, nth) in input.set_file_names().zip(1..) {
        // The name is left out, as it may be a secret that was meant for --set.
        let bytes = read(&name, reader, streams)
            .await
            .with_context(|| format!("cannot read file number {nth} of --set-file"))?;
        arguments.texts.entry(name).or_insert_with(|| String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned());
    }
    Ok(())
}

/// `None` for a URL that is left to Helm.
async fn read(name: &str, reader: Reader<'_>, streams: &mut BTreeMap<String, Arc<[u8]>>) -> Result<Option<Vec<u8>>> {
    if is_url(name) {
        let Reader::Ourselves(helm) = reader else { return Ok(None) };
        return Ok(Some(helm.fetch(name).await.map_err(|error| without_query(&error, name))?));
    }
    let path = Path::new(if name.trim() == "-" { "-" } else { name }).to_owned();
    let is_ours_alone = ["-", "/dev", "/proc"].iter().any(|prefix| path.starts_with(prefix));
    let is_stream = is_ours_alone || !path.is_file();
    let bytes = compute(move || files::read(&path, u64::MAX)).await??;
    if is_stream {
        streams.entry(name.to_owned()).or_insert_with(|| bytes.as_slice().into());
    }
    Ok(Some(bytes))
}

/// Helm quotes a URL that it could not fetch, and the query may hold a token under any name.
pub fn without_query(error: &helm::Error, url: &str) -> anyhow::Error {
    match url.find('?') {
        Some(at) => anyhow!(error.to_string().replace(&url[at..], "")),
        None => anyhow!(error.to_string()),
    }
}

fn is_url(name: &str) -> bool {
    name.split_once("://").is_some_and(|(scheme, _)| !scheme.contains('/'))
}

/// A source's name for display. A URL loses its user, password and query.
fn label(name: &str) -> String {
    match name.split_once("://") {
        Some((scheme, rest)) if is_url(name) => {
            let place = rest.split('?').next().unwrap_or_default();
            format!("{scheme}://{}", place.rsplit('@').next().unwrap_or_default())
        }
        _ if name.trim() == "-" => "standard input".into(),
        _ => name.into(),
    }
}
