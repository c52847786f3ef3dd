//! `setup`: adds a second plugin entry beside ours, or takes it away.

use super::context::{Exit, say};
use crate::cli::{Environment, PluginEntry, SetupArgs};
use crate::io::helm::{HELM_DIFF_VERSION, Helm, plugins_named};
use anyhow::{Context, Result, bail, ensure};
use std::fs;
use std::path::{Path, PathBuf};

const BINARY_IN_PLUGIN: &str = "bin/helm-rdiff";

const DIFF_MANIFEST: &str = "\
name: diff
version: VERSION
usage: helm rdiff, under the name that helmfile calls
description: Added by `helm rdiff setup diff`.
command: $HELM_PLUGIN_DIR/helm-rdiff
";

const POST_RENDERER_MANIFEST: &str = "\
apiVersion: v1
type: postrenderer/v1
name: rdiff-post-render
version: VERSION
runtime: subprocess
runtimeConfig:
  platformCommand:
  - command: ${HELM_PLUGIN_DIR}/helm-rdiff
    args: [post-render]
";

pub async fn run(args: SetupArgs, env: &Environment) -> Result<Exit> {
    let plugins: Vec<PathBuf> = std::env::split_paths(&env.helm().plugins_path().await?).collect();
    let (name, folder_name) = match args.entry {
        PluginEntry::Diff => ("diff", "rdiff-as-diff"),
        PluginEntry::PostRenderer => ("rdiff-post-render", "rdiff-post-render"),
    };
    let installed = plugins.iter().flat_map(|folder| plugins_named(folder, "rdiff")).next();
    // Beside our own plugin, so that its delete hook finds the entry.
    let folder = installed
        .as_deref()
        .and_then(Path::parent)
        .or(plugins.first().map(PathBuf::as_path))
        .context("Helm has no plugins folder")?
        .join(folder_name);
    if args.remove {
        let existed = folder.exists();
        if existed {
            fs::remove_dir_all(&folder)
                .with_context(|| format!("cannot remove {}", folder.display()))?;
        }
        return say(&if existed {
            format!("Removed the plugin {name}.")
        } else {
            format!("The plugin {name} was not set up.")
        });
    }

    if let Some(other) =
        plugins.iter().flat_map(|folder| plugins_named(folder, name)).find(|other| *other != folder)
    {
        bail!(
            "a plugin named {name} is already installed in {}. Two of one name would disable all plugins: run `helm plugin uninstall {name}` first",
            other.display()
        );
    }
    let binary = installed
        .as_ref()
        .map_or_else(std::env::current_exe, |plugin| Ok(plugin.join(BINARY_IN_PLUGIN)))?;
    let manifest = match args.entry {
        PluginEntry::Diff => DIFF_MANIFEST.replace("VERSION", HELM_DIFF_VERSION),
        PluginEntry::PostRenderer => {
            check_for_helm_3(&args, env, &binary).await?;
            POST_RENDERER_MANIFEST.replace("VERSION", env!("CARGO_PKG_VERSION"))
        }
    };
    // Relative, so that the link outlasts an update of our plugin and a move of the whole folder.
    let target = match installed.as_deref().and_then(Path::file_name) {
        Some(plugin) => Path::new("..").join(plugin).join(BINARY_IN_PLUGIN),
        None => binary,
    };
    write_entry(&folder, &manifest, &target)
        .with_context(|| format!("cannot write {}", folder.display()))?;
    say(&format!(
        "Added the plugin {name} in {}. Add --remove to this command to take it away.",
        folder.display()
    ))
}

async fn check_for_helm_3(args: &SetupArgs, env: &Environment, our_binary: &Path) -> Result<()> {
    ensure!(
        env.helm().version().await?.major > 3,
        "Helm 3 needs no such plugin, and it would disable all of its others. Give it the binary: --post-renderer {}",
        our_binary.display()
    );
    let folders =
        std::env::split_paths(env.get("PATH").unwrap_or_default()).filter(|_| !args.force);
    for binary in folders
        .flat_map(|folder| ["helm", "helm3", "helm-3"].map(|name| folder.join(name)))
        .filter(|path| path.is_file())
    {
        let helm = Helm::new(binary.display().to_string());
        if matches!(
            helm.version().await.map(|version| version.major),
            Ok(3) | Err(crate::io::helm::Error::TooOld(_))
        ) {
            bail!(
                "{} is Helm 3, and this entry would disable every plugin of a Helm 3 that shares the plugins folder. \
                 Give Helm 4 a folder of its own with HELM_PLUGINS, install rdiff there, and run this again with --force",
                binary.display()
            );
        }
    }
    Ok(())
}

/// A real folder, since helmfile does not follow a link to one.
fn write_entry(folder: &Path, manifest: &str, binary: &Path) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    let link = folder.join("helm-rdiff");
    if link.is_symlink() {
        fs::remove_file(&link)?;
    }
    std::os::unix::fs::symlink(binary, link)?;
    let completer = folder.join("plugin.complete");
    fs::write(&completer, "#!/bin/sh\nexec \"$HELM_PLUGIN_DIR/helm-rdiff\" complete -- \"$@\"\n")?;
    fs::set_permissions(completer, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    fs::write(folder.join("plugin.yaml"), manifest)
}
