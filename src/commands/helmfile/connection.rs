//! Which of Helm's connection flags helmfile is to get.
//!
//! Helm takes `--namespace` and `--kube-context` off a plugin's command line, and sets their
//! variables whether or not they were typed. To helmfile, those flags overrule every release.

use crate::cli::{Environment, HelmfileArgs};
use crate::io::cluster;
use crate::pipeline::ReleaseName;
use crate::sources::helmfile::Key;

pub struct Connection {
    pub env: Environment,
    pub flags: Vec<String>,
}

impl Connection {
    pub fn of(args: &HelmfileArgs, env: &Environment) -> Self {
        let helms_words = helms_words(env);
        let typed = |variable: &str, names: &[&str]| {
            let is_ours = env.overrides().iter().any(|(name, _)| *name == variable);
            let is_helms =
                helms_words.iter().any(|word| names.iter().any(|name| word.starts_with(name)));
            env.get(variable).filter(|_| is_ours || is_helms)
        };
        let namespace = typed("HELM_NAMESPACE", &["-n", "--namespace"])
            .map(|name| format!("--namespace={name}"));
        let context = typed("HELM_KUBECONTEXT", &["--kube-context"])
            .map(|name| format!("--kube-context={name}"));

        let mut overrides: Vec<_> =
            args.own.helm_binary.iter().map(|helm| ("HELM_BIN", helm.clone())).collect();
        // A release that names no namespace goes to that of its own context, not of the current
        // one.
        let settings = cluster::Settings { namespace: None, ..env.cluster_settings() };
        if cluster::Connection::resolve(&settings)
            .is_ok_and(|own| env.get("HELM_NAMESPACE") == Some(own.namespace()))
        {
            overrides.push(("HELM_NAMESPACE", String::new()));
        }
        Self {
            env: env.clone().overridden(overrides),
            flags: namespace.into_iter().chain(context).collect(),
        }
    }

    pub fn release(&self, key: &Key) -> ReleaseName {
        let default = self.env.release(&key.name);
        let own = Some(key.namespace.clone()).filter(|namespace| !namespace.is_empty());
        ReleaseName { namespace: own.or(default.namespace), ..default }
    }
}

/// The command line of the Helm that runs us as its plugin, where the system shows it.
fn helms_words(env: &Environment) -> Vec<String> {
    let file = format!("/proc/{}/cmdline", std::os::unix::process::parent_id());
    let line = env.get("HELM_PLUGIN_NAME").and_then(|_| std::fs::read_to_string(file).ok());
    line.unwrap_or_default().split('\0').map(str::to_owned).collect()
}
