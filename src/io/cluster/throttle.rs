//! Bounds the requests in flight, and keeps to `--qps` with its burst.

use std::time::Duration;
use tokio::sync::{Mutex, Semaphore, SemaphorePermit};
use tokio::time::Instant;

/// Helm's default burst.
pub const MAX_IN_FLIGHT: usize = 100;

pub struct Throttle {
    slots: Semaphore,
    interval: Duration,
    /// How far ahead of the steady rate a burst may run.
    allowance: Duration,
    /// When the next request would go at the steady rate.
    next_due: Mutex<Instant>,
}

impl Throttle {
    pub fn new(qps: Option<f64>, burst: usize) -> Self {
        let interval =
            qps.map_or(Duration::ZERO, |qps| Duration::from_secs_f64(1.0 / qps.max(0.001)));
        let allowance = interval * (burst.clamp(1, 1 << 20) as u32 - 1);
        Self {
            slots: Semaphore::new(burst.clamp(1, MAX_IN_FLIGHT)),
            interval,
            allowance,
            next_due: Mutex::new(Instant::now()),
        }
    }

    /// Waits for a turn, which lasts while the permit is held.
    pub async fn turn(&self) -> Option<SemaphorePermit<'_>> {
        let permit = self.slots.acquire().await.ok();
        if !self.interval.is_zero() {
            let mut next_due = self.next_due.lock().await;
            let now = Instant::now();
            let due = now.max(*next_due);
            *next_due = due + self.interval;
            tokio::time::sleep((due - now).saturating_sub(self.allowance)).await;
        }
        permit
    }
}
