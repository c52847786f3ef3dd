//! Turns what helmfile would have Helm do into tasks for the pipeline.

use crate::cli::{Environment, HelmfileArgs, UpgradeArgs};
use crate::commands::reporter::Reporter;
use crate::commands::upgrade;
use crate::io::folders;
use crate::model::manifest::Manifest;
use crate::model::operation::ApplyFlags;
use crate::pipeline::{How, NewSide, Task};
use crate::sources::base::Base;
use crate::sources::helmfile::{Call, Entry, Fate, Key, Listing, hold_values};
use anyhow::{Result, anyhow};
use std::collections::BTreeMap;
use std::path::Path;

pub struct Tasks<'a> {
    pub args: &'a HelmfileArgs,
    pub env: &'a Environment,
    pub reporter: &'a Reporter,
}

impl Tasks<'_> {
    /// Files are named as seen from `home`.
    pub fn of(&self, listing: &Listing, home: &Path) -> BTreeMap<Key, Task> {
        let mut tasks = BTreeMap::new();
        for release in &listing.releases {
            let task = match &release.fate {
                Fate::Upgraded(call) => self.upgrade(call, &release.entry, home),
                Fate::Uninstalled => Ok(self.uninstall()),
                Fate::Failed(error) => Err(anyhow!("{error}")),
            };
            tasks.insert(
                release.entry.key.clone(),
                task.unwrap_or_else(|error| Task::Unknown(format!("{error:#}"))),
            );
        }
        tasks
    }

    fn upgrade(&self, call: &Call, entry: &Entry, home: &Path) -> Result<Task> {
        let own = &self.args.own;
        let words = [call.words.clone(), entry.upgrade_flags(own.sync_args.as_deref())].concat();
        let mut args = UpgradeArgs::of_helmfile(words)?;
        args.review = self.args.review.clone();
        args.evidence = self.args.evidence.clone();
        args.three_way_merge = Some(true);
        args.skip_crds |= own.skip_crds;
        args.render.skip_schema_validation |= own.skip_schema_validation;
        args.reporting.compare.no_hooks |= self.args.reporting.compare.no_hooks;

        let mut chart = upgrade::chart_of(&args, self.reporter);
        hold_values(&mut chart.values, entry, &call.folder, home)?;
        let from_folder = |path: &mut String| {
            if let Ok(found) = call.folder.join(&path).canonicalize() {
                *path = found.display().to_string();
            }
        };
        from_folder(&mut chart.chart);
        chart
            .render
            .post_renderer
            .iter_mut()
            .filter(|program| program.contains('/'))
            .for_each(from_folder);
        if !args.review.is_offline() {
            // helmfile gives these to the diff alone, and finds the version in the current context.
            (chart.render.kube_version, chart.render.api_versions) = (None, Vec::new());
        }
        Ok(upgrade::task(&args, chart, self.env, self.reporter))
    }

    fn uninstall(&self) -> Task {
        if self.args.review.is_offline() {
            return Task::Render(NewSide::Manifest(Manifest::default()));
        }
        let how = How {
            steering: None,
            flags: ApplyFlags::default(),
            typed_flags: Vec::new(),
            against: self.reporter.against(None, self.args.evidence.mode()),
        };
        Task::Uninstall { keep_history: false, ignore_not_found: true, how }
    }

    /// Makes the base's task equal to this change's, if their charts hold the same.
    pub async fn settle_base(&self, task: &mut Task, own: Option<&mut Task>, base: &Base) {
        let (Some(chart), Some(own)) = (task.chart_mut(), own.and_then(Task::chart_mut)) else {
            return;
        };
        let (copied, own_path) = (Path::new(&chart.chart), Path::new(&own.chart));
        let is_same = match base.original_of(copied) {
            Some(original) if original == own_path => {
                base.settle_chart(own_path, copied, &self.env.helm()).await
            }
            _ => Ok(folders::are_same(own_path, copied)),
        };
        match is_same {
            Ok(true) => chart.chart.clone_from(&own.chart),
            Ok(false) => {}
            Err(error) => *task = Task::Unknown(format!("{error:#}")),
        }
    }
}
