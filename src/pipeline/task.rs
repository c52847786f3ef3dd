//! Previews one spec, by the module that knows its task.

use super::job::Job;
use super::secrets::{SecretSource, Secrets};
use super::shared::Shared;
use super::spec::{BaseSpec, Comparison, NewSide, ReleaseName, ReleaseSpec, Task};
use super::{compare, drift, history, hot_fix, offline, upgrade};
use crate::engine::predict::Groundwork;
use crate::model::operation::Operation;
use crate::report::preview::{Base, BaseSide, Preview};
use crate::report::{Notice, Remark};
use anyhow::{Context, Result, bail};
use std::sync::Arc;

pub struct Previewer<'a> {
    pub shared: &'a Shared,
    pub secrets: &'a Secrets,
    pub groundwork: Arc<Groundwork>,
}

impl Previewer<'_> {
    /// `None` if there is nothing to report on.
    pub async fn preview(&self, spec: &ReleaseSpec) -> Result<Option<Preview>> {
        match &spec.base {
            Some(base) => self.against_base(spec, base).await,
            None => self.run(&spec.release, &spec.task, &spec.remarks).await,
        }
    }

    async fn against_base(&self, spec: &ReleaseSpec, base: &BaseSpec) -> Result<Option<Preview>> {
        let ReleaseSpec { release, task, remarks, .. } = spec;
        let name = base.name.clone();
        let mut task_with_noise = task.clone();
        if let Some(chart) = task_with_noise.chart_mut() {
            chart.finds_generated = true;
        }
        let mut notice = None;
        let (preview, side) = match (&base.task, &task_with_noise) {
            (None, _) => (self.run(release, task, remarks).await?, BaseSide::Nothing),
            (Some(Task::Render(old)), Task::Render(new)) => {
                let preview = offline::since(self.shared, release, (&name, old), new, self.secrets);
                return Ok(Some(with_remarks(preview.await?, remarks)));
            }
            (Some(of_base), _) if of_base == task && base.remarks == *remarks => {
                (self.run(release, task, remarks).await?, BaseSide::Same)
            }
            (Some(of_base), task) => {
                // While this is open, both previews see the cluster as it was first read.
                let _reads = match task {
                    Task::Render(_) => None,
                    _ => Some(self.job(release).await?),
                };
                let (own, of_base) = tokio::join!(
                    self.run(release, task, remarks),
                    self.run(release, of_base, &base.remarks)
                );
                let side = match of_base {
                    Ok(of_base) => of_base
                        .map_or(BaseSide::Nothing, |of_base| BaseSide::Previewed(of_base.into())),
                    Err(error) => {
                        notice = Some(Notice::BaseFailed {
                            name: name.clone(),
                            error: self.secrets.masked(&error),
                        });
                        BaseSide::Nothing
                    }
                };
                (own?, side)
            }
        };
        Ok(preview.map(|mut preview| {
            preview.notices.extend(notice);
            Preview { base: Some(Base { name, side }), ..preview }
        }))
    }

    async fn job(&self, release: &ReleaseName) -> Result<Job<'_>> {
        Ok(Job::open(self.shared, release, self.secrets).await?.building_on(&self.groundwork))
    }

    async fn run(
        &self,
        release: &ReleaseName,
        task: &Task,
        remarks: &[Remark],
    ) -> Result<Option<Preview>> {
        self.note_secrets_of(task);
        // Each kind of preview is a large future, and they would otherwise add up on the stack.
        let preview = Box::pin(self.dispatch(release, task)).await?;
        Ok(preview.map(|preview| Preview {
            steering: task.steering().cloned(),
            ..with_remarks(preview, remarks)
        }))
    }

    async fn dispatch(&self, release: &ReleaseName, task: &Task) -> Result<Option<Preview>> {
        let (shared, secrets, job) = (self.shared, self.secrets, self.job(release));
        match task {
            Task::Upgrade { to, if_absent, how } => {
                let mut job = job.await?;
                if let Some(old) = task.steering().and_then(|steering| steering.replaces.as_ref()) {
                    job = job.after_uninstalling(old);
                }
                upgrade::preview(&job, to, *if_absent, how).await.map(Some)
            }
            Task::Rollback { revision, how } => {
                history::rollback(&job.await?, *revision, how).await.map(Some)
            }
            Task::Uninstall { keep_history, ignore_not_found, how } => {
                history::uninstall(&job.await?, *keep_history, *ignore_not_found, how).await
            }
            Task::Drift { listed } => drift::preview_one(&job.await?, listed.as_ref()).await,
            Task::KeepDrift(chart) => {
                let job = job.await?;
                let preview =
                    drift::preview_one(&job, None).await?.with_context(|| job.absence())?;
                hot_fix::add_values(&job, chart, preview).await.map(Some)
            }
            Task::Compare(comparison) => {
                compare::preview(shared, release, comparison, secrets).await.map(Some)
            }
            Task::Render(new) => offline::render(shared, release, new, secrets).await.map(Some),
            Task::Untouched => Ok(Some(offline::untouched(shared, release))),
            Task::Unknown(reason) => bail!("{reason}"),
        }
    }

    fn note_secrets_of(&self, task: &Task) {
        let chart = match task {
            Task::Upgrade { to: NewSide::Manifest(manifest), .. } => {
                return self.secrets.add(SecretSource::Manifest(manifest.clone()));
            }
            Task::Upgrade { to: NewSide::Chart(chart), .. }
            | Task::KeepDrift(chart)
            | Task::Render(NewSide::Chart(chart))
            | Task::Compare(Comparison::Sides(_, NewSide::Chart(chart))) => chart,
            _ => return,
        };
        if let Some(password) = &chart.source.password {
            self.secrets.add(SecretSource::Credential(password.clone()));
        }
    }
}

fn with_remarks(mut preview: Preview, remarks: &[Remark]) -> Preview {
    preview.notices.splice(..0, remarks.iter().cloned().map(Notice::Remark));
    preview
}

pub fn operation_of(task: &Task) -> Operation {
    match task {
        Task::Upgrade { .. } | Task::Untouched | Task::Unknown(_) => Operation::Upgrade,
        Task::Rollback { .. } => Operation::Rollback,
        Task::Uninstall { .. } => Operation::Uninstall,
        Task::Drift { .. } | Task::KeepDrift(_) => Operation::Drift,
        Task::Compare(_) | Task::Render(_) => Operation::Compare,
    }
}
