//! Asks real Helm and the engine for the same `.Values`.

use crate::support::{Helm, Home};
use helm_rdiff::object::Value;
use helm_rdiff::values::{self, Arguments, Engine, Merging, SetKind, ValuesFile};
use std::{sync::LazyLock, time::Duration};

/// Prints `.Values` in a comment, where Helm's YAML parser leaves it alone.
pub const DUMP: (&str, &str) =
    ("templates/dump.yaml", "kind: Dump\n# values: {{ toJson .Values | b64enc }}\n");

pub struct Binary {
    pub path: String,
    pub version: semver::Version,
}

pub static HELMS: LazyLock<Vec<Binary>> = LazyLock::new(|| {
    let more = std::env::var("RDIFF_HELMS").unwrap_or_default();
    let paths = Helm::BOTH
        .map(Helm::path)
        .into_iter()
        .chain(more.split(':').filter(|path| !path.is_empty()).map(String::from));
    let binary = |path: String| {
        let helm = helm_rdiff::io::helm::Helm::new(path.clone());
        Binary {
            version: tokio::runtime::Runtime::new().unwrap().block_on(helm.version()).unwrap(),
            path,
        }
    };
    paths.map(binary).collect()
});

/// The `.Values` in what `helm template` printed for a chart with `DUMP`.
pub fn dumped(manifest: &str) -> Value {
    use base64::{Engine, prelude::BASE64_STANDARD};
    let encoded = manifest
        .lines()
        .find_map(|line| line.strip_prefix("# values: "))
        .expect("the chart dumps its values");
    serde_json::from_slice(&BASE64_STANDARD.decode(encoded).unwrap()).unwrap()
}

#[derive(Debug, Default)]
pub struct Case {
    /// The chart's files, apart from its template.
    pub chart: Vec<(String, String)>,
    pub files: Vec<Vec<u8>>,
    pub flags: Vec<(SetKind, String)>,
}

/// `.Values`, and the sorted marks of the CRDs that would be installed.
type Outcome = Result<(Value, Vec<String>), String>;

impl Case {
    /// How many Helms rendered the case, or how the engine disagrees with one. Where Helm fails, so
    /// must the engine.
    pub fn check(&self) -> Result<usize, String> {
        let home = Home::empty();
        let files: Vec<_> = self
            .chart
            .iter()
            .map(|(name, text)| (name.as_str(), text.as_str()))
            .chain([DUMP])
            .collect();
        let chart = home.chart_of(&files);
        let mut rendered = 0;
        for helm in HELMS.iter() {
            let ours = self.ask_engine(&chart, &helm.version);
            // Helm never finishes importing a map into itself, and being stopped counts as failing.
            let is_endless = ours == Err(values::Error::ImportIntoItself.to_string());
            let timeout = Duration::from_secs(if is_endless { 1 } else { 20 });
            let mut theirs = self.ask_helm(&home, &chart, helm, timeout);
            // Where maps are shared, Go's random order of iteration can give Helm more than one
            // answer.
            for _ in 0..30 {
                if theirs.is_ok() && ours.is_ok() && theirs != ours {
                    theirs = self.ask_helm(&home, &chart, helm, timeout);
                }
            }
            if theirs.as_ref().ok() != ours.as_ref().ok() {
                return Err(self.describe(&helm.version, &ours, &theirs));
            }
            rendered += usize::from(theirs.is_ok());
        }
        Ok(rendered)
    }

    fn ask_helm(&self, home: &Home, chart: &str, helm: &Binary, timeout: Duration) -> Outcome {
        let files =
            self.files.iter().enumerate().map(|(nth, bytes)| {
                format!("--values={}", home.write(&format!("{nth}.yaml"), bytes))
            });
        let flags = self.flags.iter().map(|(kind, text)| format!("{}={text}", kind.flag()));
        let outcome = home
            .program(&helm.path)
            .args(["template", chart, "--include-crds"])
            .args(files)
            .args(flags)
            .timeout(timeout)
            .run();
        if outcome.code != 0 {
            return Err(outcome.stderr.chars().take(600).collect());
        }
        Ok((dumped(&outcome.stdout), crd_marks(&outcome.stdout)))
    }

    fn ask_engine(&self, chart: &str, helm: &semver::Version) -> Outcome {
        let files = self
            .files
            .iter()
            .map(|bytes| ValuesFile { name: "file".into(), bytes: bytes.clone() })
            .collect();
        let arguments = Arguments { files, flags: self.flags.clone(), ..Arguments::default() };
        let chart =
            helm_rdiff::io::chart::load(chart.as_ref()).map_err(|error| error.to_string())?;
        let engine = Engine::new(&chart, helm);
        let resolution =
            engine.resolve(&arguments, &Merging::default()).map_err(|error| error.to_string())?;

        // Whatever has a value has a layer that wins.
        for explanation in
            resolution.explain(&Default::default(), &resolution.mask(Default::default()), &[])
        {
            assert!(
                explanation.value.is_none() || explanation.layers.iter().any(|layer| layer.wins),
                "{explanation}"
            );
        }
        let crds: String = engine
            .crds(&resolution.overrides())
            .unwrap()
            .into_iter()
            .map(|file| file.text.to_string())
            .collect();
        Ok((
            serde_json::from_str(&values::json(&resolution.values()).unwrap()).unwrap(),
            crd_marks(&crds),
        ))
    }

    fn describe(&self, helm: &semver::Version, ours: &Outcome, theirs: &Outcome) -> String {
        let difference = match (theirs, ours) {
            (Ok(theirs), Ok(ours)) => {
                let changes = helm_rdiff::model::diff::changes(&theirs.0, &ours.0);
                format!(
                    "from Helm to the engine: {}\nCRDs: {:?}, {:?}",
                    helm_rdiff::object::json!(changes),
                    theirs.1,
                    ours.1
                )
            }
            _ => format!("Helm: {theirs:?}\nengine: {ours:?}"),
        };
        let chart: String =
            self.chart.iter().map(|(name, text)| format!("{name}: {text}\n")).collect();
        let files: Vec<_> = self.files.iter().map(|bytes| String::from_utf8_lossy(bytes)).collect();
        format!("Helm {helm}\n{difference}\n{chart}files: {files:?}\nflags: {:?}", self.flags)
    }
}

fn crd_marks(text: &str) -> Vec<String> {
    let mut marks: Vec<_> =
        text.lines().filter_map(|line| line.strip_prefix("crd: ")).map(String::from).collect();
    marks.sort();
    marks
}

/// Checks every case, and returns how many renders succeeded.
pub fn check_all(cases: &[Case]) -> usize {
    let outcomes = crate::support::in_parallel(2, cases, Case::check);
    let failures: Vec<_> = outcomes
        .iter()
        .enumerate()
        .filter_map(|(nth, outcome)| Some(format!("case {nth}: {}", outcome.as_ref().err()?)))
        .collect();
    assert!(
        failures.is_empty(),
        "{} of {} cases disagree:\n\n{}",
        failures.len(),
        cases.len(),
        failures[..failures.len().min(6)].join("\n\n")
    );
    outcomes.into_iter().flatten().sum()
}
