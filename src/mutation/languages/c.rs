//! C, and C++, whose grammar extends it.

use super::table::{BRACES, Language, Setting, field, results_of_type};

const SHARED: Language = Language {
    functions: &["function_definition"],
    integers: &["number_literal"],
    skipped: &[
        "array_declarator",
        "enum_specifier",
        "bitfield_clause",
        "attribute_specifier",
        "template_argument_list",
        "template_parameter_list",
        "static_assert_declaration",
        "throw_statement",
    ],
    results: |function, source| {
        let by_value =
            function.child_by_field_name("declarator").is_some_and(|part| part.kind() == "function_declarator");
        if by_value { results_of_type(field(function, "type", source), ["0", "1"]) } else { Vec::new() }
    },
    setting: |node, source| match node.kind() {
        "preproc_if"
            if field(node, "condition", source) == "0" && node.child_by_field_name("alternative").is_none() =>
        {
            Setting::Skip
        }
        "preproc_if" | "preproc_ifdef" => Setting::Conditional(vec![String::new()]),
        "expression_statement"
            if ["std::cerr", "std::clog", "cerr"]
                .iter()
                .any(|log| source[node.start_byte()..].starts_with(log.as_bytes())) =>
        {
            Setting::Skip
        }
        _ => Setting::Ordinary,
    },
    poison: Some("\n#error ratchet\n"),
    refusal: r"\.(c|h|cc|cpp|cxx|hpp|hh):\d+(:\d+)?: (fatal )?error|undefined reference to|ld returned 1|linker command failed",
    ..BRACES
};

pub static C: Language = Language {
    name: "c",
    extensions: &["c", "h"],
    grammar: || tree_sitter_c::LANGUAGE.into(),
    truth: ["0", "1"],
    ..SHARED
};

pub static CPP: Language = Language {
    name: "cpp",
    extensions: &["cc", "cpp", "cxx", "hpp", "hh", "hxx"],
    grammar: || tree_sitter_cpp::LANGUAGE.into(),
    overloaded: &["<<", ">>"],
    ..SHARED
};
