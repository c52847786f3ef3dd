//! Keeps long decoding off tokio's workers, which must stay free to meet the requests' deadlines.

/// Less than this is decoded sooner than it is handed to another thread.
const LARGE_INPUT: usize = 16 << 10;

/// Runs `work`, whose input has `size` bytes.
pub async fn decode<T: Send + 'static>(
    size: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    if size < LARGE_INPUT {
        return work();
    }
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(result) => result,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and drops this task next.
        Err(Err(_cancelled)) => std::future::pending().await,
    }
}
