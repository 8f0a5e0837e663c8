//! Finds the Rust statements that a type is inferred from. Behind a switch such a statement still gives the type, so
//! a mutant that deletes it would build there, and not as a real edit.

use std::sync::LazyLock;

use regex::Regex;

use crate::mutation::languages::table::{children, field, text};
use crate::mutation::mutant::Mutant;

/// Whether the mutant deletes the only statement that fills a local which starts empty and has no written type.
pub fn deletes_a_type(mutant: &Mutant) -> bool {
    static FILLS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b(\w+)\s*(= |\.(push\w*|insert|extend\w*|append|entry|resize|replace)\()").unwrap()
    });
    static EMPTY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(None$|vec!\[\]$|(\w+::)*(Vec\w*|\w+Map|\w+Set|BinaryHeap|LinkedList|Default)::\w+\()").unwrap()
    });
    let source = &mutant.file.bytes;
    let found = || {
        let deleted = str::from_utf8(&source[mutant.range.clone()])
            .ok()
            .filter(|_| mutant.replacement.trim_ascii().is_empty())?;
        let name = FILLS.captures(deleted)?.get(1).filter(|name| name.start() == 0)?.as_str();
        let tree = mutant.file.parse()?;
        let statement = tree.root_node().descendant_for_byte_range(mutant.range.start, mutant.range.end);
        let (block, declaration) = std::iter::successors(statement, |node| node.parent()).find_map(|block| {
            let earlier = children(block).into_iter().rev().filter(|node| node.end_byte() <= mutant.range.start);
            let mut declarations = earlier.filter(|node| node.kind() == "let_declaration");
            Some((block, declarations.find(|node| field(*node, "pattern", source) == name)?))
        })?;
        let rest = str::from_utf8(&source[declaration.end_byte()..block.end_byte()]).ok()?;
        let last = children(block).into_iter().rfind(|node| node.is_named() && !node.is_extra())?;
        // What the block gives has the type that is wanted of it.
        let is_given =
            [name.to_owned(), format!("Ok({name})"), format!("Some({name})")].iter().any(|it| it == text(last, source));
        let is_open =
            field(declaration, "type", source).is_empty() && EMPTY.is_match(field(declaration, "value", source));
        Some(is_open && !is_given && FILLS.captures_iter(rest).filter(|fill| &fill[1] == name).count() == 1)
    };
    found().unwrap_or(false)
}
