//! What the stand-in for Helm leaves behind for us, in a folder that only the user can read.

use crate::object::Value;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Names the folder. It is set only for helmfile.
pub const FOLDER_VARIABLE: &str = "HELM_RDIFF_STAND_IN";

#[derive(Debug, Serialize, Deserialize)]
pub enum Note {
    Diff(Call),
    /// What helm-secrets printed.
    Decrypted(Value),
    /// `helm repo add` failed, and helmfile was not told, so that it would go on.
    RepositoryFailed {
        name: String,
        error: String,
    },
}

/// A `helm diff upgrade`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    /// Without the word `diff`. Temporary files are named by copies that outlast helmfile.
    pub words: Vec<String>,
    /// Where relative paths start.
    pub folder: PathBuf,
}

impl Call {
    pub fn release(&self) -> Option<&str> {
        self.flag("--allow-unreleased")
    }

    /// The word after the last mention of a flag.
    pub fn flag(&self, name: &str) -> Option<&str> {
        self.words.windows(2).rfind(|pair| pair[0] == name).map(|pair| pair[1].as_str())
    }
}

/// What the stand-in must know.
#[derive(Serialize, Deserialize)]
pub struct Setting {
    pub helm: String,
    /// `HELM_PLUGINS` without the entry that is there only for helmfile to see.
    pub plugins: String,
    /// What `helm version --short` prints.
    pub version: String,
}

pub struct Folder(pub PathBuf);

impl Folder {
    /// helmfile's own temporary files go here.
    pub fn temporary(&self) -> PathBuf {
        self.0.join("tmp")
    }

    pub fn copies(&self) -> PathBuf {
        self.0.join("copies")
    }

    fn notes(&self) -> PathBuf {
        self.0.join("notes")
    }

    pub fn prepare(&self, setting: &Setting) -> io::Result<()> {
        for inner in [self.temporary(), self.copies(), self.notes()] {
            fs::create_dir(inner)?;
        }
        fs::write(self.0.join("setting.json"), serde_json::to_vec(setting)?)
    }

    pub fn setting(&self) -> io::Result<Setting> {
        read_json(&self.0.join("setting.json"))
    }

    pub fn add(&self, note: &Note) -> io::Result<()> {
        let file = tempfile::NamedTempFile::new_in(self.notes())?;
        fs::write(&file, serde_json::to_vec(note)?)?;
        Ok(file.keep().map(drop)?)
    }

    /// The notes since the last look.
    pub fn take_notes(&self) -> io::Result<Vec<Note>> {
        let mut notes = Vec::new();
        for file in fs::read_dir(self.notes())? {
            let path = file?.path();
            notes.push(read_json(&path)?);
            fs::remove_file(path)?;
        }
        Ok(notes)
    }
}

fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> io::Result<T> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}
