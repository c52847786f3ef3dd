//! Reads a chart's folder, following links as Helm does.

use super::error::{Error, unreadable};
use super::helmignore::HelmIgnore;
use super::selection::{FileList, Selection};
use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

/// Upstream: `LoadDir`.
pub fn read(root: &Path, selection: &mut Selection) -> Result<FileList, Error> {
    // Only the top chart's rules count, and they cover its subcharts' folders too.
    let rules = root.join(".helmignore");
    let mut ignore = HelmIgnore::default();
    if rules.is_file() {
        ignore = HelmIgnore::parse(&fs::read(&rules).map_err(unreadable(&rules))?)?;
    }
    let mut reader = FolderReader { ignore, selection, files: FileList::new() };
    reader.visit(root, "")?;
    Ok(reader.files)
}

struct FolderReader<'a> {
    ignore: HelmIgnore,
    selection: &'a mut Selection,
    files: FileList,
}

impl FolderReader<'_> {
    /// `prefix` is the folder's path in the chart.
    fn visit(&mut self, folder: &Path, prefix: &str) -> Result<(), Error> {
        for name in sorted_names(folder).map_err(unreadable(folder))? {
            let (on_disk, path) =
                (folder.join(&name), format!("{prefix}{}", name.to_string_lossy()));
            let (wants_file, wants_folder) =
                (self.selection.wants_file(&path), self.selection.wants_folder(&path));
            if !wants_file && !wants_folder {
                continue;
            }
            let found = fs::metadata(&on_disk).map_err(unreadable(&on_disk))?;
            if self.ignore.excludes(&path, &found) {
                continue;
            }
            if found.is_dir() {
                if wants_folder {
                    self.visit(&on_disk, &format!("{path}/"))?;
                }
            } else if wants_file {
                if !found.is_file() {
                    return Err(unreadable(&on_disk)(io::Error::other("it is not a regular file")));
                }
                self.selection.bytes_left =
                    self.selection.bytes_left.checked_sub(found.len()).ok_or(Error::TooLarge)?;
                self.files.push((path, fs::read(&on_disk).map_err(unreadable(&on_disk))?));
            }
        }
        Ok(())
    }
}

fn sorted_names(folder: &Path) -> io::Result<Vec<OsString>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.push(entry?.file_name());
    }
    names.sort();
    Ok(names)
}
