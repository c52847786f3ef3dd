//! Reads kubeconfig files as client-go does. kube's own reader is stricter, and its errors quote tokens.

use super::Error;
use crate::yaml;
use kube::config::Kubeconfig;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// The members that name a file, relative to the kubeconfig.
const FILES: [&str; 4] = ["certificate-authority", "client-certificate", "client-key", "tokenFile"];

/// The first file to set something wins, and a missing file is passed over.
pub fn read_all(files: &[PathBuf]) -> Result<Kubeconfig, Error> {
    files.iter().filter(|file| file.exists()).try_fold(Kubeconfig::default(), |merged, file| {
        read(file)
            .and_then(|next| merged.merge(next).map_err(|error| error.to_string()))
            .map_err(|problem| Error::Kubeconfig(format!("cannot read the kubeconfig {}: {problem}", file.display())))
    })
}

fn read(file: &Path) -> Result<Kubeconfig, String> {
    let bytes = std::fs::read(file).map_err(|error| error.to_string())?;
    let mut config =
        yaml::decode(&bytes).and_then(|text| yaml::load_first(&text)).map_err(|error| error.to_string())?;
    if config.is_null() {
        return Ok(Kubeconfig::default());
    }
    drop_unset(&mut config);
    let folder = file.parent().unwrap_or(file);
    for (list, member) in [("clusters", "cluster"), ("users", "user"), ("contexts", "context")] {
        let entries = config.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
        for settings in entries.filter_map(|entry| entry.get_mut(member)) {
            drop_unset(settings);
            FILES.iter().for_each(|name| anchor(settings.get_mut(name), folder));
            if let Some(plugin) = settings.get_mut("exec") {
                drop_unset(plugin);
                // A bare command is looked up on the PATH.
                anchor(
                    plugin.get_mut("command").filter(|name| name.as_str().is_some_and(|name| name.contains('/'))),
                    folder,
                );
            }
        }
    }
    serde_json::from_value(config)
        .map_err(|_| "a setting is missing or has the wrong type; `kubectl config view` will say which".into())
}

/// To Go, an empty string is the same as none, and tools write many.
fn drop_unset(settings: &mut Value) {
    if let Some(members) = settings.as_object_mut() {
        members.retain(|_, value| !value.is_null() && value != "");
    }
}

fn anchor(path: Option<&mut Value>, folder: &Path) {
    if let Some(Value::String(path)) = path {
        *path = folder.join(&path).display().to_string();
    }
}
