//! JavaScript, and TypeScript, whose grammar extends it.

use super::table::{BRACES, Kinds, Language, field, result_if_returning, results_of_type};

const FUNCTIONS: Kinds = &["function_declaration", "function_expression", "method_definition", "arrow_function"];

const SHARED: Language = Language {
    functions: FUNCTIONS,
    assignments: &["augmented_assignment_expression"],
    loops: &["while_statement", "for_statement", "for_in_statement", "do_statement"],
    integers: &["number"],
    skipped: &[
        "throw_statement",
        "import_statement",
        "decorator",
        "type_annotation",
        "literal_type",
        "type_alias_declaration",
        "interface_declaration",
        "enum_declaration",
        "ambient_declaration",
    ],
    results: |function, source| match field(function, "return_type", source).trim_start_matches([':', ' ']) {
        "" => result_if_returning(function, FUNCTIONS, "undefined"),
        written => results_of_type(written, BRACES.truth),
    },
    refusal: r"error\S* \S* ?TS\d+",
    ..BRACES
};

pub static JAVASCRIPT: Language = Language {
    name: "javascript",
    extensions: &["js", "mjs", "cjs", "jsx"],
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    ..SHARED
};

pub static TYPESCRIPT: Language = Language {
    name: "typescript",
    extensions: &["ts", "mts", "cts"],
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    ..SHARED
};

pub static TSX: Language = Language {
    name: "typescript",
    extensions: &["tsx"],
    grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
    ..SHARED
};
