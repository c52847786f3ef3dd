//! Copies, mirrors and compares files and whole folders, following links as Helm does.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{fs, io};
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

/// A temporary folder that only this user can enter.
pub fn scratch() -> io::Result<TempDir> {
    let private = fs::Permissions::from_mode(0o700);
    tempfile::Builder::new().prefix("helm-rdiff-").permissions(private).tempdir()
}

/// Stands in for a tree of folders, of which one may be written to. All else in it is links.
pub struct Mirror {
    pub root: PathBuf,
    /// The one that is ours.
    pub folder: PathBuf,
    pub home: TempDir,
}

impl Mirror {
    /// `folder` lies within `root`, and is empty in the mirror.
    pub fn around(root: &Path, folder: &Path) -> io::Result<Self> {
        let home = scratch()?;
        let top = home.path().canonicalize()?;
        let (mut real, mut own) = (root.to_owned(), top.clone());
        for name in folder.iter().skip(root.iter().count()) {
            link_entries(&real, &own, |entry| entry != name)?;
            real.push(name);
            own.push(name);
            fs::create_dir(&own)?;
        }
        Ok(Self { root: top, folder: own, home })
    }

    /// The folder has its entries too, but for those of these names.
    pub fn of(root: &Path, folder: &Path, left_out: &[&str]) -> io::Result<Self> {
        let mirror = Self::around(root, folder)?;
        link_entries(folder, &mirror.folder, |entry| left_out.iter().all(|name| entry != *name))?;
        Ok(mirror)
    }
}

fn link_entries(from: &Path, into: &Path, is_wanted: impl Fn(&OsStr) -> bool) -> io::Result<()> {
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        if is_wanted(&name) {
            symlink(from.join(&name), into.join(&name))?;
        }
    }
    Ok(())
}

/// Those in a folder, sorted, or else the one file.
pub fn files(root: &Path) -> io::Result<Vec<PathBuf>> {
    let mut all =
        files_in(root).map(|file| Ok(file?.into_path())).collect::<io::Result<Vec<_>>>()?;
    all.sort();
    Ok(all)
}

fn files_in(root: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    let walk = WalkDir::new(root).follow_links(true).into_iter();
    let entries = walk.filter_entry(|entry| entry.file_name() != ".git");
    entries.filter(|entry| !entry.as_ref().is_ok_and(|entry| !entry.file_type().is_file()))
}

/// The place in `to` of a file that is `from`, or within it.
fn counterpart(file: &Path, from: &Path, to: &Path) -> PathBuf {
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
