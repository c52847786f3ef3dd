//! Runs a kubeconfig's credential plugin, once.

use super::kubeconfig::certificate_authority;
use super::{Connection, Error};
use crate::io::process::{PATIENCE_VARIABLE, Process};
use base64::{Engine, prelude::BASE64_STANDARD};
use kube::config::{ExecConfig, ExecInteractiveMode};
use serde_json::{Value, json};
use std::io::IsTerminal;
use std::process::Stdio;
use std::time::Duration;

impl Connection {
    /// Replaces the plugin by what it returns, and gives its token so that Helm need not run it again.
    pub async fn run_credential_plugin(&mut self, patience: Duration) -> Result<Option<String>, Error> {
        let user = &mut self.config.auth_info;
        let has_credentials = user.token.is_some()
            || user.username.is_some()
            || user.client_key.is_some()
            || user.client_key_data.is_some();
        let Some(plugin) = user.exec.take().filter(|_| !has_credentials) else { return Ok(None) };
        let status = self.ask(&plugin, patience).await?;
        let member = |name: &str| status[name].as_str().filter(|text| !text.is_empty());
        let user = &mut self.config.auth_info;
        user.token = member("token").map(Into::into);
        user.client_certificate_data = member("clientCertificateData").map(|pem| BASE64_STANDARD.encode(pem));
        user.client_key_data = member("clientKeyData").map(|pem| BASE64_STANDARD.encode(pem).into());
        Ok(member("token").filter(|_| user.client_key_data.is_none()).map(str::to_owned))
    }

    async fn ask(&self, plugin: &ExecConfig, patience: Duration) -> Result<Value, Error> {
        let program = plugin.command.clone().unwrap_or_default();
        let fault = |problem: String| Error::CredentialPlugin { command: program.clone(), problem };
        let interactive = std::io::stdin().is_terminal() && plugin.interactive_mode != Some(ExecInteractiveMode::Never);
        let mut request =
            json!({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": {"interactive": interactive}});
        if plugin.provide_cluster_info {
            let extension = self
                .cluster
                .extensions
                .iter()
                .flatten()
                .find(|entry| entry.name == "client.authentication.k8s.io/exec");
            request["spec"]["cluster"] = json!({
                "server": self.cluster.server,
                "tls-server-name": self.config.tls_server_name,
                "insecure-skip-tls-verify": self.config.accept_invalid_certs,
                "certificate-authority-data": certificate_authority(&self.cluster)?.map(|pem| BASE64_STANDARD.encode(pem)),
                "proxy-url": self.cluster.proxy_url,
                "config": extension.map(|entry| &entry.extension),
            });
        }
        let mut command = tokio::process::Command::new(&program);
        command
            .args(plugin.args.iter().flatten())
            .envs(plugin.env.iter().flatten().filter_map(|entry| Some((entry.get("name")?, entry.get("value")?))))
            .env("KUBERNETES_EXEC_INFO", request.to_string())
            .stdin(if interactive { Stdio::inherit() } else { Stdio::null() })
            .stdout(Stdio::piped());
        let child = Process::start(&mut command).map_err(|error| {
            fault(format!("{error}. {}", plugin.install_hint.as_deref().unwrap_or("Is it installed?")))
        })?;
        // At a terminal, someone may be logging in.
        let limit = if std::io::stderr().is_terminal() { Duration::MAX } else { patience };
        let output = tokio::time::timeout(limit, child.output(&[]))
            .await
            .map_err(|_| fault(format!("no answer in {} s; {PATIENCE_VARIABLE} sets that limit", limit.as_secs())))?;
        let output = output.map_err(|error| fault(error.to_string()))?;
        if !output.status.success() {
            return Err(fault(output.status.to_string()));
        }
        let status =
            serde_json::from_slice::<Value>(&output.stdout).ok().and_then(|answer| answer.get("status").cloned());
        let has = |status: &Value, name: &str| status[name].as_str().is_some_and(|text| !text.is_empty());
        status
            .filter(|status| has(status, "token") || has(status, "clientKeyData"))
            .ok_or_else(|| fault("it printed no ExecCredential with a token or a key".into()))
    }
}
