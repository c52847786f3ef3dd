//! Writes a release's history for Helm's memory driver, which reads it with a YAML parser.

use crate::model::release::{History, Record, Status};
use crate::object::{Value, json};
use crate::values::Reuse;
use crate::yaml::print::quoted;

/// The records that make Helm render as it would for the real upgrade; none for a first install.
pub fn history_text(history: Option<&History>, reuse: Reuse) -> String {
    let mut records = Vec::new();
    if let Some(history) = history {
        let base = history.base();
        records.push(record(base, Status::Deployed, reuse));
        // Helm would refuse a pending release outright. As a failed one, it still gets its diff.
        if history.newest.revision != base.revision {
            records.push(record(&history.newest, Status::Failed, reuse));
        }
    }
    let mut text = String::new();
    write(&mut text, &Value::Array(records));
    text
}

fn record(record: &Record, status: Status, reuse: Reuse) -> Value {
    // They can be large, and Helm reads them for nothing else.
    let defaults = (reuse == Reuse::ValuesAndDefaults).then_some(&record.chart.values);
    json!({
        "name": record.name,
        "namespace": record.namespace,
        "version": record.revision,
        "info": {"status": status},
        "config": record.config,
        "chart": {"metadata": record.chart.metadata, "values": defaults},
    })
}

/// JSON, but with YAML's escapes, and explicit keys since an implicit one may be at most 1,024
/// characters long.
fn write(out: &mut String, value: &Value) {
    match value {
        Value::String(text) => out.push_str(&quoted(text)),
        Value::Array(list) => {
            out.push('[');
            for item in list {
                write(out, item);
                out.push_str(",\n");
            }
            out.push(']');
        }
        Value::Object(map) => {
            out.push('{');
            for (key, member) in map {
                out.extend(["? ", &quoted(key), " : "]);
                write(out, member);
                out.push_str(",\n");
            }
            out.push('}');
        }
        scalar => out.push_str(&scalar.to_string()),
    }
}
