//! Reads a packaged chart.

use super::error::Error;
use super::selection::{FileList, Selection};
use flate2::read::MultiGzDecoder;
use std::io::{self, Read};
use std::path::Path;

/// Helm's own limit for a chart, with room for the headers.
const MAX_UNPACKED: u64 = 128 << 20;

/// `path` names the archive in errors. Upstream: `LoadArchiveFiles`.
pub fn read(packed: impl Read, path: &Path, selection: &mut Selection) -> Result<FileList, Error> {
    // Skipped files and headers count too, as they take as long to unpack.
    let mut unpacked = MultiGzDecoder::new(packed).take(selection.bytes_left);
    let files = read_entries(&mut unpacked, |path| selection.wants_file(path));
    selection.bytes_left = unpacked.limit();
    if selection.bytes_left == 0 {
        return Err(Error::TooLarge);
    }
    files.map_err(|source| Error::Archive { path: path.to_owned(), source })
}

/// Writes only regular files, and none outside of the folder.
pub fn unpack(packed: &[u8], into: &Path) -> io::Result<()> {
    for (path, bytes) in read_entries(MultiGzDecoder::new(packed).take(MAX_UNPACKED), |_| true)? {
        let path = into.join(path);
        if let Some(folder) = path.parent().filter(|_| path != into) {
            std::fs::create_dir_all(folder)?;
            std::fs::write(path, bytes)?;
        }
    }
    Ok(())
}

fn read_entries(unpacked: impl Read, is_wanted: impl Fn(&str) -> bool) -> io::Result<FileList> {
    let mut files = FileList::new();
    for entry in tar::Archive::new(unpacked).entries()? {
        let mut entry = entry?;
        let path = path_in_chart(&String::from_utf8_lossy(&entry.path_bytes()))?;
        if !entry.header().entry_type().is_dir() && is_wanted(&path) {
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes)?;
            files.push((path, bytes));
        }
    }
    Ok(files)
}

/// An entry's name starts with the chart's own folder. One made on Windows may hold backslashes.
fn path_in_chart(name: &str) -> io::Result<String> {
    let mut parts = Vec::new();
    for part in name.split(['/', '\\']).skip(1) {
        match part {
            "" | "." => {}
            ".." => return Err(io::Error::other("a path in it leads out of the chart")),
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}
