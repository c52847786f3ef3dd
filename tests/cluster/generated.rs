//! Holds the local prediction against the real server, for generated (old, hand edit, new) triples.
//!
//! A batch of triples is one release. Helm carries on after a failed update, so each object has a
//! result of its own. `RDIFF_CASES` sets how many triples each test draws, and `RDIFF_SEED` the
//! number of the first.

use std::ops::Range;

use helm_rdiff::object::{Map, Value};

use crate::differential::compare::{Effect, entries_by_id};
use crate::differential::scenario::{MODES, Mode};
use crate::differential::shapes::Draw;
use crate::differential::snapshot::Snapshot;
use crate::support::{Sandbox, items, text};

#[test]
fn client_side() {
    check("3");
}

#[test]
fn server_side() {
    check("4");
}

#[test]
fn move_to_server_side() {
    check("3-4ssa");
}

#[derive(Debug, Default)]
struct Tally {
    changed: u64,
    unchanged: u64,
    conflicts: u64,
    /// Refused by validation, which the local prediction is not bound to foresee.
    invalid: u64,
    faults: Vec<String>,
}

fn check(mode: &str) {
    let mode = *MODES.iter().find(|known| known.name == mode).unwrap();
    let setting =
        |name, default| std::env::var(name).map_or(default, |value| value.parse::<u64>().unwrap());
    let (first, cases) = (setting("RDIFF_SEED", 0), setting("RDIFF_CASES", 120));
    let batch = (cases / 2).clamp(1, 100);
    let mut tally = Tally::default();
    for (index, start) in (first..first + cases).step_by(batch as usize).enumerate() {
        // Forcing every other batch shows what happens past the conflicts.
        let force = mode.server_side && index % 2 == 1;
        play(mode, force, start..(start + batch).min(first + cases), &mut tally);
    }
    let faults = std::mem::take(&mut tally.faults);
    println!("{cases} cases in mode {}: {tally:?}", mode.name);
    assert!(faults.is_empty(), "{} of {cases} disagree:\n{}", faults.len(), faults.join("\n"));
    assert!(
        cases < 100 || tally.changed > cases / 3 && tally.invalid < cases / 5,
        "the cases test too little: {tally:?}"
    );
}

struct Triple {
    name: String,
    old: Value,
    edit: Value,
    new: Value,
}

impl Triple {
    fn draw(seed: u64) -> Self {
        let (name, draw) = (format!("case-{seed}-x"), Draw::new(seed));
        let old = draw.object(&name);
        let edit = merge_patch(&old, &draw.variant(1, &[0, 5, 15, 40]).object(&name));
        Self { new: draw.variant(2, &[0, 10, 30, 100]).object(&name), name, old, edit }
    }
}

fn merge_patch(from: &Value, to: &Value) -> Value {
    let (Some(from), Some(to)) = (from.as_object(), to.as_object()) else { return to.clone() };
    let removed =
        from.keys().filter(|key| !to.contains_key(key)).map(|key| (key.clone(), Value::Null));
    let changed = to.iter().filter(|(key, value)| from.get(key) != Some(value));
    let changed = changed.map(|(key, value)| {
        (key.clone(), merge_patch(from.get(key).unwrap_or(&Value::Null), value))
    });
    Value::Object(removed.chain(changed).collect::<Map>())
}

fn play(mode: Mode, force: bool, seeds: Range<u64>, tally: &mut Tally) {
    let sandbox = Sandbox::new();
    let history = sandbox.audit();
    let triples: Vec<_> = seeds.map(Triple::draw).collect();
    let triple_named = |name: &str| triples.iter().find(|triple| triple.name == name).unwrap();
    let chart = |side: fn(&Triple) -> &Value| {
        sandbox.chart(
            &triples.iter().map(|triple| format!("---\n{}\n", side(triple))).collect::<String>(),
        )
    };

    sandbox
        .helm(mode.installer)
        .args(["install", "rel", &chart(|t| &t.old), "--disable-openapi-validation"])
        .ok();
    for (id, versions) in Snapshot::of_written(sandbox.api(), &history).0 {
        let url = format!("{}?fieldManager=kubectl-edit", versions[0].0);
        let (status, _) = sandbox.api().send(
            "PATCH",
            &url,
            "application/merge-patch+json",
            &triple_named(&id.name).edit,
        );
        // An edit that clashes with a default is refused, which leaves a case with no edit.
        assert!(matches!(status, 200 | 422), "editing {id} gave {status}");
    }

    let new = chart(|t| &t.new);
    let mut upgrade = vec!["upgrade", "rel", &new, "--disable-openapi-validation"];
    upgrade.extend(mode.flag().into_iter().chain(force.then_some("--force-conflicts")));
    let before = Snapshot::of_written(sandbox.api(), &history);
    let preview = sandbox
        .rdiff(mode.helm)
        .args(&upgrade)
        .line("--output plan --show-secrets")
        .user(&sandbox.reader)
        .run();
    let real = sandbox.helm(mode.helm).args(&upgrade).run();
    let after = Snapshot::of_written(sandbox.api(), &history);
    assert_eq!(before.0.len(), triples.len());
    // Node ports would run out in a long run.
    sandbox.api().delete(&format!("/api/v1/namespaces/{}/services", sandbox.namespace));

    let errors: Vec<_> =
        real.stderr.rsplit_once("UPGRADE FAILED: ").unwrap_or_default().1.split(" && ").collect();
    let release = &preview.json()["releases"][0];
    let entries = entries_by_id(release);
    for id in before.0.keys() {
        let blockers = items(&release["blockers"])
            .iter()
            .filter(|blocker| blocker["object"]["name"] == *id.name);
        let blockers: Vec<_> = blockers.collect();
        let conflict_predicted = blockers.iter().any(|blocker| blocker["reason"] == "conflict");
        let said = || {
            blockers.iter().map(|blocker| text(&blocker["message"])).collect::<Vec<_>>().join("; ")
        };
        let fault = match errors.iter().find(|error| error.contains(&id.name)) {
            Some(error) if error.contains("Apply failed with") => {
                tally.conflicts += 1;
                (!conflict_predicted).then(|| format!("missed conflict: {error}"))
            }
            Some(error) => {
                tally.invalid += 1;
                conflict_predicted.then(|| format!("false conflict: {}; real {error}", said()))
            }
            None if !blockers.is_empty() => Some(format!("false blocker: {}", said())),
            None => {
                let entry = entries.get(id).copied().unwrap_or(&Value::Null);
                let effect = Effect::on(id, &entry["apiVersion"], &before, &after);
                *(if effect.action() == "none" {
                    &mut tally.unchanged
                } else {
                    &mut tally.changed
                }) += 1;
                effect.fault_in(entry)
            }
        };
        if let Some(fault) = fault {
            let Triple { old, edit, new, .. } = triple_named(&id.name);
            println!("{id} [{}]\n  old  {old}\n  edit {edit}\n  new  {new}", mode.name);
            let forced = if force { ", forced" } else { "" };
            tally.faults.push(format!(
                "FAULT {id} [{}{forced}] {}",
                mode.name,
                fault.replace('\n', " ")
            ));
        }
    }
}
