//! `src/lib.rs` lists the modules from the outside in. This holds the code to that list.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Some(path.with_extension("rs")).filter(|file| file.is_file()).into_iter().collect(),
    }
}

fn matches(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

#[test]
fn imports_run_one_way_and_the_core_is_pure() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = fs::read_to_string(root.join("lib.rs")).unwrap();
    let modules = matches(r"mod (\w+);", &lib);
    let core = matches(r"mod (\w+);", lib.split_once("// The pure core.").unwrap().1);
    assert!(core.len() > 5 && modules.len() > core.len());

    let inner_paths = Regex::new(r"::(\{[^}]*\}|\w+)").unwrap();
    for (rank, module) in modules.iter().enumerate() {
        for file in sources(&root.join(module)) {
            let code = fs::read_to_string(&file).unwrap();
            let grouped = matches(r"use crate::\{([^;]*)\};", &code).join(",");
            let grouped = inner_paths.replace_all(&grouped, "").into_owned();
            for used in [matches(r"crate::(\w+)", &code), matches(r"(\w+)", &grouped)].concat() {
                assert!(modules[rank..].contains(&used), "{} imports {used}, which is above it", file.display());
            }
            if core.contains(module) {
                let impure = matches(
                    r"\b(std::(?:fs|env|process|net)|tokio|kube|hyper|Instant|SystemTime|Timestamp::now)\b(?:::|\()",
                    &code,
                );
                assert!(impure.is_empty(), "{} uses {impure:?}", file.display());
            }
        }
    }
}
