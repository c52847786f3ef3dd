//! Imports run one way: between the layers as `src/lib.rs` lists them, and without a cycle within a
//! folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::Visit;
use syn::{Item, ItemMod, ItemUse, UseTree};

type Segments = Vec<String>;

/// The paths that a file names, apart from its unit tests.
#[derive(Default)]
struct Mentions(Vec<Segments>);

impl Mentions {
    fn add_tree(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_tree(&with(&path.ident), &path.tree),
            UseTree::Name(name) => self.0.push(with(&name.ident)),
            UseTree::Rename(rename) => self.0.push(with(&rename.ident)),
            UseTree::Glob(_) => self.0.push(prefix.to_vec()),
            UseTree::Group(group) => {
                group.items.iter().for_each(|tree| self.add_tree(prefix, tree))
            }
        }
    }
}

impl Visit<'_> for Mentions {
    fn visit_item_mod(&mut self, _: &ItemMod) {}

    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_tree(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }
}

struct Module {
    children: Vec<String>,
    mentions: Vec<Segments>,
}

impl Module {
    /// The child that is called `name`, or from which this module takes an item of that name.
    fn child_behind(&self, name: &String) -> Option<&String> {
        let sources =
            self.mentions.iter().filter(|path| path.last() == Some(name)).map(|path| &path[0]);
        let source =
            [name].into_iter().chain(sources).find(|source| self.children.contains(source))?;
        self.children.iter().find(|child| *child == source)
    }
}

fn read(file: &Path, name: Segments, modules: &mut BTreeMap<Segments, Module>) {
    let code = syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap();
    let mut mentions = Mentions::default();
    mentions.visit_file(&code);
    let mut children = Vec::new();
    for item in &code.items {
        if let Item::Mod(ItemMod { ident, content: None, .. }) = item {
            let child = ident.to_string();
            let folder = file.with_file_name(&child);
            let file =
                if folder.is_dir() { folder.join("mod.rs") } else { folder.with_extension("rs") };
            read(&file, [name.clone(), vec![child.clone()]].concat(), modules);
            children.push(child);
        }
    }
    modules.insert(name, Module { children, mentions: mentions.0 });
}

fn modules() -> BTreeMap<Segments, Module> {
    let mut modules = BTreeMap::new();
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/lib.rs"), Vec::new(), &mut modules);
    modules
}

fn from_the_root(path: &[String], within: &[String]) -> Option<Segments> {
    match path.iter().take_while(|segment| *segment == "super").count() {
        0 if path[0] == "crate" => Some(path[1..].to_vec()),
        0 => None,
        up => Some([&within[..within.len() - up], &path[up..]].concat()),
    }
}

/// For each folder, the pairs of its children of which the first imports from the second.
fn imports(modules: &BTreeMap<Segments, Module>) -> BTreeMap<Segments, BTreeSet<(String, String)>> {
    let mut imports: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (name, module) in modules {
        for target in module.mentions.iter().filter_map(|path| from_the_root(path, name)) {
            let Some(fork) = name.iter().zip(&target).position(|(own, other)| own != other) else {
                continue;
            };
            let folder = &name[..fork];
            if let Some(sibling) =
                modules[folder].child_behind(&target[fork]).filter(|child| **child != name[fork])
            {
                imports
                    .entry(folder.to_vec())
                    .or_default()
                    .insert((name[fork].clone(), sibling.clone()));
            }
        }
    }
    imports
}

#[test]
fn each_layer_imports_only_from_those_below_it() {
    let modules = modules();
    let rank = |layer| modules[&Vec::new()].children.iter().position(|name| name == layer);
    let imports = &imports(&modules)[&Vec::new()];
    assert!(imports.contains(&("output".into(), "report".into())));
    let upward: Vec<_> = imports.iter().filter(|(from, to)| rank(from) > rank(to)).collect();
    assert!(upward.is_empty(), "{upward:?}");
}

#[test]
fn no_folder_has_an_import_cycle() {
    let mut cycles = imports(&modules());
    assert!(cycles.len() > 10);
    for pairs in cycles.values_mut() {
        // An import can be in a cycle only if another leads to it, and another leads on from it.
        for _ in 0..pairs.len() {
            let (importers, imported): (BTreeSet<_>, BTreeSet<_>) = pairs.iter().cloned().unzip();
            pairs.retain(|(from, to)| imported.contains(from) && importers.contains(to));
        }
    }
    cycles.retain(|_, pairs| !pairs.is_empty());
    assert!(cycles.is_empty(), "{cycles:?}");
}
