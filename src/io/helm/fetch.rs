//! Has Helm fetch a URL, with its own settings and getter plugins.

use super::{Error, Helm};
use crate::io::folders;
use base64::{Engine, prelude::BASE64_STANDARD};
use std::fs;

const MARK: &str = "# fetched:";

impl Helm {
    /// Helm has no command for this, so it renders a chart that prints one `--set-file` value.
    pub async fn fetch(&self, url: &str) -> Result<Vec<u8>, Error> {
        let chart = folders::scratch()?;
        fs::create_dir(chart.path().join("templates"))?;
        fs::write(
            chart.path().join("Chart.yaml"),
            "apiVersion: v2\nname: fetch\nversion: 1.0.0\n",
        )?;
        fs::write(
            chart.path().join("templates/text.yaml"),
            format!("kind: Text\n{MARK}{{{{ b64enc .Values.text }}}}\n"),
        )?;
        let flag = format!("--set-file=text={}", url.replace('\\', r"\\").replace(',', r"\,"));
        let printed = self.run("template", &[chart.path().display().to_string(), flag]).await?;
        let encoded = printed
            .split(|byte| *byte == b'\n')
            .find_map(|line| line.strip_prefix(MARK.as_bytes()));
        encoded
            .and_then(|encoded| BASE64_STANDARD.decode(encoded).ok())
            .ok_or(Error::Unexpected("template"))
    }
}
