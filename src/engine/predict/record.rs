//! The record that Helm stores for a new revision: its labels and its size
//! (`storage/driver/secrets.go` and `util.go`, 4.2.0).

use crate::engine::blocker::{Blocker, Cause, RecordPart, RecordSize};
use crate::object::ObjectRef;
use flate2::{Compression, write::GzEncoder};
use serde::Deserialize;
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::io::Write;

/// From this size on, a record is worth a warning.
const LARGE: usize = RecordSize::LIMIT / 10 * 9;
const PARTS_NAMED: usize = 3;

/// The Secret or ConfigMap that will hold a revision.
pub fn record_object(kind: &str, namespace: &str, release: &str, revision: u32) -> ObjectRef {
    ObjectRef::new("v1", kind, namespace, &format!("sh.helm.release.v1.{release}.v{revision}"))
}

/// The labels of `--labels` that the server refuses on the record.
pub(super) fn label_blockers(flags: &[String]) -> Vec<Blocker> {
    let labels = flags.iter().flat_map(|list| list.split(',')).map(|label| label.trim_matches('"'));
    // Of a key that is given twice, the last counts.
    let labels: BTreeMap<_, _> = labels.filter_map(|label| label.split_once('=')).collect();
    let refused = labels.into_iter().filter(|(key, value)| !is_label(key, value));
    refused
        .map(|(key, value)| Blocker::of_release(Cause::RecordLabel(format!("{key}={value}"))))
        .collect()
}

pub(super) fn is_label(key: &str, value: &str) -> bool {
    let is_word = |text: &str, inner: &[char], longest: usize| {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || inner.contains(&c);
        (1..=longest).contains(&text.len())
            && text.chars().all(is_allowed)
            && text.trim_matches(inner) == text
    };
    let is_name = |text: &str| is_word(text, &['-', '_', '.'], 63);
    let is_domain = |text: &str| {
        text.len() <= 253
            && text == text.to_lowercase()
            && text.split('.').all(|part| is_word(part, &['-'], 253))
    };
    let is_key = match key.split_once('/') {
        Some((prefix, name)) => is_domain(prefix) && is_name(name),
        None => is_name(key),
    };
    is_key && (value.is_empty() || is_name(value))
}

/// The size of the record with this JSON, if it is near the limit or over it.
pub fn size_if_large(json: &[u8]) -> Option<RecordSize> {
    // Each estimate is too high and much cheaper than the next, so most records are never packed.
    let fits_at = |level| stored_size(json, Compression::new(level)) < LARGE;
    if in_base64(json.len()) < LARGE || fits_at(1) || fits_at(4) {
        return None;
    }
    let bytes = stored_size(json, Compression::best());
    (bytes >= LARGE).then(|| RecordSize { bytes, parts: heaviest_parts(json) })
}

fn in_base64(bytes: usize) -> usize {
    bytes.div_ceil(3) * 4
}

fn stored_size(json: &[u8], level: Compression) -> usize {
    let mut gzip = GzEncoder::new(Vec::new(), level);
    let packed = gzip.write_all(json).and_then(|()| gzip.finish());
    in_base64(packed.map_or(json.len(), |packed| packed.len()))
}

#[derive(Deserialize)]
struct Contents<'a> {
    #[serde(borrow)]
    chart: ChartContents<'a>,
    manifest: Option<&'a RawValue>,
    config: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct ChartContents<'a> {
    #[serde(borrow)]
    files: Option<Vec<ChartFile<'a>>>,
    templates: Option<Vec<ChartFile<'a>>>,
}

#[derive(Deserialize)]
struct ChartFile<'a> {
    name: String,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
}

fn heaviest_parts(json: &[u8]) -> Vec<(RecordPart, usize)> {
    let Ok(Contents { chart, manifest, config }) = serde_json::from_slice(json) else {
        return Vec::new();
    };
    let files = chart.files.into_iter().chain(chart.templates).flatten();
    let files = files.map(|file| (RecordPart::File(file.name), file.data));
    let mut parts = Vec::new();
    for (part, text) in
        files.chain([(RecordPart::Manifest, manifest), (RecordPart::Values, config)])
    {
        if let Some(text) = text {
            parts.push((part, stored_size(text.get().as_bytes(), Compression::default())));
        }
    }
    parts.sort_by_key(|(_, bytes)| std::cmp::Reverse(*bytes));
    parts.truncate(PARTS_NAMED);
    parts.retain(|(_, bytes)| *bytes >= RecordSize::LIMIT / 100);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_held_to_the_servers_rules() {
        let refused = |flag: &str| label_blockers(&[flag.to_owned()]).len();
        assert_eq!(refused("team=shop,example.test/tier=Web_1.2,empty="), 0);
        for flag in ["branch=feature/login", "a b=c", "Example.test/a=b", "a=-b", "/a=b", "a/b/c=d"]
        {
            assert_eq!(refused(flag), 1, "{flag}");
        }
    }
}
