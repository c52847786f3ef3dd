//! Holds the verdict against real Helm for generated releases: there must be a blocker exactly when
//! Helm fails.
//!
//! `RDIFF_RELEASES` sets how many cases each test draws, and `RDIFF_SEED` the number of the first.
//! With `--nocapture`, each case prints a line as it ends, so a long run can be resumed.

mod case;
mod dice;
mod judge;
mod stage;
mod themes;
mod twists;

use std::collections::BTreeMap;
use std::panic::catch_unwind;

use crate::support::{Helm, in_parallel};
use case::Case;
use judge::{Agreement, Judgement};

/// How many cases of one Helm run at a time.
const LANES: u64 = 6;

#[test]
fn helm_3() {
    check(Helm::V3);
}

#[test]
fn helm_4() {
    check(Helm::V4);
}

fn check(helm: Helm) {
    let setting =
        |name, default| std::env::var(name).map_or(default, |value| value.parse::<u64>().unwrap());
    let (first, cases) = (setting("RDIFF_SEED", 0), setting("RDIFF_RELEASES", 24));
    let play_lane = |&lane: &u64| {
        let seeds = (first..first + cases).filter(|seed| seed % LANES == lane);
        seeds
            .map(|seed| play(&Case::draw(seed, helm, helm as u64 * LANES + lane)))
            .collect::<Vec<_>>()
    };
    let judgements: Vec<_> =
        in_parallel(LANES as usize, &Vec::from_iter(0..LANES), play_lane).concat();

    let mut tally = BTreeMap::<_, u64>::new();
    judgements.iter().for_each(|judgement| *tally.entry(judgement.agreement).or_default() += 1);
    let count = |agreement| tally.get(&agreement).copied().unwrap_or(0);
    let failures = judgements.iter().filter(|judgement| judgement.helm_fails).count() as u64;
    println!(
        "{helm:?}: {cases} cases from seed {first}, of which Helm fails {failures}: {tally:?}"
    );

    let wrong = judgements.iter().filter(|judgement| judgement.agreement == Agreement::Wrong);
    let wrong: Vec<_> = wrong.map(|judgement| judgement.details.as_str()).collect();
    assert!(wrong.is_empty(), "{} of {cases} disagree:\n{}", wrong.len(), wrong.join("\n"));
    assert!(
        count(Agreement::Unconfirmed) + count(Agreement::Raced) <= 2 + cases / 30,
        "too many are in doubt"
    );
    assert!(
        cases < 20 || (cases / 6..cases * 2 / 3).contains(&failures),
        "the cases are too one-sided"
    );
}

/// Admission reads from caches that trail Helm's writes by a moment, so Helm itself may end one
/// case in two ways. A case that disagrees is therefore played again, and counted apart if it then
/// agrees.
fn play(case: &Case) -> Judgement {
    let attempt = || {
        catch_unwind(|| judge::judge(&stage::play(case)))
            .unwrap_or_else(|panic| Judgement::unplayable(panic.downcast_ref::<String>()))
    };
    let mut judgement = attempt();
    if judgement.agreement == Agreement::Wrong && attempt().agreement != Agreement::Wrong {
        judgement.agreement = Agreement::Raced;
    }
    let Judgement { agreement, helm_fails, details } = &mut judgement;
    let outcome = if *helm_fails { "fails" } else { "succeeds" };
    *details = format!("{:?} seed {} {outcome} {agreement:?} {details}", case.helm, case.seed);
    if *agreement == Agreement::Exact {
        println!("{details}")
    } else {
        println!("{details}\n{case}")
    }
    judgement
}
