//! Python.

use super::table::{BRACES, Language, Setting, field, result_if_returning};

pub static PYTHON: Language = Language {
    name: "python",
    extensions: &["py"],
    grammar: || tree_sitter_python::LANGUAGE.into(),
    line_comment: "#",
    functions: &["function_definition"],
    binary: &["binary_operator", "boolean_operator", "comparison_operator"],
    unary: &["not_operator", "unary_operator"],
    assignments: &["augmented_assignment"],
    branches: &["if_statement", "elif_clause", "conditional_expression"],
    integers: &["integer"],
    calls: &["call"],
    skipped: &["type", "raise_statement", "assert_statement", "string", "case_pattern", "type_alias_statement"],
    truth: ["False", "True"],
    nothing: "pass",
    early_return: "return {}",
    results: |function, _| result_if_returning(function, &["function_definition"], "None"),
    setting: |node, source| {
        let condition = if node.kind() == "if_statement" { field(node, "condition", source) } else { "" };
        let never_in_tests = condition.starts_with("__name__") || condition.ends_with("TYPE_CHECKING");
        if never_in_tests || condition.starts_with("sys.version_info") { Setting::Skip } else { Setting::Ordinary }
    },
    refusal: r"(?m)^E?\s*(Syntax|Indentation)Error: [^\n]*\n(?s:.*)(during collection|while importing|while loading conftest)",
    ..BRACES
};
