//! Reads the user's input, and writes reports.

use std::fs;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Reads a file, or standard input for `-`. It fails on one of `limit` bytes or more.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(fs::File::open(path)?) };
    let mut bytes = Vec::new();
    if source.take(limit).read_to_end(&mut bytes)? as u64 == limit {
        return Err(io::Error::other(format!("it is larger than {} MiB", limit >> 20)));
    }
    Ok(bytes)
}

/// A file's name for a message.
pub fn label(path: &Path) -> String {
    if path == "-" { "standard input".to_owned() } else { path.display().to_string() }
}

/// Writes all of it, also to a pipe that another program has made non-blocking, as Node.js does.
pub fn write_patiently(target: impl AsFd, mut bytes: &[u8]) -> io::Result<()> {
    use rustix::event::{PollFd, PollFlags, poll};
    use rustix::io::{Errno, retry_on_intr, write};
    while !bytes.is_empty() {
        match retry_on_intr(|| write(&target, bytes)) {
            Ok(written) => bytes = &bytes[written..],
            Err(Errno::AGAIN) => {
                retry_on_intr(|| poll(&mut [PollFd::new(&target, PollFlags::OUT)], None))?;
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

/// Writes to standard output. A reader that has gone away is no fault.
pub fn print(bytes: &[u8]) -> io::Result<()> {
    match write_patiently(io::stdout(), bytes) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

/// Writes to standard error. If that is gone, there is nowhere left to say so.
pub fn tell(text: &str) {
    let _ = write_patiently(io::stderr(), text.as_bytes());
}

/// Fails if `write_whole` would, as far as that can be told without writing.
pub fn check_writable(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Err(io::Error::other("it is a directory"));
    }
    if is_replaceable(path) {
        draft_of(path)?;
    }
    Ok(())
}

/// Leaves either the old file or the whole new one.
pub fn write_whole(path: &Path, content: &[u8]) -> io::Result<()> {
    if !is_replaceable(path) {
        return fs::write(path, content);
    }
    let mut draft = draft_of(path)?;
    draft.write_all(content)?;
    draft.persist(path)?;
    Ok(())
}

/// A device, a pipe or a link, such as `/dev/stderr`, must be written through and not renamed over.
fn is_replaceable(path: &Path) -> bool {
    fs::symlink_metadata(path).map_or(true, |found| found.is_file())
}

fn draft_of(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let permissions =
        fs::metadata(path).map_or(fs::Permissions::from_mode(0o666), |found| found.permissions());
    tempfile::Builder::new()
        .permissions(permissions)
        .tempfile_in(path.parent().unwrap_or(Path::new(".")))
}
