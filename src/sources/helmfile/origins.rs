//! Names each temporary values file of helmfile's after what the user wrote.

use super::state::Entry;
use crate::io::files;
use crate::io::helm::{HeldFile, ValuesInput};
use crate::object::{Value, items, json, leaves, text_of};
use crate::values::SetKind;
use crate::yaml;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

/// One item of a release's `values` or `secrets`.
struct Source {
    label: String,
    /// As the user wrote it.
    text: Vec<u8>,
}

/// Reads the files of one call into memory under those names. Relative paths start in `folder`, and
/// names are given from `home`.
pub fn hold_values(
    values: &mut ValuesInput,
    entry: &Entry,
    folder: &Path,
    home: &Path,
) -> Result<()> {
    let sources = sources_of(entry, home);
    let is_temporary =
        |name: &&String| name.contains("/helm-rdiff-") && Path::new(name).is_absolute();
    let is_matched = values.files.iter().filter(is_temporary).count() == sources.len();
    for (nth, name) in std::mem::take(&mut values.files).into_iter().enumerate() {
        let path = folder.join(&name);
        let bytes =
            files::read(&path, u64::MAX).context("cannot read a values file of helmfile's")?;
        let source = sources
            .iter()
            .find(|source| source.text == bytes)
            .or(sources.get(nth).filter(|_| is_matched));
        let mut label = match source {
            _ if !is_temporary(&&name) => shown(&path, home),
            Some(source) => source.label.clone(),
            None => format!("values {} of {}", nth + 1, entry.key.name),
        };
        while values.held.contains_key(&label) {
            label += " again";
        }
        // With no source to compare it with, any of them may be what it came from.
        let written: Vec<&Source> =
            source.map_or_else(|| sources.iter().collect(), |source| vec![source]);
        let text: String =
            written.iter().map(|source| String::from_utf8_lossy(&source.text)).collect();
        if text.contains("ref+") {
            let resolved = yaml::load_first(&String::from_utf8_lossy(&bytes)).unwrap_or_default();
            values.decrypted.push(not_written_in(&text, resolved));
        }
        let is_generated = is_temporary(&&name) && source.is_none_or(|source| source.text != bytes);
        values.held.insert(label.clone(), HeldFile { bytes: bytes.into(), is_generated });
        values.files.push(label);
    }
    for name in values.set_file_names().collect::<Vec<_>>() {
        if let Ok(bytes) = files::read(&folder.join(&name), u64::MAX) {
            values.held.insert(name, HeldFile { bytes: bytes.into(), is_generated: false });
        }
    }
    let written = json!([entry.settings["set"], entry.settings["setString"]]).to_string();
    if written.contains("ref+") {
        let flags = values.flags.iter().filter(|(kind, _)| *kind != SetKind::File);
        let texts = flags.filter_map(|(_, flag)| Some(flag.split_once('=')?.1.replace('\\', "")));
        values.decrypted.push(not_written_in(&written, json!({"": texts.collect::<Vec<_>>()})));
    }
    Ok(())
}

/// helmfile fetches what `ref+vault://...` and the like stand for. That is whatever the user's own
/// text does not have.
fn not_written_in(text: &str, mut resolved: Value) -> Value {
    let written =
        leaves(&resolved).into_iter().filter(|(_, value)| text.contains(&*text_of(value)));
    for path in written.map(|(path, _)| path).collect::<Vec<_>>().iter().rev() {
        path.put(&mut resolved, None);
    }
    resolved
}

/// In helmfile's order, without the files that are missing, which it can be told to pass over.
fn sources_of(entry: &Entry, home: &Path) -> Vec<Source> {
    let prefix = entry.settings["valuesPathPrefix"].as_str().unwrap_or_default();
    let mut sources = Vec::new();
    for item in items(&entry.settings["values"]).iter().chain(items(&entry.settings["secrets"])) {
        let Some(name) = item.as_str() else {
            let label = format!("{} in {}", entry.key.name, shown(&entry.file, home));
            sources.push(Source { label, text: item.to_string().into_bytes() });
            continue;
        };
        let path: PathBuf = entry.file.with_file_name(format!("{prefix}{name}"));
        match files::read(&path, u64::MAX) {
            Ok(text) => sources.push(Source { label: shown(&path, home), text }),
            Err(_) if name.contains("::") || name.contains("://") => sources.push(Source {
                label: format!("remote values of {}", entry.key.name),
                text: name.into(),
            }),
            Err(_) => {}
        }
    }
    sources
}

fn shown(path: &Path, home: &Path) -> String {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let shared =
        path.components().zip(home.components()).take_while(|(own, other)| own == other).count();
    let up = std::iter::repeat_n("..".as_ref(), home.components().count() - shared);
    up.chain(path.iter().skip(shared)).collect::<PathBuf>().display().to_string()
}
