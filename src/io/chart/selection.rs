//! Which of a chart's files are read.

/// Files by their path in a chart, in the order in which Helm meets them.
pub type FileList = Vec<(String, Vec<u8>)>;

/// What is read beside the files that decide the values.
#[derive(Clone, Copy, PartialEq)]
pub enum Extras {
    Nothing,
    Crds,
    /// The schema, and every file that may hold a template.
    Templates,
}

pub struct Selection {
    pub extras: Extras,
    /// The bytes that may still be read.
    pub bytes_left: u64,
}

impl Selection {
    pub fn wants_file(&self, path: &str) -> bool {
        match in_innermost_chart(path) {
            Some("Chart.yaml" | "requirements.yaml" | "values.yaml") => true,
            Some(path) if path.starts_with("crds/") => {
                self.extras == Extras::Crds && has_manifest_extension(path)
            }
            Some(path) if path.starts_with("charts/") => path.ends_with(".tgz"),
            Some(path) => self.extras == Extras::Templates && path != "README.md",
            None => false,
        }
    }

    pub fn wants_folder(&self, path: &str) -> bool {
        match in_innermost_chart(&format!("{path}/")) {
            Some("" | "charts/") => true,
            Some(path) if path.starts_with("crds/") => self.extras == Extras::Crds,
            Some(path) => self.extras == Extras::Templates && path != ".git/",
            None => false,
        }
    }
}

/// Upstream: `hasManifestExtension` in Helm 3.19.0 (`pkg/chart/chart.go`).
fn has_manifest_extension(path: &str) -> bool {
    let Some((_, extension)) = path.rsplit_once('.') else { return false };
    matches!(extension.to_ascii_lowercase().as_str(), "yaml" | "yml" | "json")
}

/// A path as the innermost subchart that holds it sees it.
///
/// `None` for what Helm skips: whatever starts with `_` or `.` in `charts/`.
fn in_innermost_chart(mut path: &str) -> Option<&str> {
    while let Some(inner) = path.strip_prefix("charts/") {
        if inner.starts_with(['_', '.']) {
            return None;
        }
        let Some((_subchart, rest)) = inner.split_once('/') else { break };
        path = rest;
    }
    Some(path)
}
