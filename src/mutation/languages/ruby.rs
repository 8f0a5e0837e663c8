//! Ruby.

use super::table::{BRACES, Language, field};

pub static RUBY: Language = Language {
    name: "ruby",
    extensions: &["rb"],
    grammar: || tree_sitter_ruby::LANGUAGE.into(),
    line_comment: "#",
    functions: &["method", "singleton_method"],
    binary: &["binary"],
    unary: &["unary"],
    assignments: &["operator_assignment"],
    branches: &["if", "unless", "elsif", "if_modifier", "unless_modifier", "conditional"],
    loops: &["while", "while_modifier"],
    integers: &["integer"],
    calls: &["call"],
    statements: &["body_statement", "then", "else", "do"],
    skipped: &["string"],
    overloaded: &["<<", ">>"],
    nothing: "nil",
    early_return: "return {}",
    results: |method, source| {
        if field(method, "name", source) == "initialize" { Vec::new() } else { vec!["nil".to_owned()] }
    },
    refusal: r"\.rb:\d+: syntax error",
    ..BRACES
};
