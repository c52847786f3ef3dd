//! Helm's record of one revision, and which revisions an upgrade starts from.

use crate::object::Value;
use arcstr::ArcStr;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::{borrow::Cow, fmt, io::Read, sync::Arc};

const MAX_UNPACKED: u64 = 64 << 20;

#[derive(Clone, Debug, Deserialize)]
pub struct Record {
    pub name: String,
    #[serde(default)]
    pub namespace: String,
    #[serde(rename = "version")]
    pub revision: u32,
    pub info: Info,
    #[serde(default)]
    pub manifest: ArcStr,
    #[serde(default)]
    pub hooks: Vec<StoredHook>,
    /// The user's values.
    #[serde(default, deserialize_with = "bounded")]
    pub config: Value,
    #[serde(default)]
    pub chart: StoredChart,
    #[serde(default)]
    pub apply_method: String,
    /// That of the Secret or ConfigMap that holds it.
    #[serde(skip)]
    pub uid: Option<String>,
    /// The record as it is stored. Its templates are large, and rarely needed.
    #[serde(skip)]
    packed: Arc<[u8]>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Info {
    pub status: Status,
    #[serde(default)]
    pub last_deployed: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Deployed,
    Failed,
    Superseded,
    Uninstalled,
    Uninstalling,
    PendingInstall,
    PendingUpgrade,
    PendingRollback,
    #[serde(other)]
    Unknown,
}

impl Status {
    pub fn is_pending(self) -> bool {
        matches!(self, Self::PendingInstall | Self::PendingUpgrade | Self::PendingRollback)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct StoredHook {
    #[serde(default)]
    pub path: String,
    #[serde(default)]
    pub manifest: ArcStr,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct StoredChart {
    #[serde(default, deserialize_with = "bounded")]
    pub metadata: Value,
    /// The defaults, with those of declared subcharts folded in.
    #[serde(default, deserialize_with = "bounded")]
    pub values: Value,
    /// Tells whether the top chart's `crds/` files differ between two records.
    #[serde(default, rename = "files", deserialize_with = "fingerprint_of_crds")]
    pub crds_fingerprint: u64,
}

/// Dense JSON takes a hundred times its size in memory.
fn bounded<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
    let json = Some(<&RawValue>::deserialize(deserializer)?.get())
        .filter(|json| crate::yaml::json_fits(json));
    json.and_then(|json| serde_json::from_str(json).ok())
        .ok_or_else(|| serde::de::Error::custom("too large or deep"))
}

fn fingerprint_of_crds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    #[derive(Deserialize)]
    struct File<'a> {
        name: String,
        #[serde(borrow)]
        data: Option<&'a RawValue>,
    }
    let mut hasher = DefaultHasher::new();
    for file in Option::<Vec<File>>::deserialize(deserializer)?
        .iter()
        .flatten()
        .filter(|file| file.name.starts_with("crds/"))
    {
        file.data.map(RawValue::get).hash(&mut hasher);
    }
    Ok(hasher.finish())
}

/// None of these quotes the record, which holds secrets.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RecordError {
    #[error("it is not base64")]
    Base64,
    #[error("its gzip data is damaged")]
    Gzip,
    #[error("it unpacks to more than 64 MiB")]
    TooLarge,
    #[error(
        "it is not the JSON of a Helm release, or its values are past the limits (line {0}, column {1})"
    )]
    Json(usize, usize),
}

fn unpack(packed: &[u8]) -> Result<Cow<'_, [u8]>, RecordError> {
    if !packed.starts_with(&[0x1f, 0x8b]) {
        return Ok(packed.into());
    }
    let mut json = Vec::new();
    let unpacked =
        flate2::bufread::GzDecoder::new(packed).take(MAX_UNPACKED).read_to_end(&mut json);
    match unpacked.map_err(|_| RecordError::Gzip)? as u64 {
        MAX_UNPACKED => Err(RecordError::TooLarge),
        _ => Ok(json.into()),
    }
}

impl Record {
    /// Reads the form in which Helm stores a record: JSON, usually gzipped, in base64.
    pub fn decode(stored: &[u8]) -> Result<Self, RecordError> {
        // Go passes over line breaks, which a record has once someone mended it with `base64`.
        let lines: Vec<_> = stored.split(|byte| matches!(byte, b'\n' | b'\r')).collect();
        let packed = BASE64_STANDARD.decode(lines.concat()).map_err(|_| RecordError::Base64)?;
        let record = Self::from_json(&unpack(&packed)?)?;
        Ok(Self { packed: packed.into(), ..record })
    }

    /// The path and text of each of the top chart's templates. None unless the record was decoded.
    pub fn templates(&self) -> Vec<(String, String)> {
        #[derive(Deserialize)]
        struct Stored {
            chart: Chart,
        }
        #[derive(Deserialize)]
        struct Chart {
            templates: Vec<File>,
        }
        #[derive(Deserialize)]
        struct File {
            name: String,
            data: Option<String>,
        }
        let text = |file: File| {
            Some((file.name, String::from_utf8(BASE64_STANDARD.decode(file.data?).ok()?).ok()?))
        };
        let stored = serde_json::from_slice(&unpack(&self.packed).unwrap_or_default());
        let files = stored.map(|stored: Stored| stored.chart.templates).unwrap_or_default();
        files.into_iter().filter_map(text).collect()
    }

    pub fn from_json(json: &[u8]) -> Result<Self, RecordError> {
        serde_json::from_slice(json)
            .map_err(|error| RecordError::Json(error.line(), error.column()))
    }

    pub fn is_server_side(&self) -> bool {
        self.apply_method == "ssa"
    }

    /// Flux and others keep a release's records apart from its objects. This is where the objects
    /// are.
    pub fn objects_namespace<'a>(&'a self, otherwise: &'a str) -> &'a str {
        if self.namespace.is_empty() { otherwise } else { &self.namespace }
    }

    /// Name and version, as `web-1.4.2`.
    pub fn chart_label(&self) -> Option<String> {
        let metadata = &self.chart.metadata;
        Some(format!("{}-{}", metadata["name"].as_str()?, metadata["version"].as_str()?))
    }
}

/// The two revisions of an existing release that matter. They are often the same one.
#[derive(Clone, Debug)]
pub struct History {
    pub newest: Arc<Record>,
    pub deployed: Option<Arc<Record>>,
}

impl History {
    /// The revision whose manifest and values an upgrade starts from.
    pub fn base(&self) -> &Arc<Record> {
        self.deployed.as_ref().unwrap_or(&self.newest)
    }

    /// The same revisions, with no values that the user gave, and no manifests.
    pub fn without_values(&self) -> Self {
        let bare = |record: &Arc<Record>| {
            let (manifest, hooks, config) = (ArcStr::new(), Vec::new(), Value::Null);
            Arc::new(Record { manifest, hooks, config, ..Record::clone(record) })
        };
        Self { newest: bare(&self.newest), deployed: self.deployed.as_ref().map(bare) }
    }

    /// A revision after the base that began to write and did not finish.
    pub fn unfinished(&self) -> Option<&Arc<Record>> {
        Some(&self.newest).filter(|newest| {
            newest.revision != self.base().revision && newest.info.status != Status::Superseded
        })
    }

    /// `upgrade --install` treats such a release as absent.
    pub fn is_uninstalled(&self) -> bool {
        self.newest.info.status == Status::Uninstalled
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    const JSON: &str =
        r#"{"name":"web","version":3,"info":{"status":"pending-upgrade"},"chart":{"files":null}}"#;

    #[test]
    fn a_record_reads_with_or_without_gzip() {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(JSON.as_bytes()).unwrap();
        let packed = gzip.finish().unwrap();
        for bytes in [JSON.as_bytes(), &packed] {
            let record = Record::decode(BASE64_STANDARD.encode(bytes).as_bytes()).unwrap();
            assert_eq!(
                (record.revision, record.info.status.to_string().as_str()),
                (3, "pending-upgrade")
            );
        }
        assert_eq!(
            Record::decode(BASE64_STANDARD.encode(&packed[..20]).as_bytes()).unwrap_err(),
            RecordError::Gzip
        );
    }
}
