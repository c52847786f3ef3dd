//! Settles which release is being upgraded, and where.
//!
//! Nothing is guessed: a gate that looks at another release lets anything through.

use super::caller::{Caller, is_helm_command, is_typed_by_hand};
use crate::cli::{Environment, HelmCommandLine, PostRenderArgs};
use crate::io::cluster::Connection;
use crate::model::operation::ApplyFlags;
use anyhow::{Context, Result, bail, ensure};

/// The variables that say where a release is.
const LOCATION_VARIABLES: [&str; 9] = [
    "HELM_NAMESPACE",
    "HELM_KUBECONTEXT",
    "HELM_KUBEAPISERVER",
    "HELM_DRIVER",
    "KUBECONFIG",
    "HOME",
    "KUBERNETES_SERVICE_HOST",
    "KUBERNETES_SERVICE_PORT",
    "POD_NAMESPACE",
];
/// The flags that choose a cluster, each with the variable that it sets.
const CLUSTER_FLAGS: [(&str, &str); 3] = [
    ("--kube-apiserver", "HELM_KUBEAPISERVER"),
    ("--kube-context", "HELM_KUBECONTEXT"),
    ("--kubeconfig", "KUBECONFIG"),
];
const UNSEEN: &str = "Helm's command line cannot be seen";

pub struct Call {
    pub release: String,
    pub env: Environment,
    pub flags: ApplyFlags,
}

impl Call {
    pub fn settle(
        args: &PostRenderArgs,
        env: &Environment,
        caller: Option<&Caller>,
    ) -> Result<Self> {
        let mut env = env.clone();
        if let Some(program) = caller.and_then(Caller::program) {
            env = env.overridden(vec![("HELM_BIN", program)]);
        }
        if let Some(caller) = caller
            && let Some(line) = &caller.line
        {
            // Helm decides. Our own flags are only checked against it.
            return Ok(Self {
                env: at_helms_location(&env, helms_environment(&env, caller, line)?)?,
                release: release_name(args, line)?,
                flags: line.flags(),
            });
        }
        let Some(release) = args.release.clone() else {
            bail!("{UNSEEN}, so name the release with --release")
        };
        if caller.is_some() || !is_typed_by_hand(&env) {
            require_location_flags(&env)?;
        }
        Ok(Self { release, env, flags: args.apply.flags() })
    }
}

/// Our environment, with Helm's own variables and flags over it.
fn helms_environment(
    ours: &Environment,
    caller: &Caller,
    line: &HelmCommandLine,
) -> Result<Environment> {
    let started_with =
        caller.variables(&LOCATION_VARIABLES).context("Helm's environment cannot be seen")?;
    let helms = ours.clone().overridden(started_with).overridden(line.connection.variables());
    // A wrapper script may have left Helm's folder.
    let mut kubeconfigs = helms.cluster_settings().kubeconfigs;
    for file in &mut kubeconfigs {
        *file = caller.folder().join(&file);
    }
    // In a pod there may be none. An empty variable would stand for the default file.
    kubeconfigs.retain(|file| file.exists());
    if kubeconfigs.is_empty() {
        kubeconfigs.push("/dev/null".into());
    }
    let list = std::env::join_paths(&kubeconfigs)?.to_string_lossy().into_owned();
    Ok(helms.overridden(vec![("KUBECONFIG", list)]))
}

/// Lays our flags over Helm's. They may give other credentials, but no other place.
fn at_helms_location(ours: &Environment, helms: Environment) -> Result<Environment> {
    let helms_connection = Connection::resolve(&helms.cluster_settings())?;
    let namespace = helms_connection.namespace().to_owned();
    if let Some(own) = flag_for(ours, "HELM_NAMESPACE") {
        ensure!(
            own == namespace,
            "the post-renderer was given --namespace {own}, but Helm uses {namespace}"
        );
    }
    let env =
        helms.overridden(ours.overrides().to_vec()).overridden(vec![("HELM_NAMESPACE", namespace)]);
    if !Connection::resolve(&env.cluster_settings())?.has_server_of(&helms_connection) {
        for (flag, variable) in CLUSTER_FLAGS {
            if let Some(own) = flag_for(ours, variable) {
                bail!("the post-renderer was given {flag} {own}, but Helm uses another cluster");
            }
        }
    }
    Ok(env)
}

fn release_name(args: &PostRenderArgs, line: &HelmCommandLine) -> Result<String> {
    let helms = match line.words.as_slice() {
        [_verb, name, _chart] if !line.generate_name => Some(name),
        _ => None,
    };
    match (&args.release, helms) {
        (Some(own), Some(helms)) if own != helms => {
            bail!("the post-renderer was given --release {own}, but Helm is upgrading {helms}")
        }
        (Some(name), _) | (_, Some(name)) => Ok(name.clone()),
        (None, None) => bail!("Helm's command line names no release, so name it with --release"),
    }
}

/// A variable is no proof of where Helm works, as a flag that we cannot see overrules it.
fn require_location_flags(env: &Environment) -> Result<()> {
    if flag_for(env, "HELM_NAMESPACE").is_none() {
        let advice =
            if is_helm_command(env) { ", and run the binary itself, not `helm rdiff`" } else { "" };
        bail!("{UNSEEN}, so name the namespace with --namespace{advice}");
    }
    let names_cluster = flag_for(env, "HELM_KUBECONTEXT").is_some()
        || flag_for(env, "HELM_KUBEAPISERVER").is_some();
    if !names_cluster && Connection::resolve(&env.cluster_settings())?.contexts > 1 {
        bail!("{UNSEEN}, and the kubeconfig has several contexts; name one with --kube-context");
    }
    Ok(())
}

/// The value of the flag of ours that stands for this variable.
fn flag_for<'a>(env: &'a Environment, variable: &str) -> Option<&'a str> {
    env.overrides().iter().find(|(name, _)| *name == variable).map(|(_, value)| value.as_str())
}
