//! Plays the files in `tests/scenarios/`, one test for each.
//!
//! `RDIFF_SCENARIO=a,b` picks the scenarios whose names hold one of those words, and `RDIFF_MODES=3,3-4ssa` the modes.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::differential::runner::play;
use crate::differential::scenario::{Mode, Scenario};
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
    patching,
    rollback,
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

fn picked(variable: &str, wanted: impl Fn(&str) -> bool) -> bool {
    std::env::var(variable).map_or(true, |words| words.split(',').any(wanted))
}

fn play_topic(topic: &str) {
    let server = Cluster::shared().api.get("/version").unwrap();
    let kubernetes = semver::Version::new(1, text(&server["minor"]).parse().unwrap(), 0);
    let scenarios = Scenario::load(topic);
    let plays: Vec<(&Scenario, Mode)> = scenarios
        .iter()
        .filter(|scenario| picked("RDIFF_SCENARIO", |word| scenario.name.contains(word)))
        .flat_map(|scenario| scenario.modes().into_iter().map(move |mode| (scenario, mode)))
        .filter(|(_, mode)| picked("RDIFF_MODES", |name| name == mode.name))
        .filter(|(scenario, mode)| {
            scenario.suits("kubernetes", &kubernetes) && scenario.suits("helm", mode.helm.version())
        })
        .collect();

    let reports = in_parallel(2, &plays, |&(scenario, mode)| {
        let faults = catch_unwind(AssertUnwindSafe(|| play(scenario, mode)))
            .unwrap_or_else(|panic| vec![format!("could not be played: {:.400?}", panic.downcast_ref::<String>())]);
        faults.iter().map(|fault| format!("FAULT {} [{}] {fault}\n", scenario.name, mode.name)).collect::<String>()
    });
    let failed = reports.iter().filter(|report| !report.is_empty()).count();
    println!("{topic}: {} of {} plays agree with Helm", plays.len() - failed, plays.len());
    assert!(failed == 0, "\n{}", reports.concat());
}
