//! Reads a command line by the habits of Go's flags, which Helm's users and wrappers rely on.

use super::{Cli, Environment, UpgradeArgs};
use clap::builder::BoolishValueParser;
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, Command, CommandFactory, Parser};

/// A switch may be `--flag=false`, a value may start with a dash, and the last of a repeated flag
/// counts.
fn as_in_go(command: Command) -> Command {
    let loosen = |arg: Arg| match arg.get_action() {
        ArgAction::SetTrue => {
            let switch =
                arg.action(ArgAction::Set).value_parser(BoolishValueParser::new()).required(false);
            switch
                .num_args(0..=1)
                .require_equals(true)
                .default_value("false")
                .default_missing_value("true")
        }
        ArgAction::Set | ArgAction::Append
            if !arg.is_positional() && arg.get_num_args().is_none() =>
        {
            arg.allow_hyphen_values(true)
        }
        _ => arg,
    };
    command.args_override_self(true).mut_args(loosen).mut_subcommands(as_in_go)
}

/// The flags that a command accepts, as it shares them with others, but has no use for.
fn is_unused(command: &str, arg: &Arg) -> bool {
    let flag = arg.get_long().unwrap_or_default();
    let is_for_connecting = arg.is_global_set();
    match command {
        "completion" | "setup" | "version" => is_for_connecting,
        // The commands that a report prints name the context.
        "report" => is_for_connecting && flag != "kube-context",
        "local" if is_for_connecting => !matches!(flag, "namespace" | "debug"),
        "local" => matches!(flag, "reset-values" | "reuse-values" | "reset-then-reuse-values"),
        "drift" => matches!(
            flag,
            "no-hooks"
                | "include-tests"
                | "normalize-manifests"
                | "find-renames"
                | "detailed-exitcode"
        ),
        "manifest" => flag == "normalize-manifests",
        "rollback" => matches!(flag, "take-ownership" | "create-namespace"),
        "uninstall" => matches!(flag, "normalize-manifests" | "find-renames"),
        _ => false,
    }
}

fn parse<T: Parser>(words: &[String]) -> Result<T, clap::Error> {
    match as_in_go(T::command()).try_get_matches_from(words) {
        Ok(matches) => T::from_arg_matches(&matches),
        // The help of the plain definition shows switches as switches.
        Err(error) if error.kind() == ErrorKind::DisplayHelp => Err(Cli::for_help()
            .try_get_matches_from(words)
            .err()
            .filter(|plain| plain.kind() == error.kind())
            .unwrap_or(error)),
        Err(error) => Err(error),
    }
}

/// Passes over unknown flags. As in Go, the next word goes too if it could be the flag's value.
pub(super) fn parse_known<T: Parser>(mut words: Vec<String>) -> Result<T, clap::Error> {
    loop {
        let error = match parse(&words) {
            Err(error) if error.kind() == ErrorKind::UnknownArgument => error,
            parsed => return parsed,
        };
        let flag = error
            .get(ContextKind::InvalidArg)
            .map(ToString::to_string)
            .filter(|flag| flag.starts_with('-'));
        let Some(at) = words.iter().position(|word| word.split('=').next() == flag.as_deref())
        else {
            return Err(error);
        };
        let has_value = !words[at].contains('=')
            && words.get(at + 1).is_some_and(|next| !next.starts_with('-'));
        words.drain(at..=at + usize::from(has_value));
    }
}

impl UpgradeArgs {
    /// From what helmfile gives `helm diff`. A newer helmfile may pass flags that we do not know.
    pub fn of_helmfile(words: Vec<String>) -> anyhow::Result<Self> {
        match parse_known::<Cli>([vec![String::new()], words].concat()).map(|cli| cli.command) {
            Ok(super::Command::Upgrade(args)) => Ok(*args),
            // The message would quote the flag's value, which may be a secret.
            Err(error) => {
                anyhow::bail!("cannot read the flags that helmfile gives Helm: {}", error.kind())
            }
            Ok(_) => anyhow::bail!("helmfile asks for something else than an upgrade"),
        }
    }
}

impl Cli {
    /// The definition that help and completion show, in which each command has only its own flags.
    pub fn for_help() -> Command {
        let mut root = Self::command();
        // Only this hands the global flags down to the commands.
        root.build();
        root.mut_subcommands(|command| {
            let name = command.get_name().to_owned();
            command.mut_args(|arg| if is_unused(&name, &arg) { arg.hide(true) } else { arg })
        })
    }

    /// `implied` is the command to take if the words name none.
    pub fn from_words(
        mut words: Vec<String>,
        env: &Environment,
        implied: Option<&str>,
    ) -> Result<Self, clap::Error> {
        // Helm 4's own `--color WHEN` reaches a plugin as two words.
        if let Some(at) = words.windows(2).position(|pair| {
            pair[0] == "--color" && ["always", "never", "auto"].contains(&pair[1].as_str())
        }) {
            words[at] = format!("--color={}", words.remove(at + 1));
        }
        // Only the place of a word tells a command from a release or a flag's value of the same
        // name.
        let lacks_command = || {
            let partial =
                as_in_go(Self::command()).ignore_errors(true).try_get_matches_from(&words);
            partial.is_ok_and(|matches| matches.subcommand().is_none())
        };
        if let Some(command) = implied.filter(|_| lacks_command()) {
            words.insert(1.min(words.len()), command.to_owned());
        }
        // A misspelt gate must not let an upgrade through.
        let is_hook = words.iter().any(|word| word == "post-render");
        if env.flag("HELM_DIFF_IGNORE_UNKNOWN_FLAGS") == Some(true) && !is_hook {
            parse_known(words)
        } else {
            parse(&words)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::Command::Upgrade;

    #[test]
    fn go_habits_are_understood() {
        let line = "helm-rdiff --qps 7 upgrade -i web --wait=false --install=false chart --description --dry-run --color never -nprod --version 1 --version 2";
        let cli = Cli::from_words(
            line.split(' ').map(String::from).collect(),
            &Environment::default(),
            None,
        )
        .unwrap();
        let Upgrade(args) = cli.command else { panic!("not an upgrade") };
        assert_eq!(
            (args.install, args.review.dry_run, args.chart.as_str()),
            (false, None, "chart")
        );
        assert_eq!(
            (args.source.chart_version.as_deref(), cli.connection.namespace.as_deref()),
            (Some("2"), Some("prod"))
        );
    }
}
