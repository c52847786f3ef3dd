//! The Helm that runs us as its post-renderer. It passes nothing on, but Linux shows its command line.

use crate::cli::{self, ApplyArgs, Environment, HelmCommandLine, PostRenderArgs};
use crate::cluster::Target;
use anyhow::{Context, Result, bail, ensure};
use std::fs;

/// Room for a wrapper script or two between Helm and us.
const GENERATIONS: usize = 5;

pub struct Caller {
    pub pid: u32,
    pub is_parent: bool,
    /// `None` if it has a flag that we do not know, which leaves every other word in doubt.
    line: Option<HelmCommandLine>,
}

impl Caller {
    pub fn find() -> Option<Self> {
        let parent_of = |pid: &u32| {
            let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
            status.lines().find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok())
        };
        let mut ancestors =
            std::iter::successors(Some(std::os::unix::process::parent_id()), parent_of).take(GENERATIONS).enumerate();
        ancestors.find_map(|(generation, pid)| {
            let line = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
            let words: Vec<_> = String::from_utf8_lossy(&line).split_terminator('\0').map(str::to_owned).collect();
            let has = |wanted: &[&str]| {
                words.iter().position(|word| wanted.contains(&word.split('=').next().unwrap_or_default()))
            };
            let verb = has(&["upgrade", "install", "template"]).filter(|_| has(&["--post-renderer"]).is_some())?;
            // `helm rdiff upgrade --post-renderer` only hands the flag on.
            let is_plugin_call = has(&["rdiff", "diff"]).is_some_and(|at| at < verb && !words[at - 1].starts_with('-'));
            (!is_plugin_call).then(|| Self { pid, is_parent: generation == 0, line: cli::parse(&words).ok() })
        })
    }

    pub fn only_renders(&self) -> bool {
        self.line.as_ref().is_some_and(|line| line.words.first().is_some_and(|verb| verb == "template"))
    }
}

/// Which release is being upgraded, where, and how.
pub struct Call {
    pub release: String,
    pub env: Environment,
    pub apply: ApplyArgs,
    pub no_hooks: bool,
}

impl Call {
    /// Our own flags and Helm's must agree, and nothing is guessed: a diff against the wrong cluster is a wrong result.
    pub fn settle(args: &PostRenderArgs, env: &Environment, caller: Option<&Caller>) -> Result<Self> {
        let own = env.overrides().to_vec();
        let given = |name: &str| own.iter().find(|(variable, _)| *variable == name).map(|(_, value)| value.as_str());
        let mut env = env.clone();
        if let Some(caller) = caller.filter(|caller| fs::metadata(format!("/proc/{}/exe", caller.pid)).is_ok()) {
            env = env.overridden(vec![("HELM_BIN", format!("/proc/{}/exe", caller.pid))]);
        }
        let Some(line) = caller.and_then(|caller| caller.line.as_ref()) else {
            let release = args
                .release
                .clone()
                .context("Helm's command line is not to be had, so name the release with --release")?;
            let is_typed_by_hand = caller.is_none() && matches!(env.get("HELM_PLUGIN_NAME"), Some("rdiff" | "diff"));
            ensure!(
                env.get("HELM_NAMESPACE").is_some(),
                "Helm's command line is not to be had, so name the namespace with --namespace"
            );
            if !is_typed_by_hand && env.get("HELM_KUBECONTEXT").is_none() && env.get("HELM_KUBEAPISERVER").is_none() {
                ensure!(
                    Target::resolve(&env.cluster_settings())?.contexts < 2,
                    "Helm's command line is not to be had, and the kubeconfig has several contexts; name one with --kube-context"
                );
            }
            return Ok(Self { release, env, apply: args.apply.clone(), no_hooks: false });
        };

        let helms = line.connection.variables();
        for (variable, flag) in [("HELM_NAMESPACE", "--namespace"), ("HELM_KUBECONTEXT", "--kube-context")] {
            if let Some((ours, (_, theirs))) = given(variable).zip(helms.iter().find(|(name, _)| *name == variable)) {
                ensure!(ours == theirs, "the post-renderer was given {flag} {ours}, but Helm was given {theirs}");
            }
        }
        let named =
            if let [_, name, _] = line.words.as_slice() { Some(name).filter(|_| !line.generate_name) } else { None };
        let release = match (&args.release, named) {
            (Some(ours), Some(theirs)) if ours != theirs => {
                bail!("the post-renderer was given --release {ours}, but Helm is upgrading {theirs}")
            }
            (ours, theirs) => ours
                .as_ref()
                .or(theirs)
                .context("Helm's command line names no release, so name it with --release")?
                .clone(),
        };
        Ok(Self {
            release,
            env: env.overridden(helms).overridden(own),
            apply: line.apply.clone(),
            no_hooks: line.no_hooks,
        })
    }
}
