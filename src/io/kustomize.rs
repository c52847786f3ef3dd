//! Runs the user's kustomize, or the one inside kubectl.

use super::folders;
use super::process::{DEFAULT_TIMEOUT, Process, spare_collections};
use crate::object::{Value, json};
use std::path::Path;
use std::process::Stdio;
use tokio::process::Command;
use tokio::sync::OnceCell;

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("Flux's work needs kustomize or kubectl, and neither is on PATH")]
    Missing,
    /// kustomize's own words, which may quote secrets.
    #[error("kustomize failed: {0}")]
    Failed(String),
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

pub struct Kustomize {
    /// The program, and its subcommand for a build.
    words: [&'static str; 2],
    /// As the program prints it.
    pub version: String,
}

async fn run(
    program: &str,
    arguments: &[&str],
    folder: &Path,
    input: &[u8],
) -> Result<String, Error> {
    let mut command = Command::new(program);
    spare_collections(command.args(arguments).current_dir(folder));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // A build may clone a remote base.
    let output =
        tokio::time::timeout(DEFAULT_TIMEOUT * 10, Process::start(&mut command)?.output(input));
    let output = output.await.map_err(|_| Error::Failed("it did not finish".to_owned()))??;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let lines: Vec<&str> = said.lines().filter(|line| !line.starts_with("# Warning")).collect();
    Err(Error::Failed(lines.join("\n").trim_start_matches("Error: ").trim().to_owned()))
}

impl Kustomize {
    pub async fn find() -> Result<&'static Self, Error> {
        static FOUND: OnceCell<Kustomize> = OnceCell::const_new();
        let search = async || {
            let candidates = [
                (["kustomize", "build"], &["version"][..]),
                (["kubectl", "kustomize"], &["version", "--client"]),
            ];
            for (words, asking) in candidates {
                if let Ok(version) = run(words[0], asking, Path::new("."), &[]).await {
                    return Ok(Self { words, version });
                }
            }
            Err(Error::Missing)
        };
        FOUND.get_or_try_init(search).await
    }

    /// Writes `file` into `folder` as its kustomization, and builds that.
    pub async fn build(&self, folder: &Path, file: &Value, input: &[u8]) -> Result<String, Error> {
        let path = folder.join(FILE_NAMES[0]);
        let mut writer = std::fs::File::create_new(path)?;
        std::io::Write::write_all(&mut writer, file.to_string().as_bytes())?;
        let [program, subcommand] = self.words;
        run(program, &[subcommand, "--load-restrictor=LoadRestrictionsNone", "."], folder, input)
            .await
    }

    /// Applies a kustomization to manifests, which stay off the disk and in their order.
    pub async fn transform(&self, mut file: Value, manifests: &str) -> Result<String, Error> {
        (file["resources"], file["sortOptions"]) =
            (json!(["/dev/stdin"]), json!({"order": "fifo"}));
        self.build(folders::scratch()?.path(), &file, manifests.as_bytes()).await
    }
}
