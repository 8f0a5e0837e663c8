//! What the seeder and the harness need to know about a language.

use tree_sitter::Node;

pub type Kinds = &'static [&'static str];

pub struct Language {
    pub name: &'static str,
    pub extensions: &'static [&'static str],
    pub grammar: fn() -> tree_sitter::Language,
    pub line_comment: &'static str,
    /// Node kinds, by the part that they play.
    pub functions: Kinds,
    pub binary: Kinds,
    /// With an operator as their first or last token.
    pub unary: Kinds,
    pub assignments: Kinds,
    pub branches: Kinds,
    pub loops: Kinds,
    pub integers: Kinds,
    pub calls: Kinds,
    /// What a call is directly inside when its result is not used.
    pub statements: Kinds,
    /// Never seeded: types, annotations, patterns, and what builds an error message.
    pub skipped: Kinds,
    /// Operators that mostly do something other than arithmetic here.
    pub overloaded: &'static [&'static str],
    /// How false and true are written.
    pub truth: [&'static str; 2],
    /// A statement that does nothing.
    pub nothing: &'static str,
    /// A statement that leaves a function, with `{}` for the value.
    pub early_return: &'static str,
    /// Values that a function could return in place of its own.
    pub results: fn(Node, &[u8]) -> Vec<String>,
    /// What surrounds a node: more reasons to leave it alone, or a condition on its being compiled.
    pub setting: fn(Node, &[u8]) -> Setting,
    /// Text that breaks the build if, and only if, the expression that it replaces is compiled.
    pub poison: Option<&'static str>,
    /// Matches what the compiler or interpreter prints for code that it refuses.
    pub refusal: &'static str,
}

#[derive(Default)]
pub enum Setting {
    #[default]
    Ordinary,
    Skip,
    /// Evaluated while compiling, so no switch can be read there.
    Constant,
    /// Compiled only under these conditions.
    Conditional(Vec<String>),
}

/// The parts that the languages of C's family share.
pub const BRACES: Language = Language {
    name: "",
    extensions: &[],
    grammar: || tree_sitter_c::LANGUAGE.into(),
    line_comment: "//",
    functions: &[],
    binary: &["binary_expression"],
    unary: &["unary_expression", "update_expression"],
    assignments: &["assignment_expression"],
    branches: &["if_statement", "conditional_expression", "ternary_expression"],
    loops: &["while_statement", "for_statement", "do_statement"],
    integers: &[],
    calls: &["call_expression"],
    statements: &["expression_statement"],
    skipped: &[],
    overloaded: &[],
    truth: ["false", "true"],
    nothing: "{}",
    early_return: "return {};",
    results: |_, _| Vec::new(),
    setting: |_, _| Setting::Ordinary,
    poison: None,
    refusal: "",
};

pub fn text<'a>(node: Node, source: &'a [u8]) -> &'a str {
    str::from_utf8(&source[node.byte_range()]).unwrap_or_default()
}

pub fn field<'a>(node: Node, name: &str, source: &'a [u8]) -> &'a str {
    node.child_by_field_name(name).map_or("", |child| text(child, source))
}

pub fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

/// The results of a function whose type is written `name`, in the languages that share these names.
pub fn results_of_type(name: &str, truth: [&str; 2]) -> Vec<String> {
    let values: &[&str] = match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "bool" | "boolean" | "_Bool" => &truth,
        "int" | "uint" | "long" | "short" | "unsigned" | "unsigned int" | "size_t" | "float" | "double" | "number" => {
            &["0", "1"]
        }
        "string" | "String" | "std::string" => &["\"\""],
        "error" => &["nil"],
        _ => &[],
    };
    values.iter().map(|value| (*value).to_owned()).collect()
}

/// `value`, if the function returns something itself: where types are not written, nothing else tells.
pub fn result_if_returning(function: Node, functions: Kinds, value: &str) -> Vec<String> {
    let mut open: Vec<Node> = function.child_by_field_name("body").into_iter().collect();
    while let Some(node) = open.pop() {
        if node.kind() == "return_statement" && node.named_child_count() > 0 {
            return vec![value.to_owned()];
        }
        open.extend(children(node).into_iter().filter(|child| !functions.contains(&child.kind())));
    }
    Vec::new()
}
