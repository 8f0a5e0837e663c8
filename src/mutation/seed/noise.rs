//! Code that nobody should have to test.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use crate::mutation::languages::Language;
use crate::mutation::languages::table::{children, field};

/// The start of a call that logs, builds a message, asserts, or only sizes a buffer.
static QUIET_CALL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?xi-u)
        (^|[.:>_])(log|logger|logging|console|warnings|slog|tracing|system\.err)(\.|::|->)\w+$
        | ^(log|log_\w+|debug|trace|warn|print|println|perror|syslog|raise|panic|assert\w*|require|require_relative)$
        | ^(errors\.new|errors\.wrapf?|fmt\.errorf|debug\.writeline|debug\.assert)$
        | (^|[.:>])(with_capacity|reserve|reserve_exact|shrink_to_fit|ensurecapacity|grow)$";
    Regex::new(pattern).unwrap()
});

const QUIET_FUNCTIONS: [&str; 4] = ["size_hint", "__repr__", "description", "inspect"];
/// A longer list of literals is a table of data, not logic.
const LONGEST_LIST: usize = 32;

/// Whether to leave `node`, the child of `parent` in the field `role`, and all inside it.
pub fn is_noise(language: &Language, node: Node, role: Option<&str>, parent: Option<&Node>, source: &[u8]) -> bool {
    let kind = node.kind();
    let parent_kind = parent.map_or("", Node::kind);
    match role {
        // A tuple's index, an array's length, a case's label, a pattern, a key, or the test of an `#if`.
        Some("field" | "length" | "key") if language.integers.contains(&kind) => return true,
        Some("length") => return true,
        Some("value") if matches!(parent_kind, "case_statement" | "switch_case" | "expression_case") => return true,
        Some("condition") if parent_kind.starts_with("preproc") => return true,
        None if parent_kind == "match_pattern" => return true,
        _ => {}
    }
    let is_list = matches!(
        kind,
        "array_expression" | "array" | "list" | "tuple" | "initializer_list" | "literal_value" | "array_initializer"
    );
    node.is_error()
        || language.skipped.contains(&kind)
        || (is_list && node.named_child_count() > LONGEST_LIST)
        || (language.functions.contains(&kind) && QUIET_FUNCTIONS.contains(&field(node, "name", source)))
        || is_quiet_call(language, node, source)
        || (language.branches.contains(&kind) && only_logs(language, node, source))
}

fn is_quiet_call(language: &Language, node: Node, source: &[u8]) -> bool {
    if !language.calls.contains(&node.kind()) {
        return false;
    }
    let arguments = node.child_by_field_name("arguments").map_or(node.end_byte(), |arguments| arguments.start_byte());
    let callee = str::from_utf8(&source[node.start_byte()..arguments]).unwrap_or_default().trim();
    // The logarithm is not logging.
    let is_maths = callee == "log" && !field(node, "arguments", source).contains(['"', '\'', '`']);
    (QUIET_CALL.is_match(callee) && !is_maths) || source[arguments..].starts_with(b"(stderr")
}

/// An `if` with no `else` that does nothing but log.
fn only_logs(language: &Language, branch: Node, source: &[u8]) -> bool {
    let Some(mut inner) = branch.child_by_field_name("consequence") else { return false };
    loop {
        let written = &source[inner.byte_range()];
        let leaves = ["raise", "panic", "assert"].iter().any(|word| written.starts_with(word.as_bytes()));
        let logs = ["debug!", "trace!", "info!", "warn!", "error!", "log::", "tracing::", "eprintln!"]
            .iter()
            .any(|name| written.starts_with(name.as_bytes()));
        if (inner.kind() == "macro_invocation" && logs) || (is_quiet_call(language, inner, source) && !leaves) {
            return branch.child_by_field_name("alternative").is_none();
        }
        let parts: Vec<Node> = children(inner).into_iter().filter(|part| part.is_named() && !part.is_extra()).collect();
        match parts[..] {
            [only] if !matches!(inner.kind(), "return_statement" | "return_expression" | "throw_statement") => {
                inner = only
            }
            _ => return false,
        }
    }
}
