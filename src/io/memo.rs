//! Asks each question once, however many tasks want the answer.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tokio::sync::OnceCell;

type Cells<V> = HashMap<String, Arc<OnceCell<V>>>;

pub struct Memo<V>(Mutex<Cells<V>>);

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<V: Clone> Memo<V> {
    /// Keeps the first answer, whatever it is.
    pub async fn get(&self, key: &str, ask: impl Future<Output = V>) -> V {
        self.cell(key).get_or_init(|| ask).await.clone()
    }

    fn cell(&self, key: &str) -> Arc<OnceCell<V>> {
        self.cells().entry(key.to_owned()).or_default().clone()
    }

    fn cells(&self) -> MutexGuard<'_, Cells<V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Clone> Memo<Result<T, String>> {
    /// Keeps a failure too, as its message, since the error itself cannot be cloned.
    pub async fn once(
        &self,
        key: &str,
        make: impl Future<Output = anyhow::Result<impl Into<T>>>,
    ) -> anyhow::Result<T> {
        let make = async { make.await.map(Into::into).map_err(|error| format!("{error:#}")) };
        self.get(key, Box::pin(make)).await.map_err(anyhow::Error::msg)
    }
}

impl<T: Clone, E: Clone> Memo<Result<T, E>> {
    /// Keeps only a success, so that one release's failed request does not fail the others.
    ///
    /// The tasks that waited for a failed attempt share one more. If each made its own, a lasting
    /// fault would take their number times as long to report.
    pub fn try_get(
        &self,
        key: &str,
        ask: impl Future<Output = Result<T, E>>,
    ) -> impl Future<Output = Result<T, E>> {
        // Memos nest, and each level would otherwise double the size of the future.
        self.keep_success(key, Box::pin(ask))
    }

    async fn keep_success(
        &self,
        key: &str,
        ask: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        let mut unused = Some(ask);
        let mut has_waited = false;
        loop {
            let cell = self.cell(key);
            let attempt = async {
                let Some(ask) = unused.take() else {
                    unreachable!("a task returns once it has asked")
                };
                let answer = ask.await;
                if answer.is_err() {
                    self.cells().remove(key);
                }
                answer
            };
            let answer = cell.get_or_init(|| attempt).await;
            if answer.is_ok() || unused.is_none() || has_waited {
                return answer.clone();
            }
            has_waited = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use futures::future::join_all;
    use std::cell::Cell;

    /// Has four tasks ask at once, where the first `failures` attempts fail.
    async fn ask_together(memo: &Memo<Result<u32, u32>>, failures: u32) -> Vec<Result<u32, u32>> {
        let attempts = Cell::new(0);
        let ask = async || {
            tokio::task::yield_now().await;
            attempts.set(attempts.get() + 1);
            if attempts.get() <= failures { Err(attempts.get()) } else { Ok(attempts.get()) }
        };
        join_all((0..4).map(|_| memo.try_get("key", ask()))).await
    }

    #[tokio::test]
    async fn a_failure_is_only_the_askers() {
        assert_eq!(ask_together(&Memo::default(), 1).await, [Err(1), Ok(2), Ok(2), Ok(2)]);
    }

    #[tokio::test]
    async fn a_lasting_failure_is_tried_twice_and_not_kept() {
        let memo = Memo::default();
        assert_eq!(ask_together(&memo, 9).await, [Err(1), Err(2), Err(2), Err(2)]);
        assert_eq!(ask_together(&memo, 0).await, [Ok(1); 4]);
        assert_eq!(ask_together(&memo, 9).await, [Ok(1); 4]);
    }
}
