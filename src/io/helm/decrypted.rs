//! Which sources of values were kept encrypted, going by their names.

use std::path::{Path, PathBuf};

/// Schemes whose getters only fetch. Any other getter plugin is taken to decrypt.
const PLAIN_SCHEMES: [&str; 8] = ["http", "https", "oci", "s3", "gs", "git", "ssh", "file"];

/// How `helm secrets` names the files that it decrypts for the command that it wraps.
#[derive(Clone, Debug, Default)]
pub struct DecryptedNames {
    pub prefix: Option<String>,
    pub suffix: Option<String>,
    pub folder: Option<PathBuf>,
}

impl DecryptedNames {
    pub fn matches(&self, source: &str) -> bool {
        if let Some((scheme, _)) = source.split_once("://") {
            return !scheme.split('+').all(|part| PLAIN_SCHEMES.contains(&part));
        }
        let path = Path::new(source);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(self.suffix.as_deref().unwrap_or(".dec"))
            || self.prefix.as_ref().is_some_and(|prefix| name.starts_with(prefix))
            || self.folder.as_ref().is_some_and(|folder| path.starts_with(folder))
    }
}
