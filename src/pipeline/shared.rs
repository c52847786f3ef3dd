//! What all the releases of a run share. Each part is set up when the first of them needs it.

use super::baseline::Baseline;
use super::session::{Access, Session};
use crate::engine::predict::Standing;
use crate::io::cluster::{self, Connection};
use crate::io::helm::{ChartSource, Helm, LocalChart};
use crate::io::memo::Memo;
use crate::io::threads::cores;
use anyhow::{Result, anyhow};
use semver::Version;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use tokio::sync::{OnceCell, Semaphore, SemaphorePermit};

/// Each Helm takes some hundred megabytes for a large chart.
const MOST_RENDERS: usize = 8;

/// What standard input, pipes and URLs held, by their names. Each can be read only once.
pub type Streams = Memo<Result<Arc<[u8]>, String>>;

pub struct Shared {
    pub streams: Streams,
    charts: Memo<Result<Arc<LocalChart>, String>>,
    access: Access,
    session: OnceCell<Result<Arc<Session>, cluster::Error>>,
    helm_version: OnceCell<Version>,
    reads: Mutex<HashMap<Location, Weak<ReleaseReads>>>,
    renders: Semaphore,
}

/// A release's name, with its namespaces settled.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub name: String,
    pub namespace: String,
    pub storage_namespace: String,
}

/// What was read of one release. The previews of it that run at the same time share this, and so
/// see the same cluster.
#[derive(Default)]
pub struct ReleaseReads {
    pub standing: OnceCell<Standing>,
    pub baseline: OnceCell<Baseline>,
}

impl Shared {
    pub fn new(access: Access) -> Self {
        Self {
            streams: Memo::default(),
            charts: Memo::default(),
            access,
            session: OnceCell::new(),
            helm_version: OnceCell::new(),
            reads: Mutex::default(),
            renders: Semaphore::new(cores().clamp(2, MOST_RENDERS)),
        }
    }

    pub fn helm(&self) -> &Helm {
        &self.access.helm
    }

    pub async fn helm_version(&self) -> Result<&Version> {
        Ok(self.helm_version.get_or_try_init(|| self.access.helm.version()).await?)
    }

    /// Pulls each chart once, however many releases use it.
    pub async fn locate(&self, chart: &str, source: &ChartSource) -> Result<Arc<LocalChart>> {
        let locate = async {
            let located = self.helm().locate(chart, source).await;
            located.map(Arc::new).map_err(|error| error.without_query_of(chart))
        };
        self.charts
            .get(&format!("{chart} {source:?}"), locate)
            .await
            .map_err(|error| anyhow!(error))
    }

    /// Waits until a core is free for one more render.
    pub async fn turn_to_render(&self) -> Option<SemaphorePermit<'_>> {
        self.renders.acquire().await.ok()
    }

    pub async fn session(&self) -> Result<&Arc<Session>> {
        let opened = self
            .session
            .get_or_init(async || Session::open(&self.access).await.map(Arc::new))
            .await;
        Ok(opened.as_ref().map_err(Clone::clone)?)
    }

    /// A kubeconfig is not needed to render offline, but Helm takes the namespace from it if there
    /// is one.
    pub fn offline_namespace(&self) -> String {
        let connection = Connection::resolve(&self.access.cluster);
        connection
            .map_or_else(|_| "default".to_owned(), |connection| connection.namespace().to_owned())
    }

    pub fn reads_of(&self, location: &Location) -> Arc<ReleaseReads> {
        let mut all = self.reads.lock().unwrap_or_else(PoisonError::into_inner);
        let reads = all.get(location).and_then(Weak::upgrade).unwrap_or_default();
        all.insert(location.clone(), Arc::downgrade(&reads));
        reads
    }
}
