//! Shell completion: a script for the bare binary, and answers for Helm's `plugin.complete`.

use super::context::{Exit, say};
use crate::cli::Cli;
use crate::output::Format;
use anyhow::Result;
use clap::{Arg, CommandFactory};
use clap_complete::Shell;

pub fn script(shell: Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "helm-rdiff", &mut script);
    // clap_complete spells a dash in the program's name in two ways, and Bash then finds no
    // subcommand's flags.
    say(&String::from_utf8_lossy(&script).replace("helm__subcmd__rdiff", "helm__rdiff"))
}

/// The last word is the one being typed. With no candidates, Helm lets the shell offer files.
pub fn candidates(words: &[String]) -> Result<Exit> {
    let root = Cli::for_help();
    let (partial, earlier) =
        words.split_last().map_or(("", &[][..]), |(partial, earlier)| (partial.as_str(), earlier));
    let command = earlier.iter().find_map(|word| root.find_subcommand(word));
    let arguments = || command.unwrap_or(&root).get_arguments().filter(|arg| !arg.is_hide_set());
    let is_named = |arg: &Arg, word: &str| {
        word.strip_prefix("--").is_some_and(|long| arg.get_long() == Some(long))
            || arg.get_short().is_some_and(|short| word == format!("-{short}"))
    };
    let takes_next_word =
        |arg: &Arg| arg.get_action().takes_values() && !arg.is_require_equals_set();
    let awaited = earlier
        .last()
        .and_then(|word| arguments().find(|arg| is_named(arg, word) && takes_next_word(arg)));
    let mut found: Vec<String> = match (awaited, command) {
        (Some(arg), _) => values(arg),
        _ if partial.starts_with('-') => {
            arguments().filter_map(|arg| Some(format!("--{}", arg.get_long()?))).collect()
        }
        (_, None) => root
            .get_subcommands()
            .filter(|command| !command.is_hide_set())
            .map(|command| command.get_name().to_owned())
            .collect(),
        (_, Some(command)) => {
            command.get_positionals().filter(|arg| !arg.is_hide_set()).flat_map(values).collect()
        }
    };
    found.retain(|candidate| candidate.starts_with(partial));
    say(&found.join("\n"))
}

fn values(arg: &Arg) -> Vec<String> {
    let listed: Vec<_> =
        arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
    if listed.is_empty() && arg.get_id() == "output" {
        Format::ALL.map(|format| format.name().into()).into()
    } else {
        listed
    }
}
