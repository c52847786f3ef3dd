//! What both sides of a change share, so that nothing is built or fetched twice.

use super::build::Builder;
use super::charts::Charts;
use super::repositories::Repositories;
use crate::io::cache::Cache;
use crate::io::helm::Helm;

pub struct Tools {
    pub(super) builder: Builder,
    pub(super) charts: Charts,
    pub(super) repositories: Repositories,
}

impl Tools {
    pub fn new(helm: Helm, cache: Cache) -> Self {
        Self {
            builder: Builder::new(cache.clone()),
            repositories: Repositories::default(),
            charts: Charts::new(helm, cache),
        }
    }
}
