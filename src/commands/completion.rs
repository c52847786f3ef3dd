//! Shell completion: a script for the bare binary, and answers for Helm's `plugin.complete`.

use super::{Exit, say};
use crate::cli::Cli;
use anyhow::Result;
use clap::{Arg, CommandFactory};
use clap_complete::Shell;

pub fn script(shell: Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "helm-rdiff", &mut script);
    say(&String::from_utf8_lossy(&script))
}

/// The last word is the one being typed. With no candidates, Helm lets the shell offer files.
pub fn candidates(words: &[String]) -> Result<Exit> {
    let mut root = Cli::command();
    root.build();
    let (partial, earlier) = words.split_last().map_or(("", &[][..]), |(partial, earlier)| (partial.as_str(), earlier));
    let command = earlier.iter().find_map(|word| root.find_subcommand(word));
    let arguments = || command.unwrap_or(&root).get_arguments().filter(|arg| !arg.is_hide_set());
    let is_named = |arg: &Arg, word: &str| {
        word.strip_prefix("--").is_some_and(|long| arg.get_long() == Some(long))
            || arg.get_short().is_some_and(|short| word == format!("-{short}"))
    };
    let values =
        |arg: &Arg| arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect::<Vec<_>>();
    let awaited =
        earlier.last().and_then(|word| arguments().find(|arg| is_named(arg, word) && arg.get_action().takes_values()));
    let mut found: Vec<String> = match (awaited, command) {
        (Some(arg), _) => values(arg),
        _ if partial.starts_with('-') => arguments().filter_map(|arg| Some(format!("--{}", arg.get_long()?))).collect(),
        (_, None) => root
            .get_subcommands()
            .filter(|command| !command.is_hide_set())
            .map(|command| command.get_name().to_owned())
            .collect(),
        (_, Some(command)) => command.get_positionals().flat_map(values).collect(),
    };
    found.retain(|candidate| candidate.starts_with(partial));
    say(&found.join("\n"))
}
