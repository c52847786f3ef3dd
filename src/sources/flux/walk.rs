//! Follows Kustomizations from the entry folder, as kustomize-controller does.

use super::build::{Document, Source};
use super::cluster::Cluster;
use super::entry;
use super::sealed::Sealed;
use super::tools::Tools;
use super::tree::{Applied, Checkout, Config, Gap, Layer, Tree};
use crate::flux::{Key, Kustomization, Object, Origin, PostBuild, Variables};
use crate::io::progress;
use crate::object::json;
use crate::yaml;
use anyhow::{Context, Result, anyhow, bail};
use futures::future::join_all;
use std::path::Path;
use std::sync::Arc;

/// A Kustomization on its way into the tree.
struct Step {
    key: Key,
    applied: Applied,
    spec: Kustomization,
    is_suspended: bool,
    documents: Option<Arc<[Document]>>,
}

struct Walk<'a> {
    tools: &'a Tools,
    cluster: &'a Cluster,
    tree: Tree,
    steps: Vec<Step>,
}

/// `top` is the top folder of a checkout at `commit`, and `folder` the entry within it.
pub async fn walk(
    top: &Path,
    folder: &Path,
    commit: Option<String>,
    tools: &Tools,
    cluster: &Cluster,
) -> Result<Tree> {
    progress::stage("building the Kustomizations");
    let entry = entry::find(top, folder, &tools.builder, cluster).await?;
    let live_source = match &entry.source {
        Some(key) => {
            cluster.get(key).await.ok().flatten().and_then(|live| live.spec::<Origin>().ok())
        }
        None => None,
    };
    let source =
        Source { root: entry.root.clone(), ignore: live_source.and_then(|own| own.ignore) };
    let checkout = Checkout { source, known_as: entry.source, commit };
    let tree = Tree { checkout: Some(checkout), ..Tree::default() };
    let mut walk = Walk { tools, cluster, tree, steps: Vec::new() };
    let object = entry.applier.unwrap_or_else(|| {
        let path = folder.strip_prefix(top).unwrap_or(folder);
        Object::new(json!({"spec": {"path": path}}))
    });
    walk.meet(Applied { object, ..Applied::default() });
    while !walk.steps.is_empty() {
        walk.build_some().await;
        walk.apply_some().await;
    }
    Ok(walk.tree)
}

impl Step {
    fn configs(&self) -> impl Iterator<Item = Key> {
        let references = self.spec.post_build.iter().flat_map(|own| &own.substitute_from);
        references.map(|reference| reference.seen_from(&self.key))
    }

    fn built(&self, key: &Key) -> Option<&Object> {
        self.documents
            .as_ref()?
            .iter()
            .map(|document| &document.object)
            .find(|own| own.key() == *key)
    }

    fn has_children(&self) -> bool {
        self.documents
            .iter()
            .flat_map(|all| all.iter())
            .any(|own| own.object.key().kind == "Kustomization")
    }
}

impl Walk<'_> {
    fn meet(&mut self, mut applied: Applied) {
        let key = applied.object.key();
        if self.tree.layers.contains_key(&key) || self.steps.iter().any(|step| step.key == key) {
            return;
        }
        let live = self.cluster.listed.get(&key);
        // What is not applied again goes on with the spec that it has.
        let is_held = self.tree.is_suspended(&applied.owner)
            || live.is_some_and(|live| live.is_marked("reconcile", "disabled"));
        if let Some(live) = live.filter(|_| is_held) {
            applied.object = live.clone();
        }
        let is_suspended =
            applied.object.is_suspended() || live.map_or(is_held, Object::stays_suspended);
        match applied.object.spec() {
            Ok(spec) => self.steps.push(Step { key, applied, spec, is_suspended, documents: None }),
            Err(error) => {
                self.tree
                    .layers
                    .insert(key, Layer { gap: Some(Gap::Fault(error)), ..Layer::default() });
            }
        }
    }

    fn is_of_checkout(&self, step: &Step) -> bool {
        let own = self.tree.checkout.as_ref().and_then(|checkout| checkout.known_as.as_ref());
        step.key.name.is_empty() || own == Some(&step.spec.source_ref.seen_from(&step.key))
    }

    /// Another source may be defined by a Kustomization that is still to come, so those wait.
    async fn build_some(&mut self) {
        let is_near = |step: &Step| self.is_of_checkout(step);
        let takes_all = !self.steps.iter().any(is_near);
        let due = (0..self.steps.len()).filter(|at| {
            self.steps[*at].documents.is_none() && (takes_all || is_near(&self.steps[*at]))
        });
        let builds = join_all(due.map(async |at| (at, self.build(&self.steps[at]).await))).await;
        for (at, built) in builds.into_iter().rev() {
            match built {
                Ok(documents) => self.steps[at].documents = Some(documents),
                Err(gap) => {
                    let step = self.steps.remove(at);
                    self.settle(step, Some(gap));
                }
            }
        }
    }

    async fn build(&self, step: &Step) -> Result<Arc<[Document]>, Gap> {
        let fault = |error: anyhow::Error| Gap::Fault(format!("{error:#}"));
        if step.spec.kube_config.is_some() {
            return Err(Gap::Unsupported("it applies to another cluster".to_owned()));
        }
        let key = step.spec.source_ref.seen_from(&step.key);
        let is_own = self.is_of_checkout(step)
            || self.tree.is_checkout(&key, &step.key, self.cluster).await.map_err(fault)?;
        let source = match &self.tree.checkout {
            Some(checkout) if is_own => checkout.source.clone(),
            _ if key.kind == "GitRepository" => self.fetch(&key, step).await.map_err(fault)?,
            _ => return Err(Gap::Unsupported(format!("its source, {key}, is not git"))),
        };
        let holds_secrets = !step.applied.secrets.is_empty();
        self.tools.builder.build(&source, &step.spec, holds_secrets).await.map_err(fault)
    }

    async fn fetch(&self, key: &Key, step: &Step) -> Result<Source> {
        let found = self.tree.find(key, &step.key, self.cluster).await?;
        let origin: Origin = found
            .with_context(|| format!("there is no {key}"))?
            .spec()
            .map_err(|error| anyhow!(error))?;
        let copy = self.tools.repositories.fetch(&origin).await;
        let root = copy.with_context(|| format!("cannot fetch {key}"))?.root.clone();
        Ok(Source { root, ignore: origin.ignore })
    }

    /// Variables may come from a Kustomization that is still to come. So those that lack any wait,
    /// and the cluster is asked last.
    async fn apply_some(&mut self) {
        let is_ready = |step: &Step| step.configs().all(|key| self.tree.objects.contains_key(&key));
        let tests: [&dyn Fn(&Step) -> bool; 3] = [&is_ready, &Step::has_children, &|_| true];
        let chosen = |test: &dyn Fn(&Step) -> bool| -> Vec<usize> {
            (0..self.steps.len())
                .filter(|at| self.steps[*at].documents.is_some() && test(&self.steps[*at]))
                .collect()
        };
        let due = tests.into_iter().map(chosen).find(|due| !due.is_empty()).unwrap_or_default();
        let results = join_all(due.iter().map(|at| self.substituted(&self.steps[*at]))).await;
        let done: Vec<Step> = due.iter().rev().map(|at| self.steps.remove(*at)).collect();
        let mut children = Vec::new();
        for (step, result) in done.into_iter().rev().zip(results) {
            self.settle(step, result.as_ref().err().map(|error| Gap::Fault(format!("{error:#}"))));
            let (objects, secrets) = result.unwrap_or_default();
            self.tree.secrets.push(json!({"": secrets}));
            for applied in objects {
                children.extend(
                    (applied.object.key().kind == "Kustomization").then(|| applied.clone()),
                );
                self.tree.add(applied);
            }
        }
        children.into_iter().for_each(|child| self.meet(child));
    }

    fn settle(&mut self, step: Step, gap: Option<Gap>) {
        self.tree
            .layers
            .insert(step.key, Layer { spec: step.spec, is_suspended: step.is_suspended, gap });
    }

    /// Also gives every secret text that was at hand.
    async fn substituted(&self, step: &Step) -> Result<(Vec<Applied>, Vec<String>)> {
        let rules = step.spec.post_build.clone().unwrap_or_default();
        let (variables, sealed, mut secrets) = self.variables(step, &rules).await?;
        let is_active = !variables.is_empty() || rules.substitute_strategy == "Always";
        let mut objects = Vec::new();
        for Document { text, object } in step.documents.iter().flat_map(|all| all.iter()) {
            let mut applied =
                Applied { object: object.clone(), owner: step.key.clone(), ..step.applied.clone() };
            if is_active && text.contains('$') && !object.is_marked("substitute", "disabled") {
                let place = || format!("cannot substitute in {}", object.reference());
                let done = variables
                    .substitute(text)
                    .map_err(|error| anyhow!(error))
                    .with_context(place)?;
                applied.object = Object::new(yaml::load_first(&done.text).with_context(place)?);
                applied
                    .sealed
                    .extend(sealed.iter().filter(|own| done.names.contains(&own.name)).cloned());
                applied.secrets.extend(done.secrets.iter().cloned());
                secrets.extend(done.secrets);
            }
            objects.push(applied);
        }
        Ok((objects, secrets))
    }

    async fn variables(
        &self,
        step: &Step,
        rules: &PostBuild,
    ) -> Result<(Variables, Vec<Sealed>, Vec<String>)> {
        let (mut variables, mut all_sealed, mut secrets) =
            (Variables::default(), Vec::new(), Vec::new());
        variables.is_strict = self.cluster.controller.substitutes_strictly();
        let live =
            self.cluster.listed.get(&step.key).and_then(|live| live.spec::<Kustomization>().ok());
        let live_references =
            live.and_then(|live| live.post_build).unwrap_or_default().substitute_from;
        let live_names: Vec<String> = live_references.into_iter().map(|own| own.name).collect();
        for (key, reference) in step.configs().zip(&rules.substitute_from) {
            let unapplied = self.steps.iter().find_map(|other| other.built(&key));
            let found = match unapplied.filter(|_| !self.tree.objects.contains_key(&key)) {
                Some(own) => Some(own.clone()),
                None => self.tree.find(&key, &step.key, self.cluster).await?,
            };
            let Config { mut data, sealed } = match found {
                Some(found) => Tree::config(found, &live_names, self.cluster).await?,
                None if reference.optional => continue,
                None => bail!("its variables come from {key}, which {}", self.cluster.absence()),
            };
            let is_secret = key.kind == "Secret" || !sealed.is_empty();
            secrets.extend(data.values().filter(|_| is_secret).map(|text| text.replace('\n', "")));
            for entry in &sealed {
                data.entry(entry.name.clone()).or_insert_with(|| "unseen".to_owned());
            }
            all_sealed.extend(sealed);
            variables.add(data, is_secret).map_err(|error| anyhow!("{key}: {error}"))?;
        }
        variables.add(rules.substitute.clone(), false).map_err(|error| anyhow!(error))?;
        Ok((variables, all_sealed, secrets))
    }
}
