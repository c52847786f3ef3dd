//! `flux`: what will Flux do once this checkout is merged?

use super::context::{Context, Exit};
use super::reporter::Reporter;
use crate::cli::FluxArgs;
use crate::io::git::Checkout;
use crate::io::{files, progress};
use crate::pipeline::Task;
use crate::sources::base::Base;
use crate::sources::flux::{BaseTree, Cluster, Tools, Tree, Workshop, notes, specs, walk};
use anyhow::{Context as _, Result, ensure};
use std::path::{Path, PathBuf};

/// The entry folder, in its checkout.
struct Place {
    top: PathBuf,
    folder: PathBuf,
    commit: Option<String>,
}

impl Place {
    async fn of(path: &Path) -> Result<Self> {
        let folder = path.canonicalize()?;
        if let Ok(checkout) = Checkout::around(&folder).await {
            return Ok(Self {
                commit: checkout.commit("HEAD").await.ok(),
                top: checkout.root,
                folder,
            });
        }
        let top = std::env::current_dir()?.canonicalize()?;
        ensure!(
            folder.starts_with(&top),
            "{} is in no git checkout; run the command in its repository's top folder",
            path.display()
        );
        Ok(Self { top, folder, commit: None })
    }

    async fn tree(&self, tools: &Tools, cluster: &Cluster) -> Result<Tree> {
        walk(&self.top, &self.folder, self.commit.clone(), tools, cluster).await
    }

    async fn tree_at(&self, base: &Base, tools: &Tools, cluster: &Cluster) -> BaseTree {
        let top = base.top().to_owned();
        let folder = top.join(self.folder.strip_prefix(&self.top).unwrap_or(&self.folder));
        let place = Self { top, folder, commit: Some(base.commit.clone()) };
        let tree = if place.folder.is_dir() {
            place.tree(tools, cluster).await
        } else {
            Ok(Tree::default())
        };
        BaseTree { name: base.name.clone(), tree }
    }
}

pub async fn run(args: &FluxArgs, context: &Context) -> Result<Exit> {
    let reporter = Reporter::new(&args.reporting, context)?;
    let tools = Tools::new(context.env.helm(), context.env.cache());
    let connect = async {
        if args.review.is_offline() {
            return Ok(Cluster::default());
        }
        Ok(Cluster::read(reporter.pipeline.client().await?).await?)
    };
    let export = async {
        let Some(name) = &args.review.base else { return Ok(None) };
        ensure!(
            args.path.is_dir(),
            "--base needs an entry folder, and cannot go with YAML that is already built"
        );
        Base::export(name, &args.path).await.map(Some)
    };
    let (mut cluster, base) = tokio::try_join!(connect, export)?;

    let (tree, base_tree) = if args.path.is_dir() {
        let place = Place::of(&args.path).await?;
        let of_base = async { Some(place.tree_at(base.as_ref()?, &tools, &cluster).await) };
        let (tree, base_tree) = tokio::join!(place.tree(&tools, &cluster), of_base);
        (tree.with_context(|| format!("cannot build {}", args.path.display()))?, base_tree)
    } else {
        (read_built(&args.path, &reporter, context)?, None)
    };
    let old_tree = base_tree.as_ref().and_then(|base| base.tree.as_ref().ok());
    for tree in old_tree.into_iter().chain([&tree]) {
        context.secrets.add_decrypted(&tree.secrets);
    }
    if let Some(old_tree) = old_tree.filter(|_| args.review.is_offline()) {
        cluster = old_tree.as_if_deployed();
    }

    progress::stage("fetching the charts");
    let workshop = Workshop {
        tools: &tools,
        cluster: &cluster,
        evidence: args.evidence.mode(),
        asks_why: args.review.why,
    };
    let specs = specs(&workshop, &tree, base_tree.as_ref(), &args.selector).await;
    ensure!(args.selector.is_empty() || !specs.is_empty(), "no HelmRelease matches the selector");
    let reports = reporter.pipeline.reports(&specs, &reporter.options).await?;
    let renders = specs.iter().any(|spec| matches!(spec.task, Task::Upgrade { .. }));
    let helm = if renders { Some(reporter.pipeline.helm_version().await?) } else { None };
    let notes = notes(&tree, base_tree.as_ref(), &specs, &cluster, helm);
    reporter.with_notes(reports, notes.iter().map(|note| context.masked_text(note)))
}

fn read_built(path: &Path, reporter: &Reporter, context: &Context) -> Result<Tree> {
    let read = || {
        let namespace = context.env.get("HELM_NAMESPACE").map(str::to_owned);
        let tree = Tree::of_built(
            &files::read(path, u64::MAX)?,
            &namespace.unwrap_or_else(|| reporter.pipeline.default_namespace()),
        )?;
        // A build that fails before a pipe leaves it empty, and that must not pass for no change.
        ensure!(!tree.is_empty(), "it holds no object");
        Ok(tree)
    };
    read().with_context(|| format!("cannot read {}", files::label(path)))
}
