//! One thing that helm-controller has Helm do.

use crate::flux::Identity;
use crate::pipeline::{NewSide, ReleaseName, Task};
use crate::report::Remark;

pub struct Work {
    pub release: ReleaseName,
    pub task: Task,
    pub remarks: Vec<Remark>,
    /// The chart's name and version.
    pub label: (String, String),
    /// What follows if the deployed chart has another name.
    pub on_new_chart_name: Option<Remark>,
}

pub fn release_name(identity: Identity) -> ReleaseName {
    ReleaseName {
        name: identity.name,
        namespace: Some(identity.namespace),
        storage_namespace: Some(identity.storage_namespace),
    }
}

impl Work {
    pub fn new(identity: Identity, task: Task) -> Self {
        Self {
            release: release_name(identity),
            task,
            remarks: Vec::new(),
            label: Default::default(),
            on_new_chart_name: None,
        }
    }

    pub fn remarking(mut self, remark: impl IntoIterator<Item = Remark>) -> Self {
        self.remarks.extend(remark);
        self
    }

    /// With no cluster, what Flux does follows from what the base would have deployed.
    pub fn follow(&mut self, base: &Self) {
        let (Task::Render(NewSide::Chart(own)), Task::Render(NewSide::Chart(old))) =
            (&self.task, &base.task)
        else {
            return;
        };
        if self.label.0 != base.label.0 {
            self.remarks.extend(self.on_new_chart_name.take());
        }
        let is_same_but_for_files = self.label == base.label
            && own.chart != old.chart
            && (&own.values, &own.post_rendering) == (&old.values, &old.post_rendering);
        if is_same_but_for_files {
            let reason =
                format!("the chart's version is still {}, although it changed", self.label.1);
            (self.task, self.remarks) = (Task::Untouched, vec![Remark::nothing_deployed(&reason)]);
        }
    }
}
