//! Ties values to objects, by comparing renders of one chart with different values.
//!
//! A `footprint` is how one render differs from another. `attribution` asks for the renders that
//! tell why each field changes, `unread` holds what was proved of an unread value, and `keeping`
//! looks for the values that render a hand edit, among the `proposals`.

mod attribution;
mod footprint;
mod groups;
mod keeping;
mod proposals;
mod unread;
mod variants;

pub use attribution::Attribution;
pub use footprint::{Footprint, Subject};
pub use keeping::{Edit, Keeping, KeptEdit, Trial};
pub use proposals::Proposer;
pub use unread::{Effect, Rename, Unread};
pub use variants::{moved, with_scalars_changed, without};
