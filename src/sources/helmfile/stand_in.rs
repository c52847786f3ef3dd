//! What this binary does when helmfile runs it in Helm's place.
//!
//! It never waits for a preview, since helmfile may hold a lock or run few Helms at a time.

use super::call::{Call, FOLDER_VARIABLE, Folder, Note, Setting};
use crate::io::{files, folders};
use crate::yaml;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

/// The name of the link by which helmfile runs us.
pub const NAME: &str = "helm-rdiff-stand-in";

/// `None` unless we were started as the stand-in. Otherwise it gives the exit code.
pub fn run_if_called(words: &[String]) -> Option<u8> {
    let (program, arguments) = words.split_first()?;
    let folder =
        Folder(std::env::var_os(FOLDER_VARIABLE).filter(|_| program.ends_with(NAME))?.into());
    Some(run(arguments, &folder).unwrap_or_else(|error| {
        files::tell(&format!("Error: helm rdiff's stand-in for Helm failed: {error}\n"));
        1
    }))
}

fn run(arguments: &[String], folder: &Folder) -> io::Result<u8> {
    let setting = folder.setting()?;
    let words: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let mut command = words.as_slice();
    while let ["--kubeconfig" | "--kube-context", _, rest @ ..] = command {
        command = rest;
    }
    match command {
        ["version", "--short"] => files::print(setting.version.as_bytes())?,
        ["diff", rest @ ..] => note_diff(rest, &words[..words.len() - command.len()], folder)?,
        // Whether a release is installed is for the preview to find out.
        ["list", ..] => {}
        ["dependency", "build", chart, ..] if !has_dependencies(Path::new(chart)) => {}
        ["repo", "add", name, ..] => {
            let output = helm(&setting, arguments).output()?;
            if !output.status.success() {
                let error = String::from_utf8_lossy(&output.stderr)
                    .trim()
                    .trim_start_matches("Error: ")
                    .to_owned();
                folder.add(&Note::RepositoryFailed { name: (*name).to_owned(), error })?;
            }
        }
        ["secrets", ..] => {
            let output = helm(&setting, arguments).stderr(Stdio::inherit()).output()?;
            let text = String::from_utf8_lossy(&output.stdout);
            folder.add(&Note::Decrypted(
                yaml::load_first(&text).unwrap_or_else(|_| text.lines().collect()),
            ))?;
            files::print(&output.stdout)?;
            return Ok(u8::from(!output.status.success()));
        }
        ["upgrade" | "install" | "uninstall" | "delete" | "rollback", ..] => {
            return Err(io::Error::other("helmfile asked for a write to the cluster"));
        }
        _ => return Err(helm(&setting, arguments).exec()),
    }
    Ok(0)
}

fn helm(setting: &Setting, arguments: &[String]) -> Command {
    let mut command = Command::new(&setting.helm);
    // helmfile hands a repository's password over on standard input.
    command.args(arguments).env("HELM_PLUGINS", &setting.plugins).stdin(Stdio::inherit());
    command
}

/// Starting Helm to build nothing would take as long as the preview.
fn has_dependencies(chart: &Path) -> bool {
    let metadata = std::fs::read_to_string(chart.join("Chart.yaml"));
    chart.join("requirements.yaml").exists()
        || !metadata.is_ok_and(|text| !text.to_lowercase().contains("dependencies"))
}

fn note_diff(arguments: &[&str], global_flags: &[&str], folder: &Folder) -> io::Result<()> {
    let copies = tempfile::tempdir_in(folder.copies())?.keep();
    let mut words = Vec::new();
    // A release's own context comes later, and wins.
    for (nth, word) in global_flags.iter().chain(arguments).enumerate() {
        let path = Path::new(word);
        if path.starts_with(folder.temporary()) {
            let copy = copies.join(nth.to_string());
            folders::copy(path, &copy)?;
            words.push(copy.display().to_string());
        } else {
            words.push((*word).to_owned());
        }
    }
    folder.add(&Note::Diff(Call { words, folder: std::env::current_dir()? }))
}
