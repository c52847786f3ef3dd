//! Keeps long computations and blocking reads away from the threads that serve requests.

use anyhow::{Result, anyhow};

/// A panic in `work` becomes an error, so that it costs one release its report and not all of them.
pub async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| anyhow!("helm rdiff itself failed"))
}
