//! The faults that fit one node of a syntax tree.

use std::ops::Range;
use std::sync::Arc;

use tree_sitter::Node;

use crate::mutation::languages::Language;
use crate::mutation::languages::table::{children, text};
use crate::mutation::mutant::{Host, Mutant, SourceFile};

/// An operator, what it can become, and the name of that fault.
#[rustfmt::skip]
const SWAPS: &[(&str, &str, &str)] = &[
    ("==", "!=", "comparison"), ("!=", "==", "comparison"), ("===", "!==", "comparison"), ("!==", "===", "comparison"),
    ("<", ">=", "comparison"), (">=", "<", "comparison"), (">", "<=", "comparison"), ("<=", ">", "comparison"),
    ("is", "is not", "comparison"), ("is not", "is", "comparison"), ("not in", "in", "comparison"), ("in", "not in", "comparison"),
    ("<", "<=", "boundary"), ("<=", "<", "boundary"), (">", ">=", "boundary"), (">=", ">", "boundary"),
    ("+", "-", "arithmetic"), ("+", "*", "arithmetic"), ("-", "+", "arithmetic"), ("-", "/", "arithmetic"),
    ("*", "+", "arithmetic"), ("*", "/", "arithmetic"), ("/", "*", "arithmetic"), ("/", "%", "arithmetic"),
    ("%", "/", "arithmetic"), ("%", "+", "arithmetic"), ("//", "*", "arithmetic"), ("**", "*", "arithmetic"),
    ("&", "|", "bitwise"), ("|", "&", "bitwise"), ("^", "&", "bitwise"), ("<<", ">>", "bitwise"), (">>", "<<", "bitwise"),
    ("&&", "||", "logical"), ("||", "&&", "logical"), ("and", "or", "logical"), ("or", "and", "logical"),
    ("+=", "-=", "assignment"), ("+=", "*=", "assignment"), ("-=", "+=", "assignment"), ("*=", "+=", "assignment"),
    ("*=", "/=", "assignment"), ("/=", "*=", "assignment"), ("%=", "/=", "assignment"), ("|=", "&=", "assignment"),
    ("&=", "|=", "assignment"), ("^=", "|=", "assignment"), ("<<=", ">>=", "assignment"), (">>=", "<<=", "assignment"),
];

pub struct Faults<'a> {
    pub file: &'a Arc<SourceFile>,
    pub language: &'static Language,
    /// From the root down to the node's parent.
    pub ancestors: &'a [Node<'a>],
    pub found: Vec<Mutant>,
}

impl<'a> Faults<'a> {
    pub fn of(mut self, node: Node<'a>) -> Vec<Mutant> {
        let (language, kind) = (self.language, node.kind());
        if language.binary.contains(&kind) || language.assignments.contains(&kind) {
            self.operators(node);
        } else if language.unary.contains(&kind) {
            self.unary(node);
        } else if language.integers.contains(&kind) {
            self.integer(node);
        } else if matches!(kind, "true" | "false" | "boolean_literal") {
            let flipped = match self.text(node) {
                "true" => "false",
                "false" => "true",
                "True" => "False",
                "False" => "True",
                _ => return self.found,
            };
            let is_endless_loop = self.ancestors.iter().rev().take(2).any(|above| above.kind().starts_with("while"));
            if !is_endless_loop {
                self.add(node.byte_range(), flipped, "boolean", Some(self.chain(node)));
            }
        } else if language.branches.contains(&kind) {
            self.condition(node, &language.truth);
        } else if language.loops.contains(&kind) {
            self.condition(node, &language.truth[..1]);
        } else if language.calls.contains(&kind) {
            self.call(node);
        } else if language.functions.contains(&kind) {
            self.result(node);
        }
        self.found
    }

    fn text(&self, node: Node) -> &'a str {
        text(node, &self.file.bytes)
    }

    fn add(&mut self, range: Range<usize>, replacement: &str, operator: &'static str, host: Option<Host>) {
        // Space keeps the new text from fusing with its neighbours, as `a+-b` would into `a--b`.
        let fuses = |a: Option<&u8>, b: Option<&u8>| {
            let both = |class: fn(&u8) -> bool| a.is_some_and(class) && b.is_some_and(class);
            both(|c| c.is_ascii_alphanumeric() || *c == b'_') || both(|c| b"+-*/&|<>=!%".contains(c))
        };
        let (before, after) = (self.file.bytes[..range.start].last(), self.file.bytes.get(range.end));
        let new = replacement.as_bytes();
        let gap = |needed: bool| if needed { " " } else { "" };
        let padded =
            format!("{}{replacement}{}", gap(fuses(before, new.first().or(after))), gap(fuses(new.last(), after)));
        self.found.push(Mutant { host, ..Mutant::new(self.file, range, padded.into_bytes(), operator) });
    }

    fn chain(&self, node: Node) -> Host {
        let is_operation =
            |above: &&Node| self.language.binary.contains(&above.kind()) || self.language.unary.contains(&above.kind());
        Host::Expression(self.ancestors.iter().rev().take_while(is_operation).last().unwrap_or(&node).byte_range())
    }

    /// A statement can be switched only where a compound statement may stand.
    fn statement(&self, node: Node) -> Option<Host> {
        let line_end = self.file.line_at(node.end_byte()).1.end;
        let alone = self.file.indent_at(node.start_byte()).is_some()
            && !self.file.bytes[node.end_byte()..line_end].contains(&b';');
        (alone || self.language.name != "python").then(|| Host::Statement(node.byte_range()))
    }

    fn operators(&mut self, node: Node<'a>) {
        let parts = children(node);
        let is_text = |part: &Node| {
            part.kind().contains("string")
                || part.kind().starts_with("list")
                || self.text(*part).starts_with(['&', '"'])
        };
        let joins_text = parts.iter().filter(|part| part.is_named()).any(|part| {
            is_text(part)
                || (part.kind() == node.kind()
                    && children(*part).iter().any(|inner| inner.is_named() && is_text(inner)))
        });
        let is_one = |part: Option<&Node>| part.is_some_and(|part| matches!(self.text(*part), "1" | "1.0"));
        let by_one = is_one(parts.last());
        let host = if node.kind() == "augmented_assignment" { self.statement(node) } else { Some(self.chain(node)) };
        for token in parts.iter().filter(|part| !part.is_named() && !self.language.overloaded.contains(&part.kind())) {
            for (from, to, operator) in SWAPS.iter().filter(|(from, ..)| *from == token.kind()) {
                let is_sum = matches!(*operator, "arithmetic" | "assignment");
                let no_such_operator = *from == "in" && self.language.name != "python";
                // `x * 1` to `x / 1` changes nothing.
                let equivalent = by_one && matches!((*from, *to), ("*", "/") | ("/", "*"));
                if !(is_sum && joins_text || no_such_operator || equivalent) {
                    self.add(token.byte_range(), to, operator, host.clone());
                }
            }
        }
    }

    fn unary(&mut self, node: Node<'a>) {
        let parts = children(node);
        let [first, second] = parts[..] else { return };
        let host = Some(self.chain(node));
        match (first.kind(), second.kind()) {
            ("!" | "not" | "-", _) => self.add(first.start_byte()..second.start_byte(), "", "negation", host),
            ("++", _) => self.add(first.byte_range(), "--", "increment", host),
            ("--", _) => self.add(first.byte_range(), "++", "increment", host),
            (_, "++") => self.add(second.byte_range(), "--", "increment", host),
            (_, "--") => self.add(second.byte_range(), "++", "increment", host),
            _ => {}
        }
    }

    fn integer(&mut self, node: Node<'a>) {
        let written = self.text(node).replace('_', "");
        let (radix, prefix, rest) = match written.get(..2) {
            Some(prefix @ ("0x" | "0X")) => (16, prefix, &written[2..]),
            _ => (10, "", &written[..]),
        };
        let (digits, suffix) = rest.split_at(rest.find(|c: char| !c.is_digit(radix)).unwrap_or(rest.len()));
        let is_octal = radix == 10 && digits.len() > 1 && digits.starts_with('0');
        let is_whole = suffix.is_empty() || suffix.starts_with(['u', 'i', 'U', 'l', 'L', 'n']);
        let Some(value) = u64::from_str_radix(digits, radix).ok().filter(|_| is_whole && !is_octal) else { return };
        // One more than 255, say, would not fit its type.
        let is_largest = value >= 127
            && (value & value.wrapping_add(1) == 0 || value.is_power_of_two() && value.trailing_zeros() % 8 == 7);
        let other = if value == 1 || is_largest { value - 1 } else { value + 1 };
        let other = if radix == 16 { format!("{prefix}{other:x}{suffix}") } else { format!("{other}{suffix}") };
        let divides = node.prev_sibling().is_some_and(|before| matches!(before.kind(), "/" | "%"));
        if !(value == 1 && divides) {
            self.add(node.byte_range(), &other, "integer", Some(self.chain(node)));
        }
    }

    fn condition(&mut self, node: Node<'a>, values: &[&str]) {
        let python_ternary = (node.kind() == "conditional_expression")
            .then(|| children(node).into_iter().skip_while(|part| part.kind() != "if").nth(1));
        let Some(mut condition) = node.child_by_field_name("condition").or(python_ternary.flatten()) else { return };
        let parts = |node| children(node).into_iter().filter(|it| it.is_named() && !it.is_extra()).collect::<Vec<_>>();
        while matches!(condition.kind(), "parenthesized_expression" | "condition_clause")
            && let [only] = parts(condition)[..]
        {
            condition = only;
        }
        // A condition that binds a name cannot go.
        let written = self.text(condition);
        let binds = matches!(condition.kind(), "let_condition" | "let_chain" | "declaration" | "condition_clause")
            || written.contains(":=");
        let is_constant = self.language.truth.contains(&written) || written.is_empty() || written == ";";
        if !binds && !is_constant && !written.contains("cfg!") {
            values.iter().for_each(|value| {
                self.add(condition.byte_range(), value, "condition", Some(Host::Expression(condition.byte_range())))
            });
        }
    }

    fn call(&mut self, node: Node<'a>) {
        let mut above = self
            .ancestors
            .iter()
            .rev()
            .skip_while(|above| matches!(above.kind(), "await" | "await_expression" | "try_expression"));
        let (Some(holder), Some(outer)) = (above.next(), above.next()) else { return };
        let statement = if holder.kind() == "expression_statement" { *holder } else { node };
        let declares = self.language.name == "ruby"
            && (node.next_named_sibling().is_none() || matches!(outer.kind(), "class" | "module"));
        let is_constructor = self.text(node).starts_with("super(") && self.language.name != "python";
        if self.language.statements.contains(&holder.kind())
            && !declares
            && !is_constructor
            && outer.kind() != "for_clause"
        {
            self.add(statement.byte_range(), self.language.nothing, "call", self.statement(statement));
        }
    }

    fn result(&mut self, function: Node<'a>) {
        let blocks = ["block", "statement_block", "compound_statement", "body_statement"];
        let Some(body) = function.child_by_field_name("body").filter(|body| blocks.contains(&body.kind())) else {
            return;
        };
        let body = body.named_child(0).filter(|inner| inner.kind() == "statement_list").unwrap_or(body);
        let is_preamble = |part: &Node| {
            let is_docstring = part.kind() == "expression_statement"
                && part.named_child(0).is_some_and(|only| only.kind() == "string");
            !part.is_named() || part.is_extra() || is_docstring || part.kind() == "inner_attribute_item"
        };
        let statements: Vec<Node> = children(body).into_iter().filter(|part| !is_preamble(part)).collect();
        let Some(first) = statements.first() else { return };
        let bare = |statement: &str| statement.trim_start_matches("return").trim_matches([' ', ';']).to_owned();
        for value in (self.language.results)(function, &self.file.bytes) {
            if statements.len() == 1
                && (value.is_empty()
                    || bare(self.text(*first)) == value
                    || self.text(*first).starts_with("unreachable!"))
            {
                continue;
            }
            let statement = self.language.early_return.replace(" {}", format!(" {value}").trim_end());
            let line_end =
                if self.file.bytes[self.file.line_at(first.start_byte()).1].ends_with(b"\r\n") { "\r\n" } else { "\n" };
            let (inserted, host) = match self.file.indent_at(first.start_byte()) {
                Some(indent) => (format!("{statement}{line_end}{indent}"), Some(Host::Insertion)),
                None => (
                    format!("{}; ", statement.trim_end_matches(';')),
                    (self.language.name != "python").then_some(Host::Insertion),
                ),
            };
            self.add(first.start_byte()..first.start_byte(), &inserted, "result", host);
        }
    }
}
