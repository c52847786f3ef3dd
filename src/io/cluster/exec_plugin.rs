//! Runs a credential plugin, as `refreshCredsLocked` does in client-go v0.34 (`auth/exec`).

use super::error::Error;
use super::kubeconfig;
use super::kubeconfig_types::{Cluster, ExecConfig, find};
use crate::io::process::{Process, TIMEOUT_VARIABLE};
use crate::object::{Value, json};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use std::io::IsTerminal;
use std::process::Stdio;
use std::time::Duration;
use tokio::process::Command;

const CLUSTER_EXTENSION: &str = "client.authentication.k8s.io/exec";

pub struct ExecPlugin {
    pub config: ExecConfig,
    pub cluster: Cluster,
    pub timeout: Duration,
}

#[derive(Deserialize)]
struct ExecCredential {
    status: ExecCredentialStatus,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ExecCredentialStatus {
    pub token: Option<String>,
    pub client_certificate_data: Option<String>,
    pub client_key_data: Option<String>,
    pub expiration_timestamp: Option<String>,
}

impl ExecPlugin {
    /// The answer has a token or a key, and no empty member.
    pub async fn run(&self) -> Result<ExecCredentialStatus, Error> {
        let child = Process::start(&mut self.command()?).map_err(|error| {
            let hint = self.config.install_hint.as_deref().unwrap_or("Is it installed?");
            self.failure(format!("{error}. {hint}"))
        })?;
        // At a terminal, someone may be logging in.
        let limit = if std::io::stderr().is_terminal() { Duration::MAX } else { self.timeout };
        let Ok(output) = tokio::time::timeout(limit, child.output(&[])).await else {
            let seconds = limit.as_secs();
            return Err(self
                .failure(format!("no answer in {seconds} s; {TIMEOUT_VARIABLE} sets that limit")));
        };
        let output = output.map_err(|error| self.failure(error.to_string()))?;
        if !output.status.success() {
            return Err(self.failure(output.status.to_string()));
        }
        status_in(&output.stdout).ok_or_else(|| {
            self.failure("it printed no ExecCredential with a token or a key".into())
        })
    }

    fn command(&self) -> Result<Command, Error> {
        let is_interactive =
            std::io::stdin().is_terminal() && self.config.interactive_mode != "Never";
        let mut request = json!({
            "apiVersion": self.config.api_version,
            "kind": "ExecCredential",
            "spec": {"interactive": is_interactive},
        });
        if self.config.provide_cluster_info {
            request["spec"]["cluster"] = self.cluster_info()?;
        }
        let mut command = Command::new(&self.config.command);
        command.args(&self.config.args);
        command.envs(self.config.env.iter().map(|variable| (&variable.name, &variable.value)));
        command.env("KUBERNETES_EXEC_INFO", request.to_string());
        command.stdin(if is_interactive { Stdio::inherit() } else { Stdio::null() });
        command.stdout(Stdio::piped());
        Ok(command)
    }

    fn cluster_info(&self) -> Result<Value, Error> {
        let cluster = &self.cluster;
        let authority = kubeconfig::certificate_authority(cluster)?;
        Ok(json!({
            "server": cluster.server,
            "tls-server-name": cluster.tls_server_name,
            "insecure-skip-tls-verify": cluster.insecure_skip_tls_verify,
            "certificate-authority-data": authority.map(|pem| BASE64_STANDARD.encode(pem)),
            "proxy-url": cluster.proxy_url,
            "config": find(&cluster.extensions, CLUSTER_EXTENSION),
        }))
    }

    fn failure(&self, problem: String) -> Error {
        Error::CredentialPlugin { command: self.config.command.clone(), problem }
    }
}

fn status_in(printed: &[u8]) -> Option<ExecCredentialStatus> {
    let mut status = serde_json::from_slice::<ExecCredential>(printed).ok()?.status;
    for member in
        [&mut status.token, &mut status.client_certificate_data, &mut status.client_key_data]
    {
        member.take_if(|text| text.is_empty());
    }
    if status.token.is_none() && status.client_key_data.is_none() {
        return None;
    }
    Some(status)
}
