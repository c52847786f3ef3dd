//! Reads the manual's pages, and runs their commands.

use crate::support::{Helm, Home, Outcome, ROOT, Run, Sandbox};
use std::collections::VecDeque;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::{env, fs};

pub fn read(name: &str) -> String {
    fs::read_to_string(format!("{ROOT}/{name}")).unwrap()
}

/// The text under one `##` heading.
pub fn section(page: &str, heading: &str) -> String {
    let text = read(page);
    let (_, rest) = text.split_once(&format!("\n## {heading}\n")).expect("no such heading");
    rest.split("\n## ").next().unwrap().to_owned()
}

/// The contents of the code blocks in one language.
pub fn blocks<'a>(text: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = text.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// A shell that finds no other Helm than this one, as on a user's machine.
pub fn shell(home: &Home, helm: Helm) -> Run {
    let mut folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap()).collect();
    let own = home.path("programs");
    if fs::create_dir(&own).is_ok() {
        // helmfile's package brings a Helm into its folder.
        let helmfile = home.program("sh").args(["-c", "command -v helmfile"]).ok();
        symlink(helmfile.trim(), own.join("helmfile")).unwrap();
        symlink(helm.path(), own.join("helm")).unwrap();
    }
    folders.retain(|folder| !folder.join("helm").exists());
    folders.insert(0, own);
    home.program("/bin/sh").env("PATH", env::join_paths(folders).unwrap())
}

/// Types the shell commands of a section one by one, in the sandbox's folder `repo`.
pub struct Reader<'a> {
    sandbox: &'a Sandbox,
    helm: Helm,
    text: String,
    commands: VecDeque<String>,
}

impl<'a> Reader<'a> {
    pub fn new(sandbox: &'a Sandbox, helm: Helm, text: String) -> Self {
        let script = blocks(&text, "sh").concat().replace("&&\n", "&&");
        let commands = script.lines().map(str::to_owned).collect();
        Self { sandbox, helm, text, commands }
    }

    /// Runs the next command, and stays at it.
    #[track_caller]
    pub fn attempt(&self, code: i32) -> Outcome {
        let command = self.commands.front().expect("the page has no further command");
        let outcome = shell(self.sandbox, self.helm).within("repo").args(["-c", command]).run();
        assert_eq!(outcome.code, code, "{:?}: {command}: {outcome:?}", self.helm);
        outcome
    }

    #[track_caller]
    pub fn run(&mut self, code: i32) -> Outcome {
        let outcome = self.attempt(code);
        self.commands.pop_front();
        outcome
    }

    /// Requires each line of the section's sample report, up to an ellipsis.
    #[track_caller]
    pub fn assert_sample(&self, namespace: &str, printed: &str) {
        // The padding of a column depends on the length of the namespace.
        let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let printed = words(&printed.replace(&self.sandbox.namespace, namespace));
        for line in blocks(&self.text, "text")[0].lines() {
            let start = words(line.split('…').next().unwrap());
            assert!(printed.contains(&start), "{start:?} is not in:\n{printed}");
        }
    }
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        let is_done = self.commands.is_empty() || std::thread::panicking();
        assert!(is_done, "no test runs {:?}", self.commands);
    }
}
