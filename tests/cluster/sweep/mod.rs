//! Holds our model of the API server against the real one, for each field of each built-in kind.
//!
//! `RDIFF_SWEEP=a,b` picks the base objects whose names hold one of those words.

mod bases;
mod samples;
mod served;
mod tally;
mod trial;
mod walk;

use helm_rdiff::object::json;

use crate::support::{Cluster, in_parallel};
use bases::{Base, Bases};
use served::Served;
use tally::Tally;
use trial::Trials;
use walk::Extent;

#[test]
fn a_slice_of_the_fields() {
    sweep(Extent::Slice);
}

#[test]
#[ignore = "takes minutes"]
fn every_field() {
    sweep(Extent::Whole);
}

fn sweep(extent: Extent) {
    // Default classes, webhooks and flow schemas would disturb the shared cluster.
    let cluster = Cluster::start(&[]);
    let served = Served::discover(&cluster.api);
    let bases = Bases::load();
    let uncovered = bases.uncovered(&served);
    assert!(
        uncovered.is_empty(),
        "give these a base object or a reason in bases.yaml: {uncovered:?}"
    );

    // Admission lets a claim grow only if its class allows it.
    let class = json!({"metadata": {"name": "expandable"}, "provisioner": "a", "allowVolumeExpansion": true});
    cluster.api.create("/apis/storage.k8s.io/v1/storageclasses", &class);

    // Cluster-wide objects come last, because one such as a default PriorityClass changes Pods.
    let usable = bases.usable(&served);
    let mut tally = Tally::default();
    for namespaced in [true, false] {
        let mut batch = usable.clone();
        batch.retain(|base| served.kind(&base.object).namespaced == namespaced && is_picked(base));
        let tallies = in_parallel(3, &batch, |base| {
            let mut trials = Trials::set_up(&cluster, &served, base);
            for other in &usable {
                if other.object["kind"] == base.object["kind"]
                    && other.api_version() == base.api_version()
                {
                    trials.replace_with(other);
                }
            }
            walk::vary_fields(&mut trials, extent);
            trials.tally
        });
        for one in tallies {
            tally.add(one);
        }
    }

    println!("Kubernetes 1.{}: {tally}", served.minor_version);
    if extent == Extent::Whole {
        println!("No value that was tried is valid for: {}", tally.unreached().join(" "));
    }
    assert!(tally.accepted > 0, "nothing was compared");
    assert!(tally.disagreements.is_empty(), "\n{}", tally.listing());
}

fn is_picked(base: &Base) -> bool {
    match std::env::var("RDIFF_SWEEP") {
        Ok(words) => words.split(',').any(|word| base.name.contains(word)),
        Err(_) => true,
    }
}
