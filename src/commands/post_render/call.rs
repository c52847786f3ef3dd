//! Settles which release is being upgraded, and where. Nothing is guessed: a diff of another cluster is a wrong result.

use super::caller::{Caller, is_helm_command, is_typed_by_hand};
use crate::cli::{ApplyArgs, Environment, HelmCommandLine, PostRenderArgs};
use crate::io::cluster::Connection;
use anyhow::{Context, Result, ensure};

/// The variables that say where a release is.
const WHEREABOUTS: [&str; 6] =
    ["HELM_NAMESPACE", "HELM_KUBECONTEXT", "HELM_KUBEAPISERVER", "KUBECONFIG", "HOME", "HELM_DRIVER"];
const UNSEEN: &str = "Helm's command line cannot be seen";

pub struct Call {
    pub release: String,
    pub env: Environment,
    pub apply: ApplyArgs,
    pub no_hooks: bool,
}

impl Call {
    pub fn settle(args: &PostRenderArgs, env: &Environment, caller: Option<&Caller>) -> Result<Self> {
        let program = caller.and_then(Caller::program).map(|path| ("HELM_BIN", path));
        let env = env.clone().overridden(program.into_iter().collect());
        match caller.and_then(|caller| caller.line.as_ref().map(|line| (caller, line))) {
            Some((caller, line)) => Self::of_helm(args, &env, caller, line),
            None => Self::of_own_flags(args, env, caller.is_some()),
        }
    }

    /// Helm decides. Our own flags are only checked against it.
    fn of_helm(args: &PostRenderArgs, ours: &Environment, caller: &Caller, line: &HelmCommandLine) -> Result<Self> {
        let started_with = caller.variables(&WHEREABOUTS).context("Helm's environment cannot be seen")?;
        let helms = ours.clone().overridden(started_with).overridden(line.connection.variables());
        let kubeconfigs: Vec<_> =
            helms.cluster_settings().kubeconfigs.iter().map(|file| caller.folder().join(file)).collect();
        let list = std::env::join_paths(&kubeconfigs)?.to_string_lossy().into_owned();
        let helms = helms.overridden(vec![("KUBECONFIG", list)]);

        let theirs = Connection::resolve(&helms.cluster_settings())?;
        let namespace = theirs.namespace().to_owned();
        if let Some(own) = given(ours, "HELM_NAMESPACE") {
            ensure!(own == namespace, "the post-renderer was given --namespace {own}, but Helm uses {namespace}");
        }
        // Other credentials, or another name for the same cluster, are fine.
        let env = helms.overridden(ours.overrides().to_vec()).overridden(vec![("HELM_NAMESPACE", namespace)]);
        let is_same_cluster = Connection::resolve(&env.cluster_settings())?.has_server_of(&theirs);
        let flags = [
            ("HELM_KUBEAPISERVER", "--kube-apiserver"),
            ("HELM_KUBECONTEXT", "--kube-context"),
            ("KUBECONFIG", "--kubeconfig"),
        ];
        if let Some((flag, own)) = flags.iter().find_map(|(variable, flag)| Some((flag, given(ours, variable)?))) {
            ensure!(is_same_cluster, "the post-renderer was given {flag} {own}, but Helm uses another cluster");
        }

        let named = match line.words.as_slice() {
            [_, name, _] if !line.generate_name => Some(name),
            _ => None,
        };
        if let Some((own, theirs)) = args.release.as_ref().zip(named) {
            ensure!(own == theirs, "the post-renderer was given --release {own}, but Helm is upgrading {theirs}");
        }
        let release = named.or(args.release.as_ref());
        let release = release.context("Helm's command line names no release, so name it with --release")?.clone();
        Ok(Self { release, env, apply: line.apply.clone(), no_hooks: line.no_hooks })
    }

    fn of_own_flags(args: &PostRenderArgs, env: Environment, is_under_helm: bool) -> Result<Self> {
        let release = args.release.clone().with_context(|| format!("{UNSEEN}, so name the release with --release"))?;
        if is_under_helm || !is_typed_by_hand(&env) {
            // A variable is no proof, as a flag that we cannot see overrules it.
            let advice = if is_helm_command(&env) { ", and run the binary itself, not `helm rdiff`" } else { "" };
            ensure!(
                given(&env, "HELM_NAMESPACE").is_some(),
                "{UNSEEN}, so name the namespace with --namespace{advice}"
            );
            let names_cluster = given(&env, "HELM_KUBECONTEXT").or(given(&env, "HELM_KUBEAPISERVER")).is_some();
            ensure!(
                names_cluster || Connection::resolve(&env.cluster_settings())?.contexts < 2,
                "{UNSEEN}, and the kubeconfig has several contexts; name one with --kube-context"
            );
        }
        Ok(Self { release, env, apply: args.apply.clone(), no_hooks: false })
    }
}

/// The value of the flag of ours that stands for this variable.
fn given<'a>(env: &'a Environment, variable: &str) -> Option<&'a str> {
    env.overrides().iter().find(|(name, _)| *name == variable).map(|(_, value)| value.as_str())
}
