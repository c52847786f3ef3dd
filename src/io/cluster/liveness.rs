//! Tells a server that is gone from one that only leaves some requests unanswered.
//!
//! The first must end the run at once. The second must fail only the releases concerned.

use super::error::Error;
use std::sync::{Mutex, MutexGuard, PoisonError};
use tokio::sync::SetOnce;
use tokio::time::Instant;

/// After this many timeouts on end with no answer at all, a passing health check is not believed.
const MAX_SILENT_ROUNDS: u32 = 3;

#[derive(Default)]
pub struct Liveness {
    lost: SetOnce<Error>,
    silence: Mutex<Option<Silence>>,
    /// When a health check last passed. Locked during one, so that concurrent failures share it.
    last_healthy: tokio::sync::Mutex<Option<Instant>>,
}

/// The stalls since the last answer. Requests that stalled side by side make one round.
struct Silence {
    rounds: u32,
    round_ended: Instant,
}

impl Liveness {
    /// Waits until the server is given up, and says why.
    pub async fn lost(&self) -> Error {
        self.lost.wait().await.clone()
    }

    /// Fails every request, under way or to come. The first reason given stays.
    pub async fn give_up(&self, reason: Error) -> Error {
        let _ = self.lost.set(reason);
        self.lost().await
    }

    pub fn note_answer(&self) {
        *self.silence() = None;
    }

    pub fn note_stall(&self, sent: Instant) {
        let mut silence = self.silence();
        let rounds = match &*silence {
            Some(earlier) if sent < earlier.round_ended => return,
            Some(earlier) => earlier.rounds + 1,
            None => 1,
        };
        *silence = Some(Silence { rounds, round_ended: Instant::now() });
    }

    /// For a request that has just failed for good: whether the server still serves others.
    pub async fn is_alive(&self, check_health: impl Future<Output = bool>) -> bool {
        if self.silence().as_ref().is_some_and(|silence| silence.rounds >= MAX_SILENT_ROUNDS) {
            return false;
        }
        let failed = Instant::now();
        let mut last_healthy = self.last_healthy.lock().await;
        if last_healthy.is_some_and(|checked| checked >= failed) {
            return true;
        }
        let is_healthy = check_health.await;
        if is_healthy {
            *last_healthy = Some(Instant::now());
        }
        is_healthy
    }

    fn silence(&self) -> MutexGuard<'_, Option<Silence>> {
        self.silence.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn only_stalls_in_a_row_outweigh_a_health_check() {
        let liveness = Liveness::default();
        let together = Instant::now() - std::time::Duration::from_secs(1);
        for _ in 0..10 {
            liveness.note_stall(together);
        }
        liveness.note_stall(Instant::now());
        assert!(liveness.is_alive(async { true }).await);
        liveness.note_stall(Instant::now());
        assert!(!liveness.is_alive(async { true }).await);
        liveness.note_answer();
        assert!(liveness.is_alive(async { true }).await);
    }
}
