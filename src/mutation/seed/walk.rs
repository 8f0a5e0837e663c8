//! The built-in seeder: every mutant of a file.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use tree_sitter::Node;

use super::faults::Faults;
use super::noise::is_noise;
use crate::mutation::languages::table::{Setting, field};
use crate::mutation::mutant::{Mutant, SourceFile};

/// What holds for everything inside a node.
#[derive(Default, Clone)]
struct Inside {
    function: String,
    is_constant: bool,
    conditions: Vec<String>,
}

/// In the order of the text.
pub fn seed(file: &Arc<SourceFile>) -> Vec<Mutant> {
    let (Some(language), Some(tree)) = (file.language, file.parse()) else { return Vec::new() };
    let source = &file.bytes[..];
    let mut mutants = Vec::new();
    let mut ancestors: Vec<Node> = Vec::new();
    let mut insides = vec![Arc::new(Inside::default())];
    let mut cursor = tree.walk();
    // A loop, as generated code can nest deeper than the stack allows.
    'nodes: loop {
        let node = cursor.node();
        let is_wanted = node.is_named() && !is_noise(language, node, cursor.field_name(), ancestors.last(), source);
        let setting = if is_wanted { (language.setting)(node, source) } else { Setting::Skip };
        if !matches!(setting, Setting::Skip) {
            let mut inside = insides.last().expect("the root's is never removed").clone();
            match setting {
                Setting::Constant => Arc::make_mut(&mut inside).is_constant = true,
                Setting::Conditional(more) => Arc::make_mut(&mut inside).conditions.extend(more),
                Setting::Ordinary | Setting::Skip => {}
            }
            if language.functions.contains(&node.kind())
                || matches!(node.kind(), "impl_item" | "class_definition" | "class_declaration")
            {
                let name = ["name", "declarator", "type"]
                    .into_iter()
                    .map(|part| field(node, part, source))
                    .find(|name| !name.is_empty());
                Arc::make_mut(&mut inside).function +=
                    &format!("{}.", name.unwrap_or_default().split('(').next().unwrap_or_default());
            }
            let found = Faults { file, language, ancestors: &ancestors, found: Vec::new() }.of(node);
            mutants.extend(found.into_iter().map(|mutant| Mutant {
                function: inside.function.clone(),
                conditions: inside.conditions.clone(),
                host: mutant.host.filter(|_| !inside.is_constant),
                ..mutant
            }));
            if cursor.goto_first_child() {
                ancestors.push(node);
                insides.push(inside);
                continue;
            }
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                break 'nodes;
            }
            ancestors.pop();
            insides.pop();
        }
    }
    let mut edits = HashSet::new();
    mutants.retain(|mutant| edits.insert((mutant.range.clone(), mutant.replacement.clone())));
    mutants.sort_by_key(|mutant| mutant.range.start);
    let mut repeats: HashMap<Vec<u8>, usize> = HashMap::new();
    for mutant in &mut mutants {
        let repeat = repeats.entry(mutant.description()).or_default();
        mutant.identify(*repeat);
        *repeat += 1;
    }
    mutants
}
