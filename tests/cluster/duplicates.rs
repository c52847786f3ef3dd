//! A variable given twice in a long list, where the outcome hangs on the order in which Go's
//! unstable sort leaves the two.

use helm_rdiff::object::Value;

use crate::fixtures::deployment;
use crate::support::{Helm, Sandbox, items, text};

#[test]
fn a_client_side_patch_mixes_up_repeated_variables_as_predicted() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let lists: Vec<Vec<String>> = (0..40)
        .map(|number| {
            let mut names: Vec<_> = (0..12 + number * 2).map(|at| format!("V{at:03}")).collect();
            if number % 4 > 0 {
                rng.shuffle(&mut names);
            }
            names.push(names[rng.usize(..names.len())].clone());
            names
                .iter()
                .enumerate()
                .map(|(at, name)| format!("{{name: {name}, value: v{at}}}"))
                .collect()
        })
        .collect();
    let manifest = |added: &str| -> String {
        let workload = |(number, list): (usize, &Vec<String>)| {
            deployment(
                &format!("d{number}"),
                "app:1",
                &format!("env: [{}{added}]", list.join(", ")),
            )
        };
        lists.iter().enumerate().map(workload).collect()
    };
    let sandbox = Sandbox::new();
    sandbox.install(Helm::V3, &manifest(""));
    let new = manifest(", {name: V005a, value: new}");
    let plan = sandbox.preview(Helm::V3, &new, "-o plan --evidence local").release();
    sandbox.helm(Helm::V3).args(["upgrade", "web", &sandbox.chart(&new)]).ok();

    let env = |object: &Value| object["spec"]["template"]["spec"]["containers"][0]["env"].clone();
    for object in items(&plan["objects"]) {
        let path = format!(
            "/apis/apps/v1/namespaces/{}/deployments/{}",
            sandbox.namespace,
            text(&object["name"])
        );
        assert_eq!(env(&object["after"]), env(&sandbox.api().get(&path).unwrap()), "{path}");
    }
    let values = |object: &Value| {
        items(&env(object))
            .iter()
            .map(|item| item["value"].to_string())
            .collect::<std::collections::BTreeSet<_>>()
    };
    let mixed_up = items(&plan["objects"])
        .iter()
        .filter(|object| !values(&object["before"]).is_subset(&values(&object["after"])))
        .count();
    assert!(
        items(&plan["objects"]).len() == 40 && mixed_up > 0,
        "the lists must provoke the fault"
    );
}
