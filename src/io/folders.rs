//! Copies and compares files and whole folders, following links as Helm does.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};
use walkdir::{DirEntry, WalkDir};

fn files_in(root: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    let walk = WalkDir::new(root).follow_links(true).into_iter();
    let entries = walk.filter_entry(|entry| entry.file_name() != ".git");
    entries.filter(|entry| !entry.as_ref().is_ok_and(|entry| !entry.file_type().is_file()))
}

/// The place in `to` of a file that is `from`, or within it.
fn counterpart(file: &Path, from: &Path, to: &Path) -> std::path::PathBuf {
    to.components().chain(file.components().skip(from.components().count())).collect()
}

pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    for file in files_in(from) {
        let file = file?.into_path();
        let target = counterpart(&file, from, to);
        fs::create_dir_all(target.parent().unwrap_or(to))?;
        fs::copy(file, target)?;
    }
    Ok(())
}

/// Whatever cannot be read counts as different.
pub fn are_same(left: &Path, right: &Path) -> bool {
    let compare = || -> io::Result<bool> {
        let mut unmatched = BTreeSet::new();
        for file in files_in(right) {
            unmatched.insert(file?.into_path());
        }
        for file in files_in(left) {
            let file = file?.into_path();
            let twin = counterpart(&file, left, right);
            if !unmatched.remove(&twin) || fs::read(file)? != fs::read(twin)? {
                return Ok(false);
            }
        }
        Ok(unmatched.is_empty())
    };
    compare().unwrap_or(false)
}
