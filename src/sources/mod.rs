//! Where releases come from, other than a command line: a git revision, or a helmfile.

pub mod base;
pub mod flux;
pub mod helmfile;
