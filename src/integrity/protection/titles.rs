//! Which of the titled tests in a JavaScript file an edit is confined to, however deep they are nested.

use std::collections::BTreeMap;

use tree_sitter::Node;

use super::outline::words;
use crate::mutation::SourceFile;
use crate::mutation::languages::table::{children, field, text};

/// The titles of the base's tests that are edited or gone. None if other code is edited, or a title is not plain text.
pub fn edited(path: &str, old: &[u8], new: &[u8]) -> Option<Vec<String>> {
    let (old, new) = (own_code(path, old)?, own_code(path, new)?);
    let edited = old.iter().filter(|(titles, code)| new.get(*titles) != Some(code));
    let plain = |title: &String| {
        let inside = title.strip_circumfix(['\'', '"', '`'], ['\'', '"', '`'])?;
        (!inside.is_empty() && !inside.contains(['\\', '$']) && !inside.contains(&title[..1]))
            .then(|| inside.to_owned())
    };
    edited.map(|(titles, _)| plain(titles.last()?)).collect()
}

/// The tokens of each test without those of the tests in it, by the titles that lead to it.
fn own_code(path: &str, source: &[u8]) -> Option<BTreeMap<Vec<String>, String>> {
    let tree = SourceFile::new(path, source.to_vec()).parse()?;
    let (mut code, mut open) = (BTreeMap::<_, String>::new(), vec![(tree.root_node(), Vec::new())]);
    while let Some((node, mut titles)) = open.pop() {
        titles.extend(title_of(node, source).map(str::to_owned));
        if node.child_count() == 0 || node.kind().contains("string") {
            code.entry(titles).or_default().extend([text(node, source), " "]);
        } else {
            let inner = children(node).into_iter().rev().filter(|child| !child.is_extra());
            open.extend(inner.map(|child| (child, titles.clone())));
        }
    }
    Some(code)
}

fn title_of<'a>(statement: Node<'a>, source: &'a [u8]) -> Option<&'a str> {
    let call = statement.named_child(0).filter(|_| statement.kind() == "expression_statement")?;
    let arguments = call.child_by_field_name("arguments").filter(|given| given.named_child_count() > 1)?;
    let is_test = matches!(words(field(call, "function", source)).last()?, "it" | "test" | "tape" | "specify");
    arguments.named_child(0).filter(|_| is_test).map(|title| text(title, source))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_belongs_to_the_innermost_test_around_it() {
        let base = "const n = 0;\ntest('all', (t) => { f(1); /x/.test('text'); t.test(\"it's\", (u) => { f(2) }); t.test(`n ${n}`, () => f(3)); \
                    t.test('a' + 'b', () => f(4)); });";
        for (from, to, expected) in [
            ("f(1)", "f(9)", Some(vec!["all"])),
            ("text", "other", Some(vec!["all"])),
            ("f(2)", "f(9)", Some(vec!["it's"])),
            ("it's", "renamed", Some(vec!["it's"])),
            ("f(1);", "f(1); t.test('more', g); // So.\n", Some(vec![])),
            ("f(3)", "f(9)", None),
            ("f(4)", "f(9)", None),
            ("n = 0", "n = 9", None),
        ] {
            let found = edited("a.js", base.as_bytes(), base.replace(from, to).as_bytes());
            assert_eq!(found, expected.map(|titles| titles.into_iter().map(str::to_owned).collect()), "{from}");
        }
    }
}
