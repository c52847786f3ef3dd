//! Reads kubeconfig files as `ClientConfigLoadingRules.Load` does in client-go v0.34.

use super::error::Error;
use super::kubeconfig_types::{Cluster, Kubeconfig};
use crate::object::Value;
use crate::yaml;
use base64::{Engine, prelude::BASE64_STANDARD};
use std::path::{Path, PathBuf};

/// The members that name a file, relative to the kubeconfig.
const FILE_MEMBERS: [&str; 4] =
    ["certificate-authority", "client-certificate", "client-key", "tokenFile"];

/// The first file to set something wins. A missing file is passed over unless it `is_required`.
pub fn read_all(files: &[PathBuf], is_required: bool) -> Result<Kubeconfig, Error> {
    let mut merged = Kubeconfig::default();
    for file in files {
        if !is_required && !file.exists() {
            continue;
        }
        let unreadable = |problem| {
            Error::Kubeconfig(format!("cannot read the kubeconfig {}: {problem}", file.display()))
        };
        let next = read(file).map_err(unreadable)?;
        merged.clusters.extend(next.clusters);
        merged.users.extend(next.users);
        merged.contexts.extend(next.contexts);
        merged.current_context = merged.current_context.or(next.current_context);
    }
    Ok(merged)
}

pub fn certificate_authority(cluster: &Cluster) -> Result<Option<Vec<u8>>, Error> {
    let (data, file) = (&cluster.certificate_authority_data, &cluster.certificate_authority);
    pem("certificate-authority", data.as_deref(), file.as_deref())
}

/// The PEM that a kubeconfig gives in the member `NAME-data`, or else in the file `NAME`.
pub fn pem(name: &str, data: Option<&str>, file: Option<&str>) -> Result<Option<Vec<u8>>, Error> {
    let found = match (data, file) {
        (Some(data), _) => {
            let data: String = data.split_whitespace().collect();
            BASE64_STANDARD.decode(data).map_err(|_| format!("{name}-data is not base64"))
        }
        (None, Some(file)) => std::fs::read(file)
            .map_err(|error| format!("cannot read the {} {file}: {error}", name.replace('-', " "))),
        (None, None) => return Ok(None),
    };
    found.map(Some).map_err(Error::Kubeconfig)
}

fn read(file: &Path) -> Result<Kubeconfig, String> {
    let bytes = std::fs::read(file).map_err(|error| error.to_string())?;
    let text = yaml::decode(&bytes).map_err(|error| error.to_string())?;
    let mut config = yaml::load_first(&text).map_err(|error| error.to_string())?;
    if config.is_null() {
        return Ok(Kubeconfig::default());
    }
    drop_unset(&mut config);
    let folder = file.parent().unwrap_or(file);
    for (list, member) in [("clusters", "cluster"), ("users", "user"), ("contexts", "context")] {
        let Some(Value::Array(entries)) = config.get_mut(list) else { continue };
        for entry in entries {
            if let Some(settings) = entry.get_mut(member) {
                normalize(settings, folder);
            }
        }
    }
    config.to_typed().map_err(|_| {
        "a setting is missing or has the wrong type; `kubectl config view` will say which".into()
    })
}

/// Readies the settings of one cluster, user or context, from a kubeconfig in `folder`.
fn normalize(settings: &mut Value, folder: &Path) {
    drop_unset(settings);
    for name in FILE_MEMBERS {
        if let Some(Value::String(path)) = settings.get_mut(name) {
            *path = folder.join(&path).display().to_string();
        }
    }
    if let Some(plugin) = settings.get_mut("exec") {
        drop_unset(plugin);
        // A bare command is looked up on the PATH.
        if let Some(Value::String(command)) = plugin.get_mut("command")
            && command.contains('/')
        {
            *command = folder.join(&command).display().to_string();
        }
    }
}

/// To Go, an empty string is the same as none, and tools write many.
fn drop_unset(settings: &mut Value) {
    if let Some(members) = settings.as_object_mut() {
        members.retain(|_, value| !value.is_null() && value != "");
    }
}
