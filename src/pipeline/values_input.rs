//! Opens what the values flags name. This is where the user's values, and their secrets, come in.

use super::compute::compute;
use super::secrets::{SecretSource, Secrets};
use super::shared::{Shared, Streams};
use crate::io::files;
use crate::io::helm::{Helm, ValuesInput};
use crate::values::{Arguments, ValuesFile};
use anyhow::{Context, Result, anyhow};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct OpenValues {
    pub arguments: Arc<Arguments>,
    /// What standard input, pipes and URLs held. They are read once, and Helm gets a copy.
    pub streams: BTreeMap<String, Arc<[u8]>>,
}

impl OpenValues {
    /// Reads every source, in Helm's order. Helm fetches the URLs, so that its getters work.
    pub async fn open(input: &ValuesInput, shared: &Shared, secrets: &Secrets) -> Result<Self> {
        let mut opening = Opening::new(input, shared.helm());
        let opened = opening.read_all(input, &shared.streams).await;
        let arguments = Arc::new(opening.arguments);
        secrets.add_decrypted(&input.decrypted);
        secrets.add(SecretSource::Arguments(arguments.clone()));
        opened.map(|()| Self { arguments, streams: opening.streams })
    }
}

/// Notes the secrets in the values of a Helm that is already running, and returns the labels of the
/// sources that cannot be read a second time. `locate` finds a file as that Helm does.
pub async fn note_values_of_caller(
    input: &ValuesInput,
    helm: &Helm,
    locate: impl Fn(&str) -> PathBuf,
    secrets: &Secrets,
) -> Vec<String> {
    let mut opening = Opening::new(input, helm);
    let mut unread = Vec::new();
    let files = input.files.iter().map(|name| (name.clone(), true));
    for (name, is_values_file) in files.chain(input.set_file_names().map(|name| (name, false))) {
        let path = locate(&name);
        let bytes = if is_url(&name) {
            helm.fetch(&name).await.ok()
        } else if path.is_file() {
            files::read(&path, u64::MAX).ok()
        } else {
            None
        };
        match bytes {
            Some(bytes) if is_values_file => opening.add_file(&name, bytes),
            Some(bytes) => opening.add_text(&name, &bytes),
            None if is_values_file => unread.push(label(&name)),
            None => {
                opening.add_text(&name, &[]);
                unread.push(label(&name));
            }
        }
    }
    secrets.add(SecretSource::Arguments(Arc::new(opening.arguments)));
    unread
}

struct Opening<'a> {
    helm: &'a Helm,
    arguments: Arguments,
    streams: BTreeMap<String, Arc<[u8]>>,
}

impl<'a> Opening<'a> {
    fn new(input: &ValuesInput, helm: &'a Helm) -> Self {
        Self {
            helm,
            arguments: Arguments { flags: input.flags.clone(), ..Arguments::default() },
            streams: BTreeMap::new(),
        }
    }

    async fn read_all(&mut self, input: &ValuesInput, streams: &Streams) -> Result<()> {
        for name in &input.files {
            let bytes = self
                .read(name, input, streams)
                .await
                .with_context(|| format!("cannot read the values file {:?}", label(name)))?;
            self.add_file(name, bytes);
        }
        for (name, nth) in input.set_file_names().zip(1..) {
            // The name is left out, as it may be a secret that was meant for --set.
            let bytes = self
                .read(&name, input, streams)
                .await
                .with_context(|| format!("cannot read file number {nth} of --set-file"))?;
            self.add_text(&name, &bytes);
        }
        Ok(())
    }

    fn add_file(&mut self, name: &str, bytes: Vec<u8>) {
        if self.helm.decrypted.matches(name) {
            self.arguments.decrypted.insert(label(name));
        }
        self.arguments.files.push(ValuesFile { name: label(name), bytes });
    }

    fn add_text(&mut self, name: &str, bytes: &[u8]) {
        if self.helm.decrypted.matches(name) {
            self.arguments.decrypted.insert(name.to_owned());
        }
        self.arguments
            .texts
            .entry(name.to_owned())
            .or_insert_with(|| String::from_utf8_lossy(bytes).into_owned());
    }

    async fn read(
        &mut self,
        name: &str,
        input: &ValuesInput,
        streams: &Streams,
    ) -> Result<Vec<u8>> {
        let path = Path::new(if name.trim() == "-" { "-" } else { name }).to_owned();
        let is_ours_alone = ["-", "/dev", "/proc"].iter().any(|prefix| path.starts_with(prefix));
        let is_stream = is_ours_alone || !path.is_file();
        let read = async {
            if is_url(name) {
                return self
                    .helm
                    .fetch(name)
                    .await
                    .map_err(|error| anyhow!(error.without_query_of(name)));
            }
            Ok(compute(move || files::read(&path, u64::MAX)).await??)
        };
        let bytes = match input.held.get(name) {
            Some(held) => {
                self.arguments.generated.extend(held.is_generated.then(|| label(name)));
                held.bytes.clone()
            }
            None if is_stream => streams.once(name, read).await?,
            None => return read.await,
        };
        self.streams.insert(name.to_owned(), bytes.clone());
        Ok(bytes.to_vec())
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
