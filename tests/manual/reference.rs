//! Makes docs/commands.md from the definition of the command line.

use crate::page;
use crate::support::ROOT;
use clap::{Arg, Command};
use helm_rdiff::cli::Cli;
use helm_rdiff::report::plan::Condition;

const PAGE: &str = "docs/commands.md";
const INTRODUCTION: &str = "# Commands and flags

<!-- Generated; CONTRIBUTING.md says how. -->

`helm rdiff COMMAND --help` lists all that one command takes.
";

/// The flags under one heading of the help, from all commands.
struct Group<'a> {
    heading: &'a str,
    flags: Vec<&'a Arg>,
}

pub fn commands(root: &Command) -> impl Iterator<Item = &Command> {
    root.get_subcommands().filter(|command| !command.is_hide_set() && command.get_name() != "help")
}

pub fn arguments(command: &Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|arg| !arg.is_hide_set() && arg.get_id() != "help")
}

fn groups(root: &Command) -> Vec<Group<'_>> {
    let mut groups: Vec<Group> = Vec::new();
    for arg in commands(root).flat_map(arguments).filter(|arg| !arg.is_positional()) {
        let Some(heading) = arg.get_help_heading() else { continue };
        match groups.iter_mut().find(|group| group.heading == heading) {
            None => groups.push(Group { heading, flags: vec![arg] }),
            Some(group) if group.flags.iter().all(|flag| flag.get_long() != arg.get_long()) => {
                group.flags.push(arg);
            }
            Some(_) => {}
        }
    }
    groups
}

fn entry(arg: &Arg) -> String {
    let short = arg.get_short().map(|short| format!("-{short}, ")).unwrap_or_default();
    format!("- `{short}{arg}`: {}\n", arg.get_help().unwrap())
}

fn names(flags: &[&Arg]) -> String {
    let name = |flag: &&Arg| format!("`--{}`", flag.get_long().unwrap());
    flags.iter().map(name).collect::<Vec<_>>().join(", ")
}

/// How much of a group the command takes. `None` for nothing.
fn share(command: &Command, group: &Group) -> Option<String> {
    let is_taken = |flag: &&Arg| {
        arguments(command).any(|own| {
            own.get_long() == flag.get_long() && own.get_help_heading() == Some(group.heading)
        })
    };
    let (taken, lacking): (Vec<&Arg>, Vec<&Arg>) = group.flags.iter().copied().partition(is_taken);
    let title = group.heading.trim_end_matches(" (as in Helm)");
    match (taken.len(), lacking.len()) {
        (0, _) => None,
        (_, 0) => Some(title.to_owned()),
        (some, others) if some <= others => Some(format!("{title} (only {})", names(&taken))),
        _ => Some(format!("{title} (without {})", names(&lacking))),
    }
}

fn of_command(command: &Command, groups: &[Group]) -> String {
    let mut text = format!("\n## {}\n\n{}.", command.get_name(), command.get_about().unwrap());
    let shares: Vec<String> = groups.iter().filter_map(|group| share(command, group)).collect();
    if !shares.is_empty() {
        text += &format!(" [Groups](#groups-of-flags): {}.", shares.join(", "));
    }
    let own = arguments(command).filter(|arg| arg.get_help_heading().is_none());
    let entries: String = own.map(entry).collect();
    if entries.is_empty() { text + "\n" } else { format!("{text}\n\n{entries}") }
}

/// Other programs' flags are only named, since their manuals describe them.
fn of_group(group: &Group) -> String {
    let is_borrowed = group.heading.ends_with("(as in Helm)") || group.heading.ends_with("'s own");
    if is_borrowed {
        format!("\n**{}:** {}\n", group.heading, names(&group.flags))
    } else {
        let entries: String = group.flags.iter().copied().map(entry).collect();
        format!("\n**{}:**\n\n{entries}", group.heading)
    }
}

#[test]
fn the_page_of_commands_is_current() {
    let root = Cli::for_help();
    let groups = groups(&root);
    let mut text = INTRODUCTION.to_owned();
    text.extend(commands(&root).map(|command| of_command(command, &groups)));
    text += "\n## Groups of flags\n";
    text.extend(groups.iter().map(of_group));

    if std::env::var("RDIFF_SNAPSHOTS").as_deref() == Ok("write") {
        std::fs::write(format!("{ROOT}/{PAGE}"), &text).unwrap();
    }
    assert!(page::read(PAGE) == text, "{PAGE} is out of date; run this with RDIFF_SNAPSHOTS=write");
}

#[test]
fn the_manual_lists_every_finding_in_its_order() {
    let section = page::section("docs/blockers.md", "Findings");
    let listed = section.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next());
    let kinds = Condition::all().filter(|condition| matches!(condition, Condition::Finding(_)));
    let kinds: Vec<String> = kinds.map(|kind| kind.to_string()).collect();
    assert_eq!(listed.collect::<Vec<_>>(), kinds);
}
