//! A release that Helm is about to write in another way than last time.

use super::changes::Changes;
use crate::model::operation::{Method, Operation};
use crate::report::plan::{Finding, FindingKind};

pub fn find(changes: &Changes<'_>) -> Vec<Finding> {
    let (Some(live), Some(forecast)) = (changes.preview.live(), changes.preview.forecast()) else {
        return Vec::new();
    };
    let message = match (live.deployed_by, forecast.intent.method()) {
        _ if forecast.intent.operation == Operation::Install => return Vec::new(),
        (Some(Method::ClientSide), Some(Method::ServerSide))
            if forecast.intent.flags.force_conflicts =>
        {
            "The release moves to server-side apply, which takes over the fields that someone else has set"
        }
        (Some(Method::ClientSide), Some(Method::ServerSide)) => {
            "The release moves to server-side apply, under which a field that someone else has set blocks an upgrade"
        }
        (Some(Method::ServerSide), Some(Method::ClientSide)) => {
            "The release moves from server-side to client-side apply, which does not look at live custom resources"
        }
        (_, Some(Method::Replace)) => {
            "Objects are replaced and not patched, which drops what controllers and people have added to them"
        }
        _ => return Vec::new(),
    };
    vec![Finding::of_release(FindingKind::ApplyMethod, message.to_owned())]
}
