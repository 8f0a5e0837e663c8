//! Reads a feature file, line by line.

use std::borrow::Cow;
use std::iter::Peekable;
use std::mem::take;

use super::dialect::{Dialect, Heading, StepLine};
use super::scenario::{Examples, Feature, Role, Scenario, Step};
use crate::source::{Source, SourceError};

const MOST_HANDED_DOWN: usize = 64 << 20;

pub fn parse(source: &Source) -> Result<Feature, SourceError> {
    let mut parser = Parser {
        dialect: Cow::Borrowed(Dialect::english()),
        feature: Feature::default(),
        within: None,
        outer: Vec::new(),
        handed_down: 0,
        tags: Vec::new(),
        step_indent: 0,
        in_table: false,
    };
    let mut lines = (1..).zip(source.text.lines()).peekable();
    let mut last = 0;
    while let Some((number, line)) = lines.next() {
        if !line.trim().is_empty() {
            parser.line(number, line, &mut lines).map_err(|message| source.error(Some(number), message))?;
            last = number;
        }
    }
    if !parser.tags.is_empty() {
        return Err(
            source.error(Some(last), "the file ends after a tag; add the scenario that it is for, or remove it")
        );
    }
    Ok(parser.feature)
}

/// What a feature or a rule hands down to its scenarios.
struct Outer {
    tags: Vec<String>,
    background: Vec<Step>,
}

impl Outer {
    /// About how much memory each scenario needs for its copy.
    fn bytes(&self) -> usize {
        let of_steps = self.background.iter().flat_map(|step| {
            [&step.keyword, &step.text].into_iter().chain(&step.docstring).chain(step.table.iter().flatten())
        });
        self.tags.iter().chain(of_steps).map(|text| text.len() + 64).sum()
    }
}

struct Parser {
    dialect: Cow<'static, Dialect>,
    feature: Feature,
    /// The last heading.
    within: Option<Heading>,
    /// The feature, then the rule if there is one.
    outer: Vec<Outer>,
    /// The bytes that the scenarios have got from those.
    handed_down: usize,
    /// Tags that wait for their heading.
    tags: Vec<String>,
    step_indent: usize,
    /// The line before was a table row.
    in_table: bool,
}

impl Parser {
    fn line<'a>(
        &mut self,
        number: usize,
        written: &str,
        rest: &mut Peekable<impl Iterator<Item = (usize, &'a str)>>,
    ) -> Result<(), String> {
        let line = written.trim();
        if let Some(comment) = line.strip_prefix('#') {
            return self.comment(comment);
        }
        let in_table = take(&mut self.in_table);
        if line.starts_with('@') {
            return self.tag_line(line);
        }
        if let Some((heading, name)) = self.dialect.heading(line) {
            // Above the first scenario, "Examples:" is a word in a description.
            let is_prose =
                heading == Heading::Examples && matches!(self.within, Some(Heading::Feature | Heading::Rule));
            if !is_prose {
                return self.heading(heading, name, number);
            }
        }
        if !self.tags.is_empty() {
            return Err("a tag must be followed by a Feature, Rule, Scenario or Examples line".to_owned());
        }
        let indent = indent_of(written);
        let has_step = self.last_step().is_some();
        match self.within {
            None => return Err(self.prose_error(line, "the file must begin with a line such as `Feature: Name`")),
            Some(Heading::Feature | Heading::Rule) => {}
            Some(Heading::Examples) => {
                let table = &mut self.scenario().examples.last_mut().expect("its heading made one").table;
                if line.starts_with('|') {
                    return add_row(table, line);
                } else if !table.is_empty() || self.dialect.step(line).is_some_and(|step| step.exact) {
                    return Err(self.prose_error(line, "expected a table row, more Examples or the next Scenario"));
                }
            }
            Some(Heading::Background | Heading::Scenario | Heading::Outline) => {
                let continues = has_step && indent > self.step_indent;
                // In another letter case, a keyword is an ordinary word wherever prose is as likely.
                let is_step = |step: &StepLine| step.exact || (!continues && (has_step || step.role.is_some()));
                if let Some(StepLine { keyword, role, text, .. }) = self.dialect.step(line).filter(is_step) {
                    let (keyword, text) = (keyword.to_owned(), text.to_owned());
                    let role = role.or(self.last_step().map(|step| step.role)).unwrap_or(Role::Unknown);
                    let step = Step { keyword, role, text, line: number, table: Vec::new(), docstring: None };
                    self.steps().expect("the heading takes steps").push(step);
                    self.step_indent = indent;
                    return Ok(());
                }
                if has_step {
                    return self.after_step(written, in_table, continues, rest);
                }
                if let Some(keyword) = self.dialect.misspelt_step(line) {
                    return Err(format!("this step would be read as a description; did you mean `{keyword}`?"));
                }
            }
        }
        let steps_follow = rest.peek().is_some_and(|(_, next)| self.dialect.step(next.trim()).is_some_and(|s| s.exact));
        let bare = self.dialect.heading_without_colon(line).filter(|_| steps_follow);
        match self.dialect.misspelt_heading(line, false).or(bare) {
            Some(keyword) => Err(format!("this heading would be read as a description; did you mean `{keyword}:`?")),
            None => Ok(()),
        }
    }

    fn comment(&mut self, comment: &str) -> Result<(), String> {
        if let Some((key, language)) = comment.split_once(':')
            && key.trim() == "language"
            && self.within.is_none()
        {
            let unknown = || format!("unknown language `{}`; use a code such as en, fr or de", language.trim());
            self.dialect = Cow::Owned(Dialect::named(language.trim()).ok_or_else(unknown)?);
        }
        Ok(())
    }

    fn tag_line(&mut self, line: &str) -> Result<(), String> {
        for word in line.split_whitespace().take_while(|word| !word.starts_with('#')) {
            if !word.starts_with('@') {
                return Err("a tag cannot hold a space; begin each tag with @".to_owned());
            }
            self.tags.extend(word.split('@').filter(|tag| !tag.is_empty()).map(|tag| format!("@{tag}")));
        }
        Ok(())
    }

    fn heading(&mut self, heading: Heading, name: &str, line: usize) -> Result<(), String> {
        let tags = take(&mut self.tags);
        if matches!(heading, Heading::Scenario | Heading::Outline) {
            self.handed_down += self.outer.iter().map(Outer::bytes).sum::<usize>();
            if self.handed_down > MOST_HANDED_DOWN {
                return Err("the Background and tags, once for each scenario, are over the limit of 64 MiB; shorten \
                            them, or split the file"
                    .to_owned());
            }
        }
        match (heading, self.within) {
            (Heading::Feature, None) => {
                self.feature.name = name.to_owned();
                self.outer.push(Outer { tags, background: Vec::new() });
            }
            (Heading::Feature, _) => {
                return Err("a file holds one Feature; move this one to a file of its own".to_owned());
            }
            (_, None) => return Err("the file must begin with a line such as `Feature: Name`".to_owned()),
            (Heading::Rule, _) => {
                self.outer.truncate(1);
                self.outer.push(Outer { tags, background: Vec::new() });
            }
            (Heading::Background, Some(Heading::Feature | Heading::Rule)) if tags.is_empty() => {}
            (Heading::Background, _) => {
                return Err(
                    "a Background comes once, with no tags, before the scenarios of its Feature or Rule".to_owned()
                );
            }
            (Heading::Scenario | Heading::Outline, _) => self.feature.scenarios.push(Scenario {
                name: name.to_owned(),
                line,
                tags: self.outer.iter().flat_map(|outer| outer.tags.iter().cloned()).chain(tags).collect(),
                background: self.outer.iter().flat_map(|outer| outer.background.iter().cloned()).collect(),
                is_outline: heading == Heading::Outline,
                ..Scenario::default()
            }),
            (Heading::Examples, Some(Heading::Background)) => {
                return Err("Examples belong to a Scenario Outline, not to a Background".to_owned());
            }
            (Heading::Examples, _) => self.scenario().examples.push(Examples { tags, table: Vec::new() }),
        }
        self.within = Some(heading);
        Ok(())
    }

    /// A table row, a docstring or more text for the last step.
    fn after_step<'a>(
        &mut self,
        written: &str,
        in_table: bool,
        continues: bool,
        rest: &mut impl Iterator<Item = (usize, &'a str)>,
    ) -> Result<(), String> {
        let line = written.trim();
        let fence = ["\"\"\"", "```"].into_iter().find(|fence| line.starts_with(fence));
        let step = self.last_step().expect("the caller saw one");
        if line.starts_with('|') && (in_table || step.table.is_empty()) {
            add_row(&mut step.table, line)?;
            self.in_table = true;
        } else if let Some(fence) = fence {
            if step.docstring.is_some() {
                return Err("a step takes one docstring; join them, or add a step".to_owned());
            }
            step.docstring = Some(docstring(fence, written.chars().take_while(|c| c.is_whitespace()).count(), rest)?);
        } else if continues && step.table.is_empty() && step.docstring.is_none() {
            step.text.extend([" ", line]);
        } else {
            return Err(self.prose_error(line, "expected a step; to continue the step above, indent this line further"));
        }
        Ok(())
    }

    fn prose_error(&self, line: &str, otherwise: &str) -> String {
        let meant = self.dialect.misspelt_heading(line, self.within.is_none()).or(self.dialect.misspelt_step(line));
        meant.map_or(otherwise.to_owned(), |keyword| format!("unknown keyword; did you mean `{keyword}`?"))
    }

    fn scenario(&mut self) -> &mut Scenario {
        self.feature.scenarios.last_mut().expect("a scenario's heading came first")
    }

    fn steps(&mut self) -> Option<&mut Vec<Step>> {
        match self.within? {
            Heading::Background => self.outer.last_mut().map(|outer| &mut outer.background),
            Heading::Scenario | Heading::Outline => Some(&mut self.scenario().steps),
            _ => None,
        }
    }

    fn last_step(&mut self) -> Option<&mut Step> {
        self.steps()?.last_mut()
    }
}

fn indent_of(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 4 } else { 1 }).sum()
}

fn docstring<'a>(
    fence: &str,
    indent: usize,
    rest: &mut impl Iterator<Item = (usize, &'a str)>,
) -> Result<String, String> {
    let escaped: String = fence.chars().flat_map(|c| ['\\', c]).collect();
    let mut lines = Vec::new();
    for (_, line) in rest {
        if line.trim_start().starts_with(fence) {
            return Ok(lines.join("\n"));
        }
        let margin: usize = line.chars().take(indent).take_while(|c| c.is_whitespace()).map(char::len_utf8).sum();
        lines.push(line[margin..].trim_end().replace(&escaped, fence));
    }
    Err(format!("this docstring is never closed; end it with {fence}"))
}

fn add_row(table: &mut Vec<Vec<String>>, line: &str) -> Result<(), String> {
    let mut cells = Vec::new();
    let mut cell = String::new();
    let mut chars = line.chars().skip(1).peekable();
    while let Some(c) = chars.next() {
        match c {
            '|' => cells.push(take(&mut cell).trim_matches(|c: char| c.is_whitespace() && c != '\n').to_owned()),
            '\\' => cell.push(chars.next_if(|c| "|\\n".contains(*c)).map_or('\\', |c| if c == 'n' { '\n' } else { c })),
            _ => cell.push(c),
        }
    }
    if let Some(first) = table.first().filter(|first| first.len() != cells.len()) {
        let (own, first) = (crate::text::count(cells.len(), "cell"), first.len());
        return Err(format!("this row has {own} and the first has {first}; end each cell with |"));
    }
    table.push(cells);
    Ok(())
}
