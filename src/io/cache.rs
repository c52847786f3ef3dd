//! Keeps files between runs, each under a digest that settles its content. So no entry can be
//! stale.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use tempfile::NamedTempFile;

#[derive(Clone, Debug)]
pub struct Cache {
    /// `None` where the user has no folder for caches.
    pub folder: Option<PathBuf>,
}

impl Cache {
    /// `digest` may come from a cluster or a repository, and so may be anything.
    fn place(&self, kind: &str, digest: &str) -> Option<PathBuf> {
        let hex = digest.trim_start_matches("sha256:");
        let is_digest = hex.len() == 64 && hex.bytes().all(|byte| byte.is_ascii_hexdigit());
        Some(self.folder.as_ref().filter(|_| is_digest)?.join(kind).join(hex))
    }

    pub fn get(&self, kind: &str, digest: &str) -> Option<Vec<u8>> {
        fs::read(self.place(kind, digest)?).ok()
    }

    /// A cache that cannot be written only costs time.
    pub fn put(&self, kind: &str, digest: &str, content: &[u8]) {
        let write = |place: PathBuf| -> io::Result<()> {
            let folder = place.parent().unwrap_or(&place);
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            let mut file = NamedTempFile::new_in(folder)?;
            file.write_all(content)?;
            file.persist(&place).map(drop).map_err(io::Error::from)
        };
        let _ = self.place(kind, digest).map(write);
    }
}
