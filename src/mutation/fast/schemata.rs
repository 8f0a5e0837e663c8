//! Rewrites a file so that each of its mutants can be switched on at run time.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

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
}

pub struct Rewritten {
    pub text: Vec<u8>,
    /// Where each site stands in the text, inner ones first, and where each mutant's arm does.
    pub sites: Vec<(usize, Range<usize>)>,
    pub arms: Vec<(usize, Range<usize>)>,
}

/// `sites` are those of one file. `switch` gives the call that returns a site's active arm.
pub fn rewrite(sites: &[Site], mutants: &[Mutant], dialect: &Dialect, switch: &dyn Fn(&Site) -> String) -> Rewritten {
    let out = Rewritten { text: Vec::new(), sites: Vec::new(), arms: Vec::new() };
    let mut writer = Writer { file: &sites[0].file, mutants, dialect, switch, rest: sites, out };
    writer.code(0..sites[0].file.bytes.len());
    writer.out
}

struct Writer<'a> {
    file: &'a SourceFile,
    mutants: &'a [Mutant],
    dialect: &'a Dialect,
    switch: &'a dyn Fn(&Site) -> String,
    rest: &'a [Site],
    out: Rewritten,
}

impl Writer<'_> {
    fn code(&mut self, range: Range<usize>) {
        let mut done = range.start;
        while let Some((site, rest)) = self.rest.split_first().filter(|(site, _)| site.range.start < range.end) {
            self.rest = rest;
            self.out.text.extend(&self.file.bytes[done..site.range.start]);
            self.site(site);
            done = site.range.end;
        }
        self.out.text.extend(&self.file.bytes[done..range.end]);
    }

    fn site(&mut self, site: &Site) {
        let start = self.out.text.len();
        let templates = if site.is_expression { self.dialect.expression } else { self.dialect.statement };
        let line_break = format!("\n{}", self.file.indent_at(site.range.start).unwrap_or_default());
        let switch = (self.switch)(site);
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
