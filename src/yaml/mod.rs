//! YAML as Helm and Kubernetes read it: close to 1.1, and turned into JSON values.
//!
//! They use `YAMLToJSON` of sigs.k8s.io/yaml v1.6.0, which parses with go.yaml.in/yaml v2.4.2.

mod budget;
mod encoding;
mod error;
mod events;
mod load;
pub mod located;
pub mod print;
mod resolve;

pub use budget::{Budget, json_fits};
pub use encoding::decode;
pub use error::Error;
pub use load::{Lines, load_all, load_first, load_first_with_lines, load_first_within};
