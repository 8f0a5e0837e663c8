//! Java.

use super::table::{BRACES, Language, field, results_of_type};

pub static JAVA: Language = Language {
    name: "java",
    extensions: &["java"],
    grammar: || tree_sitter_java::LANGUAGE.into(),
    functions: &["method_declaration", "constructor_declaration"],
    // The compiler refuses the body of `while (false)`.
    loops: &[],
    integers: &["decimal_integer_literal", "hex_integer_literal"],
    calls: &["method_invocation"],
    skipped: &["annotation", "throw_statement", "assert_statement", "switch_label"],
    // Likewise any statement after a plain return.
    early_return: "if (true) return {};",
    results: |method, source| results_of_type(field(method, "type", source), BRACES.truth),
    refusal: r"\.java:\d+: error|COMPILATION ERROR|Compilation failed",
    ..BRACES
};
