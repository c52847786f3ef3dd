//! The format `patch`: a shell script of kubectl commands that undo drift.

use super::wording::sentence;
use super::{Options, inert_json};
use crate::engine::drift::Restore;
use crate::object::{ObjectRef, Value, is_empty};
use crate::report::plan::{ObjectReport, Plan};
use crate::wording::shell_word;

/// Under another name, the restored field would count as edited by hand.
const AS_HELM: &str = "--field-manager=helm";
/// Linux refuses one argument of more than 128 KiB.
const LONGEST_ARGUMENT: usize = 100_000;

pub fn render(plan: &Plan, options: &Options) -> String {
    let mut script = String::new();
    for report in &plan.releases {
        if let Some(error) = &report.error {
            script += &format!(
                "\n# {}\n",
                sentence(&format!("{} could not be checked: {error}", report.name))
            );
        }
        for object in report.objects.iter().filter(|object| object.restore.is_some()) {
            let paths: Vec<_> = object
                .drift
                .iter()
                .filter(|drift| !drift.path.is_root())
                .map(|drift| drift.path.to_string())
                .collect();
            let fields =
                if paths.is_empty() { String::new() } else { format!(": {}", paths.join(", ")) };
            script += &format!(
                "\n# {}\n",
                sentence(&format!("{}, of the release {}{fields}", object.object, report.name))
            );
            match (omission(object, options), &object.restore) {
                (Some(reason), _) => script += &format!("# Left out: {reason}.\n"),
                (None, Some(restore)) => {
                    script += &(command(&object.object, restore, options) + "\n")
                }
                (None, None) => {}
            }
        }
    }
    let body = if script.is_empty() {
        "# There is nothing to restore.\n".to_owned()
    } else {
        format!(
            "# To keep an edit instead: helm rdiff drift RELEASE --chart CHART --output values\nset -e\n{script}"
        )
    };
    format!("#!/bin/sh\n{body}")
}

/// The comments of a script that is piped to a shell are never seen.
pub fn omissions(plan: &Plan, options: &Options) -> String {
    let line = |object: &ObjectReport| {
        Some(
            sentence(&format!(
                "{} is not restored: {}.",
                object.object,
                omission(object, options)?
            )) + "\n",
        )
    };
    plan.releases.iter().flat_map(|report| &report.objects).filter_map(line).collect()
}

fn omission(object: &ObjectReport, options: &Options) -> Option<&'static str> {
    match object.restore.as_ref()? {
        Restore::Withheld => {
            Some("the command would hold a secret; add --show-secrets to print it")
        }
        _ => options.suppresses(&object.object).then_some("its kind is suppressed"),
    }
}

fn command(object: &ObjectRef, restore: &Restore, options: &Options) -> String {
    let mut scope = String::new();
    for (flag, value) in [
        ("context", options.kube_context.as_deref().unwrap_or_default()),
        ("namespace", &object.namespace),
    ] {
        if !value.is_empty() {
            scope += &format!(" --{flag} {}", shell_word(value));
        }
    }
    let target = shell_word(&object.for_kubectl());
    let json = |value: &Value| shell_word(&inert_json(value.to_string()));
    let patch_with = |patch: &Value| {
        let (command, patch) =
            (format!("kubectl patch {target}{scope} {AS_HELM} --type json"), json(patch));
        if patch.len() > LONGEST_ARGUMENT {
            format!("printf '%s\\n' {patch} | {command} --patch-file /dev/stdin")
        } else {
            format!("{command} --patch {patch}")
        }
    };
    match restore {
        Restore::Patch(patch) => patch_with(patch),
        Restore::Reapply { patch, object } => {
            let removals = if is_empty(patch) { String::new() } else { patch_with(patch) + "\n" };
            let apply =
                format!("kubectl apply --server-side --force-conflicts -f -{scope} {AS_HELM}");
            format!("{removals}printf '%s\\n' {} | {apply}", json(object))
        }
        Restore::Create(object) => {
            format!("printf '%s\\n' {} | kubectl create -f -{scope} {AS_HELM}", json(object))
        }
        Restore::Delete => format!("kubectl delete {target}{scope}"),
        Restore::Withheld => String::new(),
    }
}
