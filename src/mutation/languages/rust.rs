//! Rust.

use tree_sitter::Node;

use super::table::{BRACES, Language, Setting, children, field, text};

pub static RUST: Language = Language {
    name: "rust",
    extensions: &["rs"],
    grammar: || tree_sitter_rust::LANGUAGE.into(),
    functions: &["function_item"],
    unary: &["unary_expression"],
    assignments: &["compound_assignment_expr"],
    branches: &["if_expression"],
    loops: &["while_expression", "for_expression", "loop_expression"],
    integers: &["integer_literal"],
    skipped: &[
        "attribute_item",
        "inner_attribute_item",
        "macro_definition",
        "macro_invocation",
        "array_type",
        "type_arguments",
        "type_parameters",
        "enum_item",
        "range_pattern",
        "tuple_pattern",
        "tuple_struct_pattern",
        "struct_pattern",
        "slice_pattern",
        "or_pattern",
        "negative_literal",
    ],
    nothing: "",
    results: |function, source| match field(function, "return_type", source) {
        "" => vec![String::new()],
        written => values(written),
    },
    setting,
    poison: Some("compile_error!(\"\")"),
    refusal: r"error: could not compile|error: aborting due to",
    ..BRACES
};

fn values(written: &str) -> Vec<String> {
    let (path, arguments) =
        written.split_once('<').map_or((written, ""), |(path, rest)| (path, &rest[..rest.len() - 1]));
    let wrapped = |variant: &str| {
        let first = arguments.split(',').next().filter(|first| !first.is_empty()).unwrap_or("()");
        values(first.trim()).into_iter().take(2).map(|value| format!("{variant}({value})")).collect::<Vec<_>>()
    };
    let plain = |values: &[&str]| values.iter().map(|value| (*value).to_owned()).collect();
    match path.rsplit("::").next().unwrap_or(path) {
        _ if written.starts_with('&') && written.ends_with("str") && !written.contains("mut") => plain(&["\"\""]),
        _ if written.starts_with(['&', '*', '['])
            || written.contains(' ') && path == written
            || path.contains([' ', '(']) && written != "()" =>
        {
            Vec::new()
        }
        "()" => plain(&["()"]),
        "bool" => plain(&["false", "true"]),
        "f32" | "f64" => plain(&["0.0", "1.0"]),
        "u8" | "u16" | "u32" | "u64" | "u128" | "usize" | "i8" | "i16" | "i32" | "i64" | "i128" | "isize" => {
            plain(&["0", "1"])
        }
        "String" | "Vec" => vec![format!("{path}::new()")],
        "Ordering" => vec![format!("{path}::Equal")],
        "Option" => ["None".to_owned()].into_iter().chain(wrapped("Some").into_iter().take(1)).collect(),
        "Result" if !arguments.is_empty() || path.ends_with("fmt::Result") => wrapped("Ok"),
        _ => Vec::new(),
    }
}

fn setting(node: Node, source: &[u8]) -> Setting {
    let mut attributes: Vec<Node> = Vec::new();
    let kind = node.kind();
    let can_have_attributes = kind.ends_with("_item") || kind.ends_with("_statement") || kind.ends_with("_declaration");
    if can_have_attributes || matches!(kind, "block" | "if_expression" | "match_expression" | "call_expression") {
        let before = std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling);
        attributes.extend(
            before
                .take_while(|other| other.kind() == "attribute_item" || other.is_extra())
                .filter(|other| !other.is_extra()),
        );
    }
    if matches!(kind, "source_file" | "declaration_list" | "match_arm" | "field_initializer") {
        let own =
            if kind == "match_arm" || kind == "field_initializer" { "attribute_item" } else { "inner_attribute_item" };
        attributes.extend(children(node).into_iter().filter(|child| child.kind() == own));
    }
    let mut conditions = Vec::new();
    for attribute in attributes.iter().filter_map(|item| item.named_child(0)) {
        let name = attribute.named_child(0).map_or("", |name| text(name, source));
        let arguments = field(attribute, "arguments", source);
        let only_in_tests = arguments == "(test)"
            || (arguments.starts_with("(all(")
                && arguments.split(['(', ',', ')', ' ']).any(|word| word == "test")
                && !arguments.contains("not(test"));
        match name {
            "cfg" if only_in_tests => return Setting::Skip,
            "cfg" => conditions.push(format!("all{arguments}")),
            "bench" | "mutants::skip" | "automatically_derived" => return Setting::Skip,
            _ if name.ends_with("test") => return Setting::Skip,
            _ => {}
        }
    }
    let is_constant_function = || {
        children(node).iter().any(|part| part.kind() == "function_modifiers" && text(*part, source).contains("const"))
    };
    match kind {
        "impl_item" if field(node, "trait", source).ends_with("Debug") => Setting::Skip,
        _ if !conditions.is_empty() => Setting::Conditional(conditions),
        "const_item" | "static_item" | "const_block" => Setting::Constant,
        "function_item" if is_constant_function() => Setting::Constant,
        _ => Setting::Ordinary,
    }
}
