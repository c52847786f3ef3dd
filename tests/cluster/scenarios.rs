//! Plays the files in `tests/scenarios/`, one test for each.
//!
//! `RDIFF_SCENARIO=a,b` picks the scenarios whose names hold one of those words, and
//! `RDIFF_MODES=3,3-4ssa` the modes.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::differential::runner::play;
use crate::differential::scenario::{MODES, Mode, Scenario};
use crate::support::{Cluster, ROOT, in_parallel, text};

macro_rules! topics {
    ($($topic:ident),*) => {
        $(#[test] fn $topic() { play_topic(stringify!($topic)) })*
        const TOPICS: &[&str] = &[$(stringify!($topic)),*];
    };
}

topics!(
    admission,
    awkward,
    blockers,
    custom,
    history,
    hooks,
    identity,
    install,
    methods,
    normalization,
    pasted,
    patching,
    rollback,
    steps,
    server,
    uninstall
);

#[test]
fn every_file_is_played() {
    for file in std::fs::read_dir(format!("{ROOT}/tests/scenarios")).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        let topic = name.strip_suffix(".yaml").filter(|topic| *topic != "parts");
        assert!(topic.is_none_or(|topic| TOPICS.contains(&topic)), "add {name} to the topics");
    }
}

/// What the two variables pick. An empty list picks everything.
struct Selection {
    words: Vec<String>,
    modes: Vec<String>,
}

impl Selection {
    fn new(words: &str, modes: &str) -> Self {
        let list = |text: &str| text.split_terminator(',').map(str::to_owned).collect();
        Self { words: list(words), modes: list(modes) }
    }

    fn from_environment() -> Self {
        let variable = |name| std::env::var(name).unwrap_or_default();
        Self::new(&variable("RDIFF_SCENARIO"), &variable("RDIFF_MODES"))
    }

    fn modes_of(&self, scenario: &Scenario) -> Vec<Mode> {
        if !self.words.is_empty() && !self.words.iter().any(|word| scenario.name.contains(word)) {
            return Vec::new();
        }
        let mut modes = scenario.modes();
        modes.retain(|mode| {
            self.modes.is_empty() || self.modes.iter().any(|name| name == mode.name)
        });
        modes
    }

    /// A word or mode that picks no play in any topic. A run with one would pass by doing nothing.
    fn mistake(&self) -> Option<&str> {
        if let Some(unknown) =
            self.modes.iter().find(|name| !MODES.iter().any(|mode| mode.name == *name))
        {
            return Some(unknown);
        }
        for word in &self.words {
            let mut scenarios = TOPICS.iter().flat_map(|topic| Scenario::load(topic));
            if !scenarios.any(|scenario| {
                scenario.name.contains(word) && !self.modes_of(&scenario).is_empty()
            }) {
                return Some(word);
            }
        }
        None
    }
}

#[test]
fn a_selection_that_picks_nothing_is_a_mistake() {
    assert_eq!(Selection::new("hook-changes,rollback", "3,4").mistake(), None);
    assert_eq!(Selection::new("hook-changes,hook-chagnes", "").mistake(), Some("hook-chagnes"));
    assert_eq!(Selection::new("hook-changes", "3-4ssa").mistake(), Some("hook-changes"));
    assert_eq!(Selection::new("", "3,5").mistake(), Some("5"));
}

fn play_topic(topic: &str) {
    let selection = Selection::from_environment();
    if let Some(mistake) = selection.mistake() {
        panic!("{mistake:?} in RDIFF_SCENARIO or RDIFF_MODES picks no play");
    }
    let server = Cluster::shared().api.get("/version").unwrap();
    let kubernetes = semver::Version::new(1, text(&server["minor"]).parse().unwrap(), 0);
    let scenarios = Scenario::load(topic);
    let mut plays = Vec::new();
    let is_quick = std::env::var_os("RDIFF_ONE_MODE").is_some();
    for (nth, scenario) in scenarios.iter().enumerate() {
        let mut modes = selection.modes_of(scenario);
        modes.retain(|mode| {
            scenario.suits("kubernetes", &kubernetes) && scenario.suits("helm", mode.helm.version())
        });
        if is_quick && !modes.is_empty() {
            // Neighbours tend to test alike things, so they take turns.
            modes = vec![modes[nth % modes.len()]];
        }
        plays.extend(modes.into_iter().map(|mode| (scenario, mode)));
    }

    let reports = in_parallel(2, &plays, |&(scenario, mode)| {
        let faults =
            catch_unwind(AssertUnwindSafe(|| play(scenario, mode))).unwrap_or_else(|panic| {
                vec![format!("could not be played: {:.400?}", panic.downcast_ref::<String>())]
            });
        faults
            .iter()
            .map(|fault| format!("FAULT {} [{}] {fault}\n", scenario.name, mode.name))
            .collect::<String>()
    });
    let failed = reports.iter().filter(|report| !report.is_empty()).count();
    println!("{topic}: {} of {} plays agree with Helm", plays.len() - failed, plays.len());
    assert!(failed == 0, "\n{}", reports.concat());
}
