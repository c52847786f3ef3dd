//! Everything that talks to the API server.
//!
//! The modules are listed from the outside in, and each imports only from those below it.

// What is asked of the cluster.
mod relay;

mod storage;

mod fetch;

mod discovery;

// Which answers are believed.
mod client;

mod document;

mod foreseen;
mod index;

// How a request is sent.
mod sender;

mod liveness;

mod throttle;

// Where to, and as whom.
mod connection;

mod transport;

mod credentials;

mod exec_plugin;

mod impersonation;

mod kubeconfig;

mod kubeconfig_types;

mod proxy;

mod tls;

mod p521;

mod settings;

// What all of them share.
mod resource;

mod response;

mod warnings;

mod blocking;

mod error;

pub use client::Client;
pub use connection::Connection;
pub use error::Error;
pub use fetch::Likely;
pub use foreseen::Foreseen;
pub use relay::Relay;
pub use resource::ApiResource;
pub use response::Response;
pub use sender::{DryRun, Verb};
pub use settings::{Pod, ProxyVariables, Settings};
pub use storage::{Driver, Revisions, Storage};
pub use throttle::MAX_IN_FLIGHT;
