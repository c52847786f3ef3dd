//! The releases of a helmfile, as helmfile itself reads them.
//!
//! No command of helmfile's prints the arguments that it gives Helm. So `run` has it diff against
//! a `stand_in` for Helm, which only notes each `call`. What `apply` alone would pass comes from
//! the `state` that `helmfile build` prints, and `origins` names the temporary files.

mod call;
mod origins;
mod run;
pub mod stand_in;
mod state;

pub use call::Call;
pub use origins::hold_values;
pub use run::{Fate, Helmfile, Listing};
pub use state::{Entry, Key};
