//! Rewrites a file so that each of its mutants can be switched on at run time.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use tree_sitter::Node;

use crate::mutation::languages::table::{Setting, children};
use crate::mutation::mutant::{Host, Mutant, SourceFile};

/// A piece of code with several arms. Arm 0 is the original, and arm N is `mutants[N - 1]`.
pub struct Site {
    pub number: usize,
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
    is_expression: bool,
    /// Indexes among all the mutants.
    pub mutants: Vec<usize>,
}

/// The sites of the mutants that are `wanted` and can be switched, each before the sites inside it.
pub fn sites(mutants: &[Mutant], wanted: impl Fn(&Mutant) -> bool) -> Vec<Site> {
    let mut sites = BTreeMap::new();
    for (index, mutant) in mutants.iter().enumerate().filter(|(_, mutant)| wanted(mutant)) {
        let (range, is_expression) = match &mutant.host {
            Some(Host::Expression(range)) => (range.clone(), true),
            Some(Host::Statement(range)) => (range.clone(), false),
            Some(Host::Insertion) => (mutant.range.clone(), false),
            None => continue,
        };
        let order = (&mutant.file.path, range.start, !range.is_empty(), std::cmp::Reverse(range.end), is_expression);
        let site = Site { number: 0, file: mutant.file.clone(), range, is_expression, mutants: Vec::new() };
        sites.entry(order).or_insert(site).mutants.push(index);
    }
    sites.into_values().enumerate().map(|(number, site)| Site { number, ..site }).collect()
}

/// How a language writes a choice: the first arm, a middle arm and the last. `@` is the arm's code, `?!` the test
/// for it, and a line break keeps the indentation.
pub struct Dialect {
    pub expression: [&'static str; 3],
    pub statement: [&'static str; 3],
    /// The original arm of a statement that is only inserted.
    pub nothing: &'static str,
    /// What follows an inserted statement.
    pub separator: &'static str,
    /// The active arm of the site `@`, with `?!` for the runtime.
    pub switch: &'static str,
    /// The statement that counts one pass of a loop, with `?!` for the runtime.
    pub step: &'static str,
}

pub struct Rewritten {
    pub text: Vec<u8>,
    /// Where each site stands in the text, inner ones first, and where each mutant's arm does.
    pub sites: Vec<(usize, Range<usize>)>,
    pub arms: Vec<(usize, Range<usize>)>,
}

/// `sites` are those of one file. `runtime` gives what stands before the name of a runtime function, at an offset.
pub fn rewrite(sites: &[Site], mutants: &[Mutant], dialect: &Dialect, runtime: &dyn Fn(usize) -> String) -> Rewritten {
    let (file, out) = (&sites[0].file, Rewritten { text: Vec::new(), sites: Vec::new(), arms: Vec::new() });
    let mut writer = Writer { file, mutants, dialect, runtime, rest: sites, loops: loop_bodies(file), out };
    writer.code(0..file.bytes.len());
    writer.out
}

/// Where each loop's body begins, in order. A mutant elsewhere can make a loop endless that has no site of its own.
fn loop_bodies(file: &SourceFile) -> Vec<usize> {
    let (Some(language), Some(tree)) = (file.language, file.parse()) else { return Vec::new() };
    let (mut starts, mut open) = (Vec::new(), vec![tree.root_node()]);
    while let Some(node) = open.pop() {
        if matches!((language.setting)(node, &file.bytes), Setting::Skip | Setting::Constant) {
            continue;
        }
        let is_loop = ["for_", "while_", "loop_", "do_"].iter().any(|start| node.kind().starts_with(start));
        let first = node
            .child_by_field_name("body")
            .filter(|body| is_loop && body.kind().ends_with("block"))
            .and_then(|body| body.child(0));
        starts.extend(first.and_then(|first| match first.kind() {
            "{" => Some(first.end_byte()),
            _ => file.indent_at(first.start_byte()).map(|_| first.start_byte()),
        }));
        open.extend(children(node).into_iter().filter(Node::is_named));
    }
    starts.sort_unstable();
    starts
}

struct Writer<'a> {
    file: &'a SourceFile,
    mutants: &'a [Mutant],
    dialect: &'a Dialect,
    runtime: &'a dyn Fn(usize) -> String,
    rest: &'a [Site],
    loops: Vec<usize>,
    out: Rewritten,
}

impl Writer<'_> {
    fn code(&mut self, range: Range<usize>) {
        let mut done = range.start;
        while let Some((site, rest)) = self.rest.split_first().filter(|(site, _)| site.range.start < range.end) {
            self.rest = rest;
            self.copy(done..site.range.start);
            self.site(site);
            done = site.range.end;
        }
        self.copy(done..range.end);
    }

    /// Original code, with a step counted in each loop.
    fn copy(&mut self, range: Range<usize>) {
        let mut done = range.start;
        for start in self.loops.iter().copied().filter(|start| range.start < *start && *start <= range.end) {
            let step = self.dialect.step.replace("?!", &(self.runtime)(start)).replace('\n', &self.line_break(start));
            self.out.text.extend([&self.file.bytes[done..start], step.as_bytes()].concat());
            done = start;
        }
        self.out.text.extend(&self.file.bytes[done..range.end]);
    }

    fn line_break(&self, offset: usize) -> String {
        format!("\n{}", self.file.indent_at(offset).unwrap_or_default())
    }

    fn site(&mut self, site: &Site) {
        let start = self.out.text.len();
        let templates = if site.is_expression { self.dialect.expression } else { self.dialect.statement };
        let line_break = self.line_break(site.range.start);
        let switch =
            self.dialect.switch.replace("?!", &(self.runtime)(site.range.start)).replace('@', &site.number.to_string());
        for arm in 0..=site.mutants.len() {
            let template = templates[if arm == 0 { 0 } else { 1 + usize::from(arm == site.mutants.len()) }];
            let (before, after) = template.split_once('@').expect("a template has a place for the code");
            let fill =
                |part: &str| part.replace("?!", &format!("{switch}=={arm}")).replace('\n', &line_break).into_bytes();
            self.out.text.extend(fill(before));
            match arm.checked_sub(1).map(|position| site.mutants[position]) {
                None if site.range.is_empty() => self.out.text.extend(self.dialect.nothing.bytes()),
                None => self.code(site.range.clone()),
                Some(index) => {
                    let (Mutant { range, replacement, .. }, bytes) = (&self.mutants[index], &self.file.bytes);
                    let code = [&bytes[site.range.start..range.start], replacement, &bytes[range.end..site.range.end]]
                        .concat();
                    let arm_start = self.out.text.len();
                    self.out.text.extend(code.trim_ascii());
                    self.out.arms.push((index, arm_start..self.out.text.len()));
                }
            }
            self.out.text.extend(fill(after));
        }
        self.out.sites.push((site.number, start..self.out.text.len()));
        if site.range.is_empty() {
            self.out.text.extend(self.dialect.separator.replace('\n', &line_break).bytes());
        }
    }
}

pub fn by_file(sites: &[Site]) -> impl Iterator<Item = &[Site]> {
    sites.chunk_by(|a, b| a.file.path == b.file.path)
}
