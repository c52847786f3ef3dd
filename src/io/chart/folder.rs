//! Reads a chart's folder, following links as Helm does.

use super::{Error, Files, Loader, ignore::Ignore, unreadable};
use std::path::Path;
use std::{fs, io};

impl Loader {
    pub(super) fn read_folder(&mut self, root: &Path) -> Result<Files, Error> {
        // Only the top chart's rules count, and they cover its subcharts' folders too.
        let rules = root.join(".helmignore");
        let ignore = if rules.is_file() {
            Ignore::parse(&fs::read(&rules).map_err(unreadable(&rules))?)?
        } else {
            Ignore::default()
        };
        let mut files = Files::new();
        self.visit(root, "", &ignore, &mut files)?;
        Ok(files)
    }

    fn visit(&mut self, folder: &Path, prefix: &str, ignore: &Ignore, files: &mut Files) -> Result<(), Error> {
        let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let mut names: Vec<_> = entries.map_err(unreadable(folder))?;
        names.sort();
        for name in names {
            let (place, path) = (folder.join(&name), format!("{prefix}{}", name.to_string_lossy()));
            let (as_file, as_folder) = (self.wants_file(&path), self.wants_folder(&path));
            if !as_file && !as_folder {
                continue;
            }
            let found = fs::metadata(&place).map_err(unreadable(&place))?;
            if ignore.excludes(&path, &found) {
                continue;
            }
            if found.is_dir() && as_folder {
                self.visit(&place, &format!("{path}/"), ignore, files)?;
            } else if found.is_file() && as_file {
                self.room = self.room.checked_sub(found.len()).ok_or(Error::TooLarge)?;
                files.push((path, fs::read(&place).map_err(unreadable(&place))?));
            } else if as_file && !found.is_dir() {
                return Err(unreadable(&place)(io::Error::other("it is not a regular file")));
            }
        }
        Ok(())
    }
}
