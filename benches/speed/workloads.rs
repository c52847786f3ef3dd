//! Generates charts, each as a folder with old/, new/ and values.yaml.

use std::path::PathBuf;

use crate::support::Home;

/// Five objects for each component. The upgrade changes a label on all of them, and the image and
/// settings of a tenth.
const COMPONENTS: &str = include_str!("components.yaml");

/// Four CRDs, in each of which the upgrade changes one field's description.
const DEFINITIONS: &str = include_str!("definitions.yaml");

#[derive(Clone, Copy)]
pub enum Workload {
    Objects(usize),
    /// Of each CRD.
    Kilobytes(usize),
}

impl Workload {
    pub fn name(self) -> String {
        match self {
            Self::Objects(count) => format!("objects-{count}"),
            Self::Kilobytes(size) => format!("crds-{size}kb"),
        }
    }

    pub fn write(self, home: &Home) -> PathBuf {
        let (template, count) = match self {
            Self::Objects(count) => (COMPONENTS, count / 5),
            // Each of its fields is about a kilobyte.
            Self::Kilobytes(size) => (DEFINITIONS, size),
        };
        let name = self.name();
        for (side, version) in [("old", "1.0.0"), ("new", "1.1.0")] {
            home.write(
                &format!("{name}/{side}/Chart.yaml"),
                format!("apiVersion: v2\nname: {name}\nversion: {version}\n"),
            );
            home.write(&format!("{name}/{side}/templates/all.yaml"), template);
        }
        home.write(&format!("{name}/values.yaml"), format!("count: {count}\n"));
        home.path(&name)
    }
}
