//! Where the preview of a chart is not what the user's flags, or the real run, would suggest.

use crate::io::cluster::Client;
use crate::model::manifest::Manifest;
use crate::model::operation::{Action, Operation};
use crate::object::ObjectRef;
use crate::pipeline::spec::ChartSpec;
use crate::report::Notice;
use crate::report::preview::Basis;
use anyhow::Result;

/// When connected, the cluster decides what templates see, as it does for the real upgrade.
pub async fn overruled_flags(spec: &ChartSpec, client: &Client) -> Result<Vec<Notice>> {
    let mut notices = Vec::new();
    if let Some(given) = &spec.render.kube_version
        && let Some(actual_minor) = client.minor_version().await?
    {
        let minor =
            given.split('.').nth(1).and_then(|minor| minor.trim_end_matches('+').parse().ok());
        if minor != Some(actual_minor) {
            notices.push(Notice::KubeVersionOverruled { given: given.clone(), actual_minor });
        }
    }
    for given in &spec.render.api_versions {
        let with_kind =
            given.rsplit_once('/').filter(|(_, kind)| kind.starts_with(char::is_uppercase));
        let (api_version, kind) = with_kind.unwrap_or((given, ""));
        if !client.serves(api_version, kind).await? {
            notices.push(Notice::ApiVersionOverruled(given.clone()));
        }
    }
    Ok(notices)
}

/// Where the preview had to do without something that the real run will have.
pub fn caveats(basis: &Basis, new: &Manifest) -> Vec<Notice> {
    let mut notices = Vec::new();
    let Basis::Live(live) = basis else { return notices };
    let Some(forecast) = &live.forecast else { return notices };
    if forecast.intent.flags.expects_kinds {
        let unserved =
            new.resources.iter().filter(|resource| live.cluster.kind(&resource.object).is_none());
        notices.extend(unserved.map(|resource| Notice::KindExpected(resource.object.clone())));
    }
    let is_in_templates =
        |object: &ObjectRef| new.resources.iter().any(|resource| resource.object == *object);
    let mut created =
        forecast.verdict.outcomes.iter().filter(|outcome| outcome.action() == Action::Create);
    if forecast.intent.operation == Operation::Install
        && created.any(|outcome| outcome.object.is_crd() && !is_in_templates(&outcome.object))
    {
        notices.push(Notice::RenderedBeforeDefinitions);
    }
    notices
}
