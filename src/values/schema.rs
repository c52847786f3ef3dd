//! Checks values against the `values.schema.json` of a chart and of its enabled subcharts.
//!
//! Upstream: `ValidateAgainstSchema` in Helm 3.19.0 (`pkg/chartutil/jsonschema.go`).

use super::resolve::Resolution;
use crate::object::{FieldPath, PathStep, Value};
use boon::{Compiler, ErrorKind, InstanceToken, Schemas, SchemeUrlLoader, ValidationError};

const LOCATION: &str = "file:///values.schema.json";

#[derive(Debug, Default)]
pub struct SchemaCheck {
    /// Each names a value and its origin, and quotes none.
    pub violations: Vec<String>,
    /// The schemas that could not be used, such as one that refers to another file.
    pub unusable: Vec<String>,
}

impl Resolution<'_> {
    /// The chart must have been loaded with its templates.
    pub fn check_schemas(&self) -> SchemaCheck {
        let (values, mut check) = (self.values(), SchemaCheck::default());
        for (section, instance) in self.root.sections() {
            let Some(schema) = &instance.chart.schema else { continue };
            let Some(faults) = faults(schema, section.get(&values).unwrap_or(&Value::Null)) else {
                check.unusable.push(format!("{}values.schema.json", instance.chart.folder));
                continue;
            };
            for (path, problem) in faults {
                check.violations.push(self.violation(&path.under(&section), &problem));
            }
        }
        check.violations.sort();
        check.violations.dedup();
        check
    }

    fn violation(&self, path: &FieldPath, problem: &str) -> String {
        match self.values.at(&path.0) {
            Some(node) => format!("{path} ({}) {problem}", node.origin),
            None if path.is_root() => format!("the top level {problem}"),
            None => format!("{path} {problem}"),
        }
    }
}

fn faults(schema: &[u8], values: &Value) -> Option<Vec<(FieldPath, String)>> {
    let schema = serde_json::from_str(&encoding_rs::UTF_8.decode(schema).0).ok()?;
    let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
    // With no scheme registered, a chart cannot make us read a file.
    compiler.use_loader(Box::new(SchemeUrlLoader::new()));
    compiler.add_resource(LOCATION, schema).ok()?;
    let compiled = compiler.compile(LOCATION, &mut schemas).ok()?;
    let mut faults = Vec::new();
    let values = serde_json::Value::from(values);
    if let Err(error) = schemas.validate(&values, compiled) {
        collect(&error, &mut faults);
    }
    Some(faults)
}

fn collect(error: &ValidationError<'_, '_>, faults: &mut Vec<(FieldPath, String)>) {
    let step = |token: &InstanceToken<'_>| match token {
        InstanceToken::Prop(name) => PathStep::field(name),
        InstanceToken::Item(at) => PathStep::Index(*at),
    };
    let path = FieldPath(error.instance_location.tokens.iter().map(step).collect());
    let member =
        |name: &str, problem: &str| (path.child(PathStep::field(name)), problem.to_owned());
    match &error.kind {
        ErrorKind::Group
        | ErrorKind::Schema { .. }
        | ErrorKind::Reference { .. }
        | ErrorKind::AllOf => error.causes.iter().for_each(|cause| collect(cause, faults)),
        ErrorKind::AdditionalProperties { got } => {
            faults.extend(got.iter().map(|name| member(name, "is not allowed")))
        }
        ErrorKind::Required { want } => {
            faults.extend(want.iter().map(|name| member(name, "is required")))
        }
        kind => faults.push((path, problem(kind))),
    }
}

/// The library's own words would quote the value, which may be a secret.
fn problem(kind: &ErrorKind<'_, '_>) -> String {
    match kind {
        ErrorKind::Type { got, want } => {
            let wanted: Vec<String> = want.iter().map(|kind| kind.to_string()).collect();
            format!("must be {}, not {got}", wanted.join(" or "))
        }
        ErrorKind::Enum { want } => format!("must be one of {}", Value::from(want.to_vec())),
        ErrorKind::Const { want } => format!("must be {want}"),
        ErrorKind::Pattern { want, .. } => format!("must match {want}"),
        ErrorKind::Format { want, .. } => format!("must have the format {want}"),
        ErrorKind::Minimum { want, .. } => format!("must be at least {want}"),
        ErrorKind::Maximum { want, .. } => format!("must be at most {want}"),
        ErrorKind::MinLength { want, .. } => format!("must have at least {want} characters"),
        ErrorKind::MaxLength { want, .. } => format!("must have at most {want} characters"),
        ErrorKind::AnyOf | ErrorKind::OneOf(None) => "fits none of the allowed forms".to_owned(),
        ErrorKind::FalseSchema => "is not allowed".to_owned(),
        other => {
            let keyword = other.keyword_path().map(|keyword| keyword.to_string());
            format!("fails the schema's {}", keyword.as_deref().unwrap_or("rules"))
        }
    }
}
