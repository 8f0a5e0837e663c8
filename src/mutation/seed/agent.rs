//! The agent seeder: one fault an attempt, made in a copy, and checked before it counts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use super::sources::{Sources, Wanted};
use crate::mutation::languages::table::children;
use crate::mutation::mutant::{Mutant, SourceFile};
use crate::process::{self, Request};
use crate::progress::Progress;
use crate::sandbox::Workspace;
use crate::{interrupt, text};

pub struct AgentSeeder<'a> {
    pub command: String,
    pub timeout: Duration,
    pub test: &'a str,
    pub root: &'a Path,
    pub wanted: &'a Wanted<'a>,
    /// Under `scope: changed`, the lines that may be edited.
    pub lines: Option<&'a BTreeMap<String, BTreeSet<usize>>>,
}

#[derive(Default)]
pub struct Seeded {
    /// Each with its attempt, from 0.
    pub mutants: Vec<(usize, Mutant)>,
    /// Why each other attempt gave none.
    pub refusals: Vec<String>,
}

impl AgentSeeder<'_> {
    pub fn seed(&self, workspace: &mut Workspace, attempts: &[usize]) -> io::Result<Seeded> {
        let progress = Progress::counting("Seeding faults", attempts.len());
        let mut seeded = Seeded::default();
        let everything = Wanted::new(self.root, &[], &[]).list();
        for &attempt in attempts.iter().take_while(|_| !interrupt::requested()) {
            let request =
                Request { stdin: Some(self.prompt(&seeded)), ..workspace.request(&self.command, self.timeout) };
            let output = process::run(&request)?;
            let after: BTreeMap<String, Option<Vec<u8>>> = workspace.differences();
            let added = Wanted::new(workspace.root(), &[], &[])
                .list()
                .into_iter()
                .find(|path| everything.binary_search(path).is_err() && Sources::is_code(path));
            workspace.reset()?;
            let checked = match added {
                _ if output.ending.is_no_answer() || (after.is_empty() && !output.succeeded()) => {
                    Err(format!("the agent {}{}", output.ending, text::head(&output.detail(), 200)))
                }
                Some(path) => Err(format!("it added {path}")),
                None => self.check(after, &everything, &seeded),
            };
            match checked {
                Ok(mutant) => seeded.mutants.push((attempt, mutant)),
                Err(why) => seeded.refusals.push(format!("attempt #{attempt} gave no mutant: {why}")),
            }
            progress.step();
        }
        Ok(seeded)
    }

    fn prompt(&self, seeded: &Seeded) -> String {
        let mut prompt = format!(
            "You are the MUTATION SEEDER for this project.\n\n\
             Bring one small bug into one source file: the kind of slip that changes behaviour and still compiles, such as a \
             wrong comparison or constant. We will then see whether `{}` notices it.\n\
             Leave tests, comments and .ratchet alone. Add no file, run no command, and explain nothing.\n",
            self.test.trim()
        );
        for (path, lines) in self.lines.into_iter().flatten().filter(|(_, lines)| !lines.is_empty()) {
            prompt += &format!("You may edit only changed lines, such as these of {path}: {lines:?}\n");
        }
        if !seeded.mutants.is_empty() {
            prompt += "\nThese faults exist already, so choose another:\n";
            prompt.extend(seeded.mutants.iter().map(|(_, mutant)| mutant.diff()));
        }
        prompt
    }

    fn check(
        &self,
        after: BTreeMap<String, Option<Vec<u8>>>,
        product: &[String],
        seeded: &Seeded,
    ) -> Result<Mutant, String> {
        let mut edits = after.into_iter();
        let (path, content) = edits.next().ok_or("it changed nothing")?;
        if let Some((other, _)) = edits.next() {
            return Err(format!("it edited several files, {path} and {other} among them"));
        }
        let is_prose = crate::source::has_extension(&path, &["md", "rst", "txt", "adoc"]);
        if !self.wanted.has(&path) || product.binary_search(&path).is_err() || is_prose {
            return Err(format!("{path} is not product code that this invariant covers"));
        }
        let before = SourceFile::new(&path, fs::read(self.root.join(&path)).map_err(|error| error.to_string())?);
        let after = SourceFile::new(&path, content.ok_or(format!("it deleted {path}"))?);
        if after.breaks_syntax_of(&before) || (bash_refuses(&after) && !bash_refuses(&before)) {
            return Err(format!("{path} no longer parses"));
        }
        if tokens(&before) == tokens(&after) {
            return Err("it changed only comments or white space".to_owned());
        }
        let mutant = Mutant::between(&before, &after.bytes);
        let same = |other: &Mutant| {
            other.file.path == path && tokens(&SourceFile::new(&path, other.applied())) == tokens(&after)
        };
        if let Some((attempt, _)) = seeded.mutants.iter().find(|(_, other)| same(other)) {
            return Err(format!("it repeats attempt #{attempt}"));
        }
        let span = mutant.span();
        if self.lines.is_some_and(|lines| {
            lines.get(&path).is_none_or(|lines| lines.range(span.line..=span.end_line).next().is_none())
        }) {
            return Err(format!("{path}:{} is not a changed line", span.line));
        }
        Ok(mutant)
    }
}

fn bash_refuses(file: &SourceFile) -> bool {
    let check = || {
        let request = Request::new("bash -n", Path::new("/"), Path::new("/"), Duration::from_secs(30));
        process::run(&Request { stdin: Some(String::from_utf8_lossy(&file.bytes).into_owned()), ..request })
    };
    crate::source::has_extension(&file.path, &["sh", "bash"]) && check().is_ok_and(|output| !output.succeeded())
}

/// The code without comments and layout. With no grammar, a comment is guessed from its usual markers.
fn tokens(file: &SourceFile) -> Vec<String> {
    let Some(tree) = file.parse() else {
        let code = |line: &str| {
            let line = [" #", " //"]
                .iter()
                .fold(line, |line, marker| line.split_once(marker).map_or(line, |(code, _)| code))
                .trim();
            (!line.is_empty() && !["#", "//", "-- "].iter().any(|marker| line.starts_with(marker)))
                .then(|| line.to_owned())
        };
        return String::from_utf8_lossy(&file.bytes).lines().filter_map(code).collect();
    };
    let (mut tokens, mut open) = (Vec::new(), vec![(tree.root_node(), 0)]);
    while let Some((node, depth)) = open.pop() {
        let is_docstring =
            node.kind() == "expression_statement" && node.named_child(0).is_some_and(|only| only.kind() == "string");
        if node.kind().contains("comment") || is_docstring {
            continue;
        }
        if node.child_count() == 0 || node.kind().contains("string") {
            tokens.push(format!("{depth} {}", String::from_utf8_lossy(&file.bytes[node.byte_range()])));
        } else {
            open.extend(children(node).into_iter().map(|child| (child, depth + 1)));
        }
    }
    tokens
}
