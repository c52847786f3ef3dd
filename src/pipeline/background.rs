//! Starts a read at once, for whoever needs its answer later.

use futures::future::{BoxFuture, FutureExt, Shared};

pub type Background<T> = Shared<BoxFuture<'static, T>>;

pub fn in_background<T: Clone + Send + Sync + 'static>(
    read: impl Future<Output = T> + Send + 'static,
) -> Background<T> {
    let answer = read.boxed().shared();
    let driver = answer.clone();
    // Only the wait is spawned, so a panic surfaces where the answer is needed.
    tokio::spawn(async move {
        driver.await;
    });
    answer
}
