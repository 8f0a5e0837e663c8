//! Splits a file of tests into the tests and what they share, as tokens, so that comments and layout do not count.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use crate::mutation::SourceFile;
use crate::mutation::languages::Language;
use crate::mutation::languages::table::{children, field, text};

const GROUPS: [&str; 4] = ["class_definition", "class_declaration", "mod_item", "namespace_declaration"];
/// Statements that do nothing but give names to things.
const BINDINGS: [&str; 14] = [
    "import_statement",
    "import_from_statement",
    "import_declaration",
    "use_declaration",
    "lexical_declaration",
    "variable_declaration",
    "assignment",
    "function_definition",
    "function_declaration",
    "function_item",
    "const_item",
    "static_item",
    "struct_item",
    "enum_item",
];
/// The fields of a binding that hold what is named, and not the name.
const NAMED: [&str; 9] =
    ["module_name", "source", "path", "value", "right", "body", "parameters", "return_type", "type"];

#[derive(Default)]
pub struct Outline {
    /// The tokens of each test, by its groups and its name. Namesakes are joined.
    pub tests: BTreeMap<(String, String), String>,
    /// Whether the tests are calls with a title, which may be made up as they run, and not functions.
    pub has_titles: bool,
    /// Everything else, in order.
    pub shared: Vec<Shared>,
    pub groups: HashSet<String>,
    /// Python's variables and Rust's statics, in which one test may leave something for another.
    pub variables: Vec<String>,
    /// Rust's doc comments, which may hold tests.
    pub docs: String,
}

#[derive(PartialEq)]
pub struct Shared {
    pub group: String,
    /// The name that it binds, if that is all it does.
    pub name: Option<String>,
    pub tokens: String,
}

impl Outline {
    /// None for a file that is not code, or does not parse.
    pub fn of(path: &str, bytes: &[u8]) -> Option<Self> {
        let source = crate::text::unix_lines(&crate::text::decode(bytes)).into_owned();
        let file = SourceFile::new(path, source.clone().into_bytes());
        let tree = file.parse().filter(|tree| !tree.root_node().has_error() && str::from_utf8(bytes).is_ok())?;
        let mut outline = Self::default();
        outline.visit(tree.root_node(), "", file.language?, &file.bytes);
        let docs = source.lines().map(str::trim).filter(|line| line.starts_with("///") || line.starts_with("//!"));
        outline.docs = docs.filter(|_| path.ends_with(".rs")).collect();
        Some(outline)
    }

    /// How often a name is used, in the tests and in what they share.
    pub fn uses(&self, name: &str) -> usize {
        let all = self.tests.values().chain(self.shared.iter().map(|shared| &shared.tokens));
        all.flat_map(|tokens| words(tokens)).filter(|word| *word == name).count()
    }

    fn visit(&mut self, body: Node, group: &str, language: &Language, source: &[u8]) {
        self.groups.insert(group.to_owned());
        let mut attributes = String::new();
        for whole in children(body).into_iter().filter(|node| node.is_named() && !node.is_extra()) {
            if whole.kind() == "attribute_item" {
                attributes += &tokens(whole, None, source);
                continue;
            }
            let attributes = std::mem::take(&mut attributes);
            let inside = whole.named_child(0).filter(|_| whole.kind() == "expression_statement");
            let node = whole.child_by_field_name("definition").or(inside).unwrap_or(whole);
            let all = |without| format!("{attributes}{}", tokens(whole, without, source));
            let (name, title) = (field(node, "name", source), titled_call(node, source));
            let inner = match title {
                Some((_, callback)) => callback,
                None => node.child_by_field_name("body").filter(|_| GROUPS.contains(&node.kind())),
            };
            let name = title.map_or(name, |(title, _)| title);
            if let Some(inner) = inner {
                let group = format!("{group}/{name}");
                self.shared.push(Shared { group: group.clone(), name: None, tokens: all(Some(inner)) });
                self.visit(inner, &group, language, source);
            } else if title.is_some()
                || (language.functions.contains(&node.kind()) && is_test(name, &all(node.child_by_field_name("body"))))
            {
                self.has_titles |= title.is_some();
                *self.tests.entry((group.to_owned(), name.to_owned())).or_default() += &all(None);
            } else if node.kind() != "string" {
                // A runner finds members, decorated functions and hooks by itself.
                let is_plain =
                    whole.kind() != "decorated_definition" && (group.is_empty() || language.name != "python");
                let (names, rest) = binding(node, source).filter(|_| is_plain).unwrap_or_default();
                let variable = match node.kind() {
                    "assignment" => field(node, "left", source),
                    "static_item" => name,
                    _ => "",
                };
                self.variables.extend(words(variable).map(str::to_owned));
                let shared = |name, tokens| Shared { group: group.to_owned(), name, tokens };
                self.shared.extend(names.is_empty().then(|| shared(None, all(None))));
                self.shared.extend(names.into_iter().map(|name| shared(Some(name), format!("{attributes}{rest}"))));
            }
        }
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

fn is_test(name: &str, header: &str) -> bool {
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\[|@|::) (\( )*(test|rstest|test_case|\w*Test|Fact|Theory) ").unwrap());
    (name.to_lowercase().starts_with("test") || MARK.is_match(header)) && !header.contains(" fixture ")
}

/// The title of a JavaScript test or group, and the body of the group.
fn titled_call<'a>(node: Node<'a>, source: &'a [u8]) -> Option<(&'a str, Option<Node<'a>>)> {
    let arguments = node.child_by_field_name("arguments").filter(|_| node.kind() == "call_expression")?;
    let callback = arguments.named_child(arguments.named_child_count().checked_sub(1)?.try_into().ok()?)?;
    let title = text(arguments.named_child(0)?, source);
    match words(field(node, "function", source)).next()? {
        "it" | "test" | "tape" | "specify" => Some((title, None)),
        "describe" | "context" | "suite" => {
            Some((title, Some(callback.child_by_field_name("body").filter(|body| body.kind() == "statement_block")?)))
        }
        _ => None,
    }
}

/// The names that a statement binds, and its other tokens. None if it may do more.
fn binding(statement: Node, source: &[u8]) -> Option<(Vec<String>, String)> {
    static HOOK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)^(set_?up|tear_?down|pytest|init$|__)").unwrap());
    let (mut names, mut rest) = (Vec::new(), String::new());
    let mut open = vec![(statement, None)];
    BINDINGS.contains(&statement.kind()).then_some(())?;
    while let Some((node, role)) = open.pop() {
        match (node.kind(), text(node, source)) {
            _ if node.is_extra() => {}
            _ if role.is_some_and(|role| NAMED.contains(&role)) => rest += &tokens(node, None, source),
            ("attribute" | "subscript" | "*", _) => return None,
            (kind, name) if kind.contains("identifier") && node.child_count() == 0 => names.push(name.to_owned()),
            ("," | "(" | ")" | "{" | "}", _) => {}
            (_, token) if node.child_count() == 0 => rest += &format!("{token} "),
            _ => {
                let roles = (0..).map(|position| node.field_name_for_child(position));
                open.extend(children(node).into_iter().zip(roles).collect::<Vec<_>>().into_iter().rev());
            }
        }
    }
    let is_import = statement.kind() == "import_statement";
    (is_import || !names.iter().any(|name| HOOK.is_match(name))).then_some((names, rest))
}

/// Brackets stand for blocks, which white space alone may mark.
fn tokens(top: Node, without: Option<Node>, source: &[u8]) -> String {
    let (mut tokens, mut open) = (String::new(), vec![Some(top)]);
    while let Some(next) = open.pop() {
        let token = match next {
            None => ")",
            Some(node) if node.is_extra() || Some(node) == without => continue,
            Some(node) if node.child_count() == 0 || node.kind().contains("string") => text(node, source),
            Some(node) => {
                let is_block = node.kind() == "block" || node.kind().ends_with("statement");
                open.extend(is_block.then_some(None));
                open.extend(children(node).into_iter().rev().map(Some));
                if is_block { "(" } else { continue }
            }
        };
        tokens.extend([token, " "]);
    }
    tokens
}
