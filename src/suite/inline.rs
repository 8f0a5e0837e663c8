//! Puts back the tests that stand among the product code of a Rust file.

use std::ops::Range;

use tree_sitter::{Node, Parser};

use crate::text;

/// An item that is compiled only for tests, with its attributes.
struct TestItem {
    /// The headers of the modules and impl blocks around it.
    scope: String,
    name: String,
    span: Range<usize>,
}

/// The doc comment of an item, or of the file.
struct Doc {
    owner: String,
    lines: Vec<Range<usize>>,
    /// Where its owner starts.
    start: usize,
}

impl Doc {
    fn text(&self, source: &str) -> String {
        self.lines.iter().map(|line| format!("{}\n", source[line.clone()].trim_end())).collect()
    }

    /// What stands between its fences.
    fn examples(&self, source: &str) -> Vec<String> {
        self.text(source).split("```").skip(1).step_by(2).map(str::to_owned).collect()
    }
}

struct Outline {
    tests: Vec<TestItem>,
    docs: Vec<Doc>,
    /// Each scope, and where its last item ends.
    ends: Vec<(String, usize)>,
}

/// `now` with the test items of `base` instead of its own, or None if they are the same.
pub fn put_back(base: &str, now: &str) -> Option<String> {
    if !base.contains("test") && !now.contains("test") && !base.contains("```") {
        return None;
    }
    let (base, now) = (text::unix_lines(base), text::unix_lines(now));
    let (mut old, new) = (outline(&base), outline(&now));
    let same = |(a, b): (&TestItem, &TestItem)| a.scope == b.scope && base[a.span.clone()] == now[b.span.clone()];
    let mut edits = doc_edits(&old.docs, &base, &new.docs, &now);
    if edits.is_empty() && old.tests.len() == new.tests.len() && old.tests.iter().zip(&new.tests).all(same) {
        return None;
    }
    // An item takes its namesake's place, because macros must be defined before they are used.
    for item in &new.tests {
        let namesake = old.tests.iter().position(|old| old.scope == item.scope && old.name == item.name);
        edits.push((item.span.clone(), namesake.map_or("", |at| &base[old.tests.remove(at).span]).to_owned()));
    }
    for item in old.tests {
        let end = new.ends.iter().find(|(scope, _)| *scope == item.scope);
        edits.extend(end.map(|(_, end)| (*end..*end, format!("\n{}\n", &base[item.span]))));
    }
    // The file's own doc comment comes first, even where an item starts in the same place.
    edits.sort_by_key(|(span, text)| (span.start, span.end, !text.starts_with("//!")));
    let mut merged = now.into_owned();
    edits.into_iter().rev().for_each(|(span, text)| merged.replace_range(span, &text));
    Some(merged)
}

/// Gives each item whose examples have changed the doc comment that it had.
fn doc_edits(old: &[Doc], base: &str, new: &[Doc], now: &str) -> Vec<(Range<usize>, String)> {
    let mut edits = Vec::new();
    let mut new: Vec<&Doc> = new.iter().collect();
    for old in old {
        // Items behind different `cfg`s may share a name.
        let Some(doc) = new.iter().position(|doc| doc.owner == old.owner).map(|at| new.remove(at)) else { continue };
        let examples = old.examples(base);
        if !examples.is_empty() && examples != doc.examples(now) {
            edits.push((doc.start..doc.start, old.text(base)));
            edits.extend(doc.lines.iter().map(|line| (line.clone(), String::new())));
        }
    }
    edits
}

/// The names of the items that a file compiles only for tests, its modules among them.
pub fn test_modules(source: &str) -> Vec<String> {
    if source.contains("test") { outline(source).tests.into_iter().map(|item| item.name).collect() } else { Vec::new() }
}

fn outline(source: &str) -> Outline {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_rust::LANGUAGE.into()).expect("the grammar suits the library");
    let mut outline = Outline { tests: Vec::new(), docs: Vec::new(), ends: vec![(String::new(), source.len())] };
    if let Some(tree) = parser.parse(source, None) {
        outline.visit(tree.root_node(), "", source);
    }
    outline
}

impl Outline {
    fn visit(&mut self, body: Node, scope: &str, source: &str) {
        let (mut start, mut is_test) = (None, false);
        let (mut outer_doc, mut inner_doc) = (Vec::new(), Vec::new());
        for node in body.named_children(&mut body.walk()) {
            let words = &source[node.byte_range()];
            if node.kind().ends_with("comment") {
                outer_doc.extend(words.starts_with("///").then(|| node.byte_range()));
                inner_doc.extend(words.starts_with("//!").then(|| node.byte_range()));
                continue;
            }
            let from = *start.get_or_insert(node.start_byte());
            if node.kind() == "attribute_item" {
                is_test |= marks_a_test(words);
                continue;
            }
            let inner = node.child_by_field_name("body").filter(|inner| inner.kind() == "declaration_list");
            let is_gate =
                |first: Node| first.kind() == "inner_attribute_item" && marks_a_test(&source[first.byte_range()]);
            let name = node.child_by_field_name("name").map(|name| &source[name.byte_range()]);
            let is_a_test = is_test || inner.and_then(|inner| inner.named_child(0)).is_some_and(is_gate);
            let lines: Vec<Range<usize>> = std::mem::take(&mut outer_doc);
            let from = lines.first().map_or(from, |line| line.start.min(from));
            self.docs.extend(name.filter(|_| !is_a_test).map(|name| Doc {
                owner: format!("{scope}/{name}"),
                lines,
                start: from,
            }));
            if is_a_test {
                let name = name.unwrap_or(words).to_owned();
                self.tests.push(TestItem { scope: scope.to_owned(), name, span: from..node.end_byte() });
            } else if let Some(inner) = inner {
                let header = source[node.start_byte()..inner.start_byte()].split_whitespace();
                let scope = format!("{scope}/{}", header.filter(|word| !word.starts_with("pub")).collect::<String>());
                self.ends
                    .push((scope.clone(), inner.end_byte() - usize::from(source[inner.byte_range()].ends_with('}'))));
                self.visit(inner, &scope, source);
            }
            (start, is_test) = (None, false);
        }
        self.docs.extend(scope.is_empty().then(|| Doc { owner: String::new(), lines: inner_doc, start: 0 }));
    }
}

fn marks_a_test(attribute: &str) -> bool {
    let attribute: String = attribute.split_whitespace().collect();
    let attribute = attribute.trim_start_matches(['#', '!', '[']).trim_end_matches(']');
    let name = attribute.split('(').next().unwrap_or_default().rsplit("::").next().unwrap_or_default();
    let all_of = attribute.strip_prefix("cfg(all(").and_then(|rest| rest.strip_suffix("))"));
    matches!(name, "test" | "rstest" | "test_case")
        || attribute == "cfg(test)"
        || all_of.is_some_and(|conditions| conditions.split(',').any(|condition| condition == "test"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const BASE: &str =
        "fn f() { old() }\nmod a {\n#[test] fn t() { one() }\n}\n#[cfg(test)]\nmod tests { fn u() { \"}\"; } }\n";

    #[test]
    fn a_change_to_the_product_alone_needs_nothing_put_back() {
        assert_eq!(put_back(BASE, &BASE.replace("old", "new").replace('\n', "\r\n")), None);
    }

    #[test]
    fn edited_removed_and_added_tests_are_undone_around_the_new_product() {
        let expected: String = BASE.replace("old", "new").split_whitespace().collect();
        for now in [
            "fn f() { new() }\nmod a {\n#[ignore] #[test] fn t() {}\n}\n#[cfg(all(unix, test))] mod tests {}",
            "fn f() { new() }\nmod a {}",
            "#[tokio::test] async fn x() {}\nfn f() { new() }\nmod a { #[cfg(test)] use b::*; } mod c { #![cfg(test)] }",
        ] {
            assert_eq!(put_back(BASE, now).unwrap().split_whitespace().collect::<String>(), expected);
        }
    }

    #[test]
    fn a_doctest_goes_back_and_prose_does_not_matter() {
        let base =
            "//! ```\n//! one();\n//! ```\n/// Prose.\n#[inline]\n/// ```\n/// two();\n/// ```\nfn f() { old() }\n";
        assert_eq!(put_back(base, &base.replace("Prose", "Words").replace("old", "new")), None);
        for now in [
            base.replace("one", "1").replace("two", "2").replace("old", "new"),
            "#[inline]\nfn f() { new() }\n".to_owned(),
        ] {
            let expected =
                "//! ```\n//! one();\n//! ```\n/// Prose.\n/// ```\n/// two();\n/// ```\n#[inline]\nfn f() { new() }\n";
            assert_eq!(put_back(base, &now).unwrap(), expected);
        }
    }
}
