//! What the tests share: a real cluster, isolated Helm homes, and ways to run programs in them.
//!
//! ```ignore
//! let sandbox = Sandbox::new();
//! let old = sandbox.chart("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}");
//! sandbox.helm(Helm::V3).args(["install", "web", &old]).ok();
//! sandbox.kubectl().line("label configmap a by=hand").ok();
//! let outcome = sandbox.rdiff(Helm::V3).line("drift web").user(&sandbox.reader).run();
//! assert_eq!(outcome.code, 3);
//! ```

// Each binary that includes this module uses only part of it.
#![allow(dead_code, unused_imports)]

mod api;
mod audit;
mod cluster;
mod faulty;
mod flux;
mod home;
mod records;
mod registry;
mod run;
mod sandbox;
mod settings;
mod webhook;

pub use api::Api;
pub use audit::{Audit, Request, Target};
pub use cluster::Cluster;
pub use faulty::{Asked, Fault, Faulty, is_from_helm};
pub use flux::{define_flux_kinds, flux_api_version};
pub use home::{Helm, Home};
pub use records::Record;
pub use registry::Registry;
pub use run::{Outcome, Run};
pub use sandbox::{Sandbox, User};
pub use settings::Settings;
pub use webhook::mirror_and_inject;

use std::sync::Mutex;
use std::time::{Duration, Instant};

/// The root of the checkout.
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The binary under test.
pub const BINARY: &str = env!("CARGO_BIN_EXE_helm-rdiff");

/// Polls until `ready`, and panics after a minute.
pub fn wait_until(what: &str, mut ready: impl FnMut() -> bool) {
    let start = Instant::now();
    while !ready() {
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Maps `items` on `threads` threads, keeping their order.
pub fn in_parallel<T: Sync, R: Send>(
    threads: usize,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let queue = Mutex::new(items.iter().enumerate());
    let next = || queue.lock().unwrap().next();
    let worker =
        || std::iter::from_fn(next).map(|(index, item)| (index, work(item))).collect::<Vec<_>>();
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// A JSON string's text, or nothing.
pub fn text(value: &helm_rdiff::object::Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A JSON array's items, or none.
pub fn items(value: &helm_rdiff::object::Value) -> &[helm_rdiff::object::Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
