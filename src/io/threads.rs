//! How many threads do the work.
//!
//! Each thread holds memory of its own, and a run mostly waits for Helm and the server. So the
//! number of our threads does not follow the number of cores.

use std::num::NonZero;
use tokio::runtime::{Builder, Runtime};

/// One thread moves the bytes of all requests.
const FOR_REQUESTS: usize = 1;
const FOR_COMPUTING: usize = 2;

/// For how many child processes to run side by side.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

pub fn start() -> std::io::Result<Runtime> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(FOR_COMPUTING);
    pool.build_global().map_err(std::io::Error::other)?;
    Builder::new_multi_thread()
        .worker_threads(FOR_REQUESTS)
        // One more, so that a short task need not wait for two long ones.
        .max_blocking_threads(FOR_COMPUTING + 1)
        .enable_all()
        .build()
}
