//! Work that begins while Helm renders, as it does not depend on the render.
//!
//! Each is a guess at what will be needed. A wrong guess costs some work, and changes no result.

use super::common::Upgrade;
use crate::io::helm::Rendering;
use crate::model::manifest::Manifest;
use crate::model::release::{History, Record};
use crate::pipeline::compute::compute;
use crate::pipeline::open_chart::OpenChart;
use crate::pipeline::renderer::Renderer;
use crate::pipeline::skipped_crds::Examinations;
use anyhow::Result;
use std::sync::Arc;

const MOST_EXPECTED_LOOKUPS: usize = 16;
/// How a certificate or a key begins in a Secret's data.
const ENCODED_PEM: &str = "LS0tLS1CRUdJTi";
const KEY_GENERATORS: [&str; 3] = ["genCA", "genSelfSignedCert", "genPrivateKey"];

#[derive(Default)]
pub struct HeadStarts {
    pub examinations: Examinations,
    /// That which tells generated values from changes.
    pub second_render: Option<Rendering>,
}

impl HeadStarts {
    /// Whatever fails here fails again later.
    pub async fn take(
        &mut self,
        upgrade: Upgrade<'_>,
        chart: &OpenChart,
        renderer: &Renderer,
        history: Option<&History>,
    ) -> Result<()> {
        // Helm is still writing the chart's dependencies.
        if chart.request.options.dependency_update {
            return Ok(());
        }
        let Some(history) = history else { return Ok(()) };
        let (deployed, usage) = (history.base(), chart.files.usage().await?);
        if usage.may_call("lookup") {
            expect_lookups(upgrade, renderer, deployed.clone()).await?;
        }
        if upgrade.how.against.evidence().is_none() {
            return Ok(());
        }
        let makes_keys = KEY_GENERATORS.iter().any(|function| usage.may_call(function));
        if makes_keys && deployed.manifest.contains(ENCODED_PEM) {
            self.second_render = renderer.begin(&chart.request, history);
        }
        self.examine_crds(upgrade, chart, deployed).await
    }

    async fn examine_crds(
        &mut self,
        upgrade: Upgrade<'_>,
        open: &OpenChart,
        deployed: &Record,
    ) -> Result<()> {
        let (job, chart) = (upgrade.job, open.files.chart().await?);
        let skips_them = upgrade.how.steering.is_none() || upgrade.how.flags.skip_crds;
        let label = format!("{}-{}", chart.name, chart.version);
        if skips_them && deployed.chart_label() != Some(label) {
            let likely =
                open.files.crds(job.shared.helm_version().await?, &deployed.config).await?;
            self.examinations.begin(&job.session.client, likely);
        }
        Ok(())
    }
}

/// Most charts that use `lookup` read their own Secrets, to keep a password.
async fn expect_lookups(
    upgrade: Upgrade<'_>,
    renderer: &Renderer,
    deployed: Arc<Record>,
) -> Result<()> {
    let namespace = deployed.objects_namespace(&upgrade.job.location.namespace).to_owned();
    let mut secrets = compute(move || Manifest::likely_secrets(&deployed)).await?;
    secrets.truncate(MOST_EXPECTED_LOOKUPS);
    for secret in secrets.iter_mut().filter(|secret| secret.namespace.is_empty()) {
        secret.namespace = namespace.clone();
    }
    renderer.expect_lookups(&secrets);
    Ok(())
}
