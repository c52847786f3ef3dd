//! Opens what the values flags name, for `values` and for the report of an upgrade.

use crate::cli::ValuesArgs;
use crate::io::chart::Chart;
use crate::io::helm::{self, Helm};
use crate::secret::KnownSecrets;
use crate::values::{self, Arguments, Engine, Recorded, Reuse, Review, Rules, SetKind, ValuesFile};
use anyhow::{Context, Result, anyhow};
use std::collections::BTreeMap;
use std::io::Read;
use std::{fs, path::Path};

/// The values that an upgrade changes, with origins, and warnings about them. `deployed` is `None` for an install.
pub fn review(
    chart: &Chart,
    args: &ValuesArgs,
    helm: &semver::Version,
    deployed: Option<Recorded>,
    rendered: Recorded,
) -> Review {
    let engine = Engine { deployed, reuse: reuse(args), ..Engine::new(chart, helm) };
    let mut review = engine.review(&plain_arguments(args), rendered);
    // The changes are Helm's own; only the origins and the warnings rest on the table.
    if !review.changes.is_empty() || !review.warnings.is_empty() {
        review.warnings.extend(Rules::caveat(helm));
    }
    review
}

/// The credentials in the flags and in plain local files, to be kept out of Helm's error messages.
pub fn credentials(args: &ValuesArgs) -> Vec<String> {
    plain_arguments(args).credentials()
}

/// With several flags, Helm takes the first of these.
pub fn reuse(args: &ValuesArgs) -> Reuse {
    match (args.reset_values, args.reuse_values, args.reset_then_reuse_values) {
        (true, ..) => Reuse::Nothing,
        (_, true, _) => Reuse::ValuesAndDefaults,
        (.., true) => Reuse::Values,
        _ => Reuse::IfNoneGiven,
    }
}

/// Leaves URLs, standard input and pipes to Helm: reading one could use it up, or fetch it a second time.
fn plain_arguments(args: &ValuesArgs) -> Arguments {
    let read = |name: &str| {
        let is_stream = name.trim() == "-"
            || ["/dev/fd", "/dev/stdin", "/proc"].iter().any(|prefix| Path::new(name).starts_with(prefix));
        (!is_stream && !is_url(name) && Path::new(name).is_file()).then(|| fs::read(name).ok()).flatten()
    };
    let files = file_names(args).into_iter().filter_map(|name| Some(ValuesFile { bytes: read(&name)?, name }));
    let texts = set_file_names(args)
        .map(|name| (name.clone(), String::from_utf8_lossy(&read(&name).unwrap_or_default()).into_owned()));
    Arguments { files: files.collect(), flags: flags(args), texts: texts.collect() }
}

/// Reads every source once, in Helm's order. Helm fetches the URLs, so its getter plugins work.
pub async fn all_arguments(args: &ValuesArgs, helm: &Helm) -> Result<Arguments> {
    let (mut files, mut texts) = (Vec::new(), BTreeMap::new());
    for name in file_names(args) {
        let label = label(&name);
        let bytes = read(&name, helm).await.with_context(|| format!("cannot read the values file {label:?}"))?;
        files.push(ValuesFile { name: label, bytes });
    }
    for (name, nth) in set_file_names(args).zip(1..) {
        // The name is left out, as it may be a secret that was meant for --set.
        let bytes = read(&name, helm).await.with_context(|| format!("cannot read file number {nth} of --set-file"))?;
        texts.entry(name).or_insert_with(|| String::from_utf8_lossy(&bytes).into_owned());
    }
    Ok(Arguments { files, flags: flags(args), texts })
}

async fn read(name: &str, helm: &Helm) -> Result<Vec<u8>> {
    if is_url(name) {
        return helm.fetch(name).await.map_err(|error| without_credentials(&error, name));
    }
    if name.trim() != "-" {
        return Ok(fs::read(name)?);
    }
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Helm quotes a URL that it could not fetch, with its password and query.
pub fn without_credentials(error: &helm::Error, url: &str) -> anyhow::Error {
    let query = url.find('?').map(|at| &url[at..]);
    let text = query.iter().fold(error.to_string(), |text, query| text.replace(query, ""));
    anyhow!(KnownSecrets::default().scrubber().scrub(&text))
}

fn is_url(name: &str) -> bool {
    name.split_once("://").is_some_and(|(scheme, _)| !scheme.contains('/'))
}

/// A source's name for display. A URL loses its user, password and query.
fn label(name: &str) -> String {
    match name.split_once("://").filter(|_| is_url(name)) {
        Some((scheme, rest)) => {
            let place = rest.split('?').next().unwrap_or_default();
            format!("{scheme}://{}", place.rsplit('@').next().unwrap_or_default())
        }
        None if name.trim() == "-" => "standard input".into(),
        None => name.into(),
    }
}

/// Each `-f` is a line of CSV, so a name with a comma stands in double quotes.
pub fn file_names(args: &ValuesArgs) -> Vec<String> {
    let unquoted = |name: &str| name.strip_prefix('"')?.strip_suffix('"').map(|name| name.replace("\"\"", "\""));
    let mut names = Vec::new();
    for list in args.files.iter().filter(|list| !list.is_empty()) {
        let mut quoted = false;
        let is_separator = |c| {
            quoted ^= c == '"';
            c == ',' && !quoted
        };
        names.extend(list.split(is_separator).map(|name| unquoted(name).unwrap_or_else(|| name.to_owned())));
    }
    names
}

fn set_file_names(args: &ValuesArgs) -> impl Iterator<Item = String> {
    args.set_file.iter().flat_map(|text| values::set_file_names(text))
}

fn flags(args: &ValuesArgs) -> Vec<(SetKind, String)> {
    let kinds = [
        (SetKind::Json, &args.set_json),
        (SetKind::Typed, &args.set),
        (SetKind::String, &args.set_string),
        (SetKind::File, &args.set_file),
        (SetKind::Literal, &args.set_literal),
    ];
    kinds.into_iter().flat_map(|(kind, texts)| texts.iter().map(move |text| (kind, text.clone()))).collect()
}
