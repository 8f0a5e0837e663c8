//! C#.

use super::table::{BRACES, Language, Setting, field, results_of_type};

pub static CSHARP: Language = Language {
    name: "csharp",
    extensions: &["cs"],
    grammar: || tree_sitter_c_sharp::LANGUAGE.into(),
    functions: &["method_declaration", "constructor_declaration", "local_function_statement"],
    unary: &["prefix_unary_expression", "postfix_unary_expression"],
    integers: &["integer_literal"],
    calls: &["invocation_expression"],
    skipped: &["attribute_list", "throw_statement", "throw_expression", "enum_declaration", "constant_pattern"],
    results: |method, source| results_of_type(field(method, "returns", source), BRACES.truth),
    setting: |node, _| {
        if node.kind() == "preproc_if" { Setting::Conditional(vec![String::new()]) } else { Setting::Ordinary }
    },
    poison: Some("\n#error ratchet\n"),
    refusal: r"error CS\d+",
    ..BRACES
};
