//! The format `values`: a values file that keeps what was edited by hand.

use super::wording::sentence;
use crate::engine::tracing::Trial;
use crate::object::{FieldPath, Map};
use crate::report::plan::{Keep, KeepResult, ObjectReport, Plan, Report};
use crate::yaml::print;
use std::cell::RefCell;

pub fn render(plan: &Plan) -> String {
    let files: Vec<String> = plan.releases.iter().map(file).collect();
    files.join("---\n")
}

/// The comments of a file that is redirected are never seen.
pub fn omissions(plan: &Plan) -> String {
    plan.releases.iter().flat_map(left_out).map(|line| line + "\n").collect()
}

fn edits(report: &Report) -> impl Iterator<Item = (&ObjectReport, &Keep)> {
    report.objects.iter().flat_map(|object| object.keep.iter().map(move |keep| (object, keep)))
}

fn file(report: &Report) -> String {
    let (mut settings, mut comments) = (Vec::new(), Vec::new());
    for (object, keep) in edits(report) {
        let KeepResult::Values(values) = &keep.result else { continue };
        let mut comment = name(object, keep);
        if !keep.also_changes.is_empty() {
            comment += &format!("; also changes {}", keep.also_changes.join(", "));
        }
        for entry in values {
            settings.push((entry.path.clone(), entry.value.clone()));
            comments.push((&entry.path, sentence(&comment)));
        }
    }
    // Only a line with a scalar can take a comment, so a list's stands on its first line.
    let unwritten = RefCell::new(comments);
    let comment_on = |line: &FieldPath| {
        let mut unwritten = unwritten.borrow_mut();
        let own = unwritten.extract_if(.., |(path, _)| line.starts_with(path));
        let own: Vec<String> = own.map(|(_, comment)| comment).collect();
        (!own.is_empty()).then(|| own.join(", and "))
    };
    let heading = format!(
        "Keeps the edits to the release {}. Give this file after the release's other values.",
        report.name
    );
    let remarks = [sentence(&heading)]
        .into_iter()
        .chain(report.error.iter().map(|error| sentence(error)))
        .chain(left_out(report));
    let values = Trial::values(&Map::new().into(), &settings);
    remarks.map(|remark| format!("# {remark}\n")).collect::<String>()
        + &print::annotated(&values, &comment_on)
}

fn left_out(report: &Report) -> Vec<String> {
    let line = |(object, keep): (&ObjectReport, &Keep)| {
        let why = match keep.result {
            KeepResult::Values(_) => return None,
            KeepResult::Withheld => "its value is a secret; add --show-secrets to print it",
            KeepResult::Unreached => "no value was found that renders it and changes nothing else",
        };
        Some(sentence(&format!("Not kept: {}: {why}.", name(object, keep))))
    };
    edits(report).filter_map(line).collect()
}

fn name(object: &ObjectReport, keep: &Keep) -> String {
    if keep.field.is_root() {
        object.object.to_string()
    } else {
        format!("{} of {}", keep.field, object.object)
    }
}
