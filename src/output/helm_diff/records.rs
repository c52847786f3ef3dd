//! The formats `json` and `template`: one record for each changed object.

use super::{Entry, records};
use crate::output::{Error, Options};
use crate::report::plan::Plan;
use crate::wording::visible;
use crate::yaml::print::quoted;
use gotmpl::{Template, Value, tmap};

pub fn json(plan: &Plan, options: &Options) -> String {
    let record = |entry: &Entry| {
        let [api, kind, namespace, name, change] = fields(entry).map(quoted);
        format!(
            "{{\n  \"api\": {api},\n  \"kind\": {kind},\n  \"namespace\": {namespace},\n  \"name\": {name},\n  \"change\": {change}\n}}"
        )
    };
    format!("[{}]\n", records(plan, options).iter().map(record).collect::<Vec<_>>().join(","))
}

pub fn template(plan: &Plan, options: &Options) -> Result<String, Error> {
    let Some(source) = &options.template else { return Ok(json(plan, options)) };
    let record = |entry: &Entry| {
        let [api, kind, namespace, name, change] =
            fields(entry).map(|text| visible(text).into_owned());
        tmap! { "API" => api, "Kind" => kind, "Namespace" => namespace, "Name" => name, "Change" => change }
    };
    let list = Value::List(records(plan, options).iter().map(record).collect());
    Ok(parse(source)?.execute_to_string(&list).map_err(failure)? + "\n")
}

pub fn check_template(source: &str) -> Result<(), Error> {
    parse(source).map(drop)
}

fn fields<'a>(entry: &'a Entry) -> [&'a str; 5] {
    [entry.api(), &entry.object.object.kind, entry.namespace(), entry.name(), entry.change.name()]
}

fn parse(source: &str) -> Result<Template, Error> {
    let is_last = |arguments: &[Value]| match arguments {
        [Value::Int(index), Value::List(list)] => {
            Ok(Value::Bool(usize::try_from(*index).is_ok_and(|index| index + 1 == list.len())))
        }
        _ => Err(gotmpl::TemplateError::Exec("last takes an index and a list".to_owned())),
    };
    Template::new("HELM_DIFF_TPL").func("last", is_last).parse(source).map_err(failure)
}

fn failure(error: gotmpl::TemplateError) -> Error {
    Error::Template(error.to_string())
}
