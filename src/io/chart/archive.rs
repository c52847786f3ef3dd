//! Reads a packaged chart in memory. Nothing is unpacked to disk.

use super::{Error, Files, Loader, read_all};
use flate2::read::MultiGzDecoder;
use std::io::{self, Read};
use std::path::Path;

impl Loader {
    pub(super) fn read_archive(&mut self, packed: impl Read, path: &Path) -> Result<Files, Error> {
        // Skipped files and headers count too, as they take as long to unpack.
        let mut unpacked = MultiGzDecoder::new(packed).take(self.room);
        let files = self.read_entries(&mut unpacked);
        self.room = unpacked.limit();
        if self.room == 0 {
            return Err(Error::TooLarge);
        }
        files.map_err(|source| Error::Archive { path: path.to_owned(), source })
    }

    fn read_entries(&self, unpacked: impl Read) -> io::Result<Files> {
        let mut files = Files::new();
        for entry in tar::Archive::new(unpacked).entries()? {
            let entry = entry?;
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            // The first part is the chart's own folder. Archives made on Windows may hold backslashes.
            let parts: Vec<_> = name.split(['/', '\\']).skip(1).filter(|part| !matches!(*part, "" | ".")).collect();
            let path = parts.join("/");
            if parts.contains(&"..") {
                return Err(io::Error::other("a path in it leads out of the chart"));
            }
            if !entry.header().entry_type().is_dir() && self.wants_file(&path) {
                files.push((path, read_all(entry)?));
            }
        }
        Ok(files)
    }
}
