//! Where releases come from, other than a command line: a git revision, a helmfile, or Flux.

pub mod base;
pub mod flux;
pub mod helmfile;
