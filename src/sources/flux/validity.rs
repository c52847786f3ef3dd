//! A HelmRelease with a mistyped field is refused by the API server, and so deploys nothing.

use super::cluster::Cluster;
use super::tree::Tree;
use crate::engine::server::{Problem, store};
use crate::flux::{Key, Object};
use crate::model::schema::Schema;
use crate::object::Value;
use anyhow::{Result, bail};
use std::sync::Arc;

pub struct Validator(Option<Arc<Schema>>);

impl Validator {
    /// The checkout's CRD comes first, since the same change may update Flux.
    pub async fn of(tree: &Tree, cluster: &Cluster) -> Self {
        let kind = "CustomResourceDefinition.apiextensions.k8s.io";
        match tree.objects.get(&Key::new(kind, "", "helmreleases.helm.toolkit.fluxcd.io")) {
            Some(own) => Self(Some(Arc::new(Schema::of_crd(&own.object.body)))),
            None => Self(cluster.schema_of("HelmRelease").await),
        }
    }

    pub fn check(&self, release: &Object) -> Result<()> {
        if release.body["spec"]["releaseName"].as_str().is_some_and(|name| name.len() > 53) {
            bail!("the API server refuses it: spec.releaseName is longer than 53 characters");
        }
        let object = release.reference();
        let Some(shape) = self.0.as_ref().and_then(|schema| schema.shape_of(&object)) else {
            return Ok(());
        };
        for fault in store(&object, &mut Value::clone(&release.body), None, shape) {
            match fault.problem {
                Problem::Unknown => {
                    bail!("the API server refuses it: {} is no field of a HelmRelease", fault.path)
                }
                Problem::Invalid(problem) => {
                    bail!("the API server refuses it: {} {problem}", fault.path)
                }
                Problem::Null => {}
            }
        }
        Ok(())
    }
}
