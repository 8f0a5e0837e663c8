//! Go.

use super::table::{BRACES, Language, field, results_of_type};

pub static GO: Language = Language {
    name: "go",
    extensions: &["go"],
    grammar: || tree_sitter_go::LANGUAGE.into(),
    functions: &["function_declaration", "method_declaration"],
    unary: &["unary_expression", "inc_statement", "dec_statement"],
    assignments: &["assignment_statement"],
    integers: &["int_literal"],
    skipped: &["array_type", "type_declaration"],
    nothing: "",
    early_return: "return {};",
    results: |function, source| results_of_type(field(function, "result", source), BRACES.truth),
    poison: Some(" ) ratchet ( "),
    refusal: r"\[(build|setup) failed\]",
    ..BRACES
};
