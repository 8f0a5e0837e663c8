//! The imports in `src` follow the layers that `docs/architecture.md` lists, and form no cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use ratchet::mutation::SourceFile;
use regex::Regex;
use tree_sitter::Node;

use crate::support::repository;

/// What each module names, all as paths such as `report::html::page`.
type Graph = BTreeMap<String, BTreeSet<String>>;

/// Every path in `node`, with each `{a, b}` list spelled out.
fn paths(node: Node, code: &str, prefix: &str, found: &mut Vec<String>) {
    let text = |node: Node| &code[node.byte_range()];
    let mut prefix = prefix.to_owned();
    match node.kind() {
        // In a file's own tests `super` is that file.
        "mod_item" => {}
        "scoped_identifier" | "scoped_type_identifier" => found.push(prefix + text(node)),
        "identifier" | "self" if !prefix.is_empty() => found.push(prefix + text(node)),
        "scoped_use_list" => {
            prefix += &format!("{}::", text(node.child_by_field_name("path").unwrap()));
            paths(node.child_by_field_name("list").unwrap(), code, &prefix, found);
        }
        _ => node.children(&mut node.walk()).for_each(|child| paths(child, code, &prefix, found)),
    }
}

fn imports() -> Graph {
    let files = ratchet::source::list(&repository("src"), ".", &["rs"]).unwrap();
    let module_of =
        |file: &str| file.trim_start_matches("./").trim_end_matches(".rs").trim_end_matches("/mod").replace('/', "::");
    let modules: BTreeSet<String> = files.iter().map(|file| module_of(file)).collect();
    let mut graph = Graph::new();
    for file in &files {
        let (code, module) = (fs::read_to_string(repository("src").join(file)).unwrap(), module_of(file));
        let mut found = Vec::new();
        paths(SourceFile::new(file, code.clone().into()).parse().unwrap().root_node(), &code, "", &mut found);
        let named = found.iter().filter_map(|path| {
            let mut steps: Vec<&str> = module.split("::").collect();
            for step in path.split("::") {
                match step {
                    "crate" => steps.clear(),
                    "super" => drop(steps.pop()),
                    _ => steps.push(step),
                }
            }
            (1..=steps.len()).rev().map(|length| steps[..length].join("::")).find(|path| modules.contains(path))
        });
        graph.insert(module.clone(), named.filter(|other| *other != module).collect());
    }
    graph
}

fn top(module: &str) -> &str {
    module.split("::").next().unwrap()
}

#[test]
fn no_module_imports_from_a_layer_above_it() {
    let page = fs::read_to_string(repository("docs/architecture.md")).unwrap();
    let rows = page.split("\n## ").find(|section| section.starts_with("Layers")).unwrap().lines();
    let names = Regex::new(r"`(\w+)`").unwrap();
    let mut depths = BTreeMap::new();
    for (depth, cell) in rows.filter_map(|row| row.split('|').nth(1)).enumerate() {
        depths.extend(names.captures_iter(cell).map(|name| (name[1].to_owned(), depth)));
    }
    let mut graph = imports();
    graph.remove("lib");
    assert_eq!(BTreeSet::from_iter(graph.keys().map(|it| top(it))), depths.keys().map(String::as_str).collect());
    for (module, imported) in &graph {
        for other in imported {
            assert!(depths[top(module)] <= depths[top(other)], "{module} imports {other}");
        }
    }
}

/// The modules that are left once all that import nothing, or that nothing imports, have been taken away.
fn in_cycles(mut graph: Graph) -> Graph {
    loop {
        let before = graph.clone();
        graph.values_mut().for_each(|imported| imported.retain(|other| before.contains_key(other)));
        graph.retain(|module, imported| !imported.is_empty() && before.values().any(|it| it.contains(module)));
        if graph == before {
            return graph;
        }
    }
}

#[test]
fn neither_files_nor_folders_import_each_other() {
    let (files, mut folders) = (imports(), Graph::new());
    assert!(
        files["report::html::page"].is_superset(&["report::html::trend", "report::markup"].map(String::from).into())
    );
    for (module, imported) in &files {
        let others = imported.iter().map(|other| top(other).to_owned()).filter(|other| other != top(module));
        folders.entry(top(module).to_owned()).or_default().extend(others);
    }
    assert_eq!([in_cycles(files), in_cycles(folders)], [Graph::new(), Graph::new()]);
}
