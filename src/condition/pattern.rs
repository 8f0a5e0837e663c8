//! A regular expression that means what it means in JavaScript, matched in linear time wherever that is possible.

use std::sync::mpsc;
use std::time::Duration;

use regex_automata::hybrid::{LazyStateID, dfa};
use schemars::JsonSchema;
use serde::Deserialize;

/// The most output that is held in memory for something that cannot work on a stream.
pub const WHOLE_LIMIT: usize = 64 << 20;

/// Why a search gave no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Undecided {
    #[error("the pattern was still backtracking at the timeout; write it without look-around or back-references")]
    Backtracking,
    #[error("the output is over the limit of 64 MiB for this kind of check; make the command print less")]
    TooLong,
    #[error("the pattern is too large; write a simpler one")]
    TooLarge,
}

/// A regular expression.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", inline)]
pub enum Pattern {
    Linear(String),
    /// Has look-around, a back-reference or a bare brace, which only JavaScript's syntax allows.
    Backtracking(String),
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        if source.is_empty() {
            return Err("an empty pattern matches anything; write the text to look for".to_owned());
        }
        let linear = with_ascii_classes(&source);
        if regex_syntax::parse(&linear).is_ok() {
            return Ok(Self::Linear(linear));
        }
        regress::Regex::new(&source).map_err(|error| format!("the pattern does not compile: {error}"))?;
        Ok(Self::Backtracking(source))
    }
}

/// Spells out the escapes that the `regex` crate reads differently from JavaScript.
fn with_ascii_classes(source: &str) -> String {
    let mut spelled = String::new();
    let mut chars = source.chars();
    while let Some(c) = chars.next() {
        match (c == '\\').then(|| chars.next()).flatten() {
            None => spelled.push(c),
            Some('d') => spelled.push_str("[0-9]"),
            Some('D') => spelled.push_str("[^0-9]"),
            Some('w') => spelled.push_str("[0-9A-Za-z_]"),
            Some('W') => spelled.push_str("[^0-9A-Za-z_]"),
            Some('b') => spelled.push_str(r"(?-u:\b)"),
            Some('B') => spelled.push_str(r"(?-u:\B)"),
            Some(literal @ ('<' | '>')) => spelled.push(literal),
            Some(other) => spelled.extend(['\\', other]),
        }
    }
    spelled
}

impl Pattern {
    /// The first group of the last match, or all of that match if the pattern has no group.
    pub fn last_capture(&self, text: &str, timeout: Duration) -> Result<Option<String>, Undecided> {
        match self {
            Self::Linear(source) => {
                let regex = regex::Regex::new(source).map_err(|_| Undecided::TooLarge)?;
                let last = regex.captures_iter(text).last();
                Ok(last.and_then(|found| found.get(1).or(found.get(0))).map(|group| group.as_str().to_owned()))
            }
            Self::Backtracking(source) => backtrack(source, text.to_owned(), timeout, |regex, text| {
                let last = regex.find_iter(text).last()?;
                Some(text[last.group(1).unwrap_or(last.range())].to_owned())
            }),
        }
    }

    pub(super) fn search(&self) -> Search<'_> {
        match self {
            Self::Backtracking(source) => Search::Whole(source, Vec::new()),
            Self::Linear(source) => {
                Automaton::new(source).map_or(Search::Done(Err(Undecided::TooLarge)), Search::Stream)
            }
        }
    }
}

/// The engine cannot be stopped, so it runs on a thread that is left behind at the timeout.
fn backtrack<T: Send + 'static>(
    source: &str,
    text: String,
    timeout: Duration,
    search: fn(&regress::Regex, &str) -> T,
) -> Result<T, Undecided> {
    let regex = regress::Regex::new(source).expect("checked when it was read");
    let (send, receive) = mpsc::channel();
    std::thread::spawn(move || send.send(search(&regex, &text)));
    let started = std::time::Instant::now();
    while started.elapsed() < timeout && !crate::interrupt::requested() {
        if let Ok(found) = receive.recv_timeout(Duration::from_millis(50)) {
            return Ok(found);
        }
    }
    Err(Undecided::Backtracking)
}

/// A search through output that arrives in pieces.
pub(super) enum Search<'a> {
    Stream(Box<Automaton>),
    Whole(&'a str, Vec<u8>),
    Done(Result<bool, Undecided>),
}

impl Search<'_> {
    pub fn feed(&mut self, bytes: &[u8]) {
        match self {
            Self::Stream(automaton) => {
                if let Some(answer) = automaton.feed(bytes) {
                    *self = Self::Done(answer);
                }
            }
            Self::Whole(_, held) if held.len() + bytes.len() > WHOLE_LIMIT => {
                *self = Self::Done(Err(Undecided::TooLong))
            }
            Self::Whole(_, held) => held.extend_from_slice(bytes),
            Self::Done(_) => {}
        }
    }

    pub fn finish(self, timeout: Duration) -> Result<bool, Undecided> {
        match self {
            Self::Stream(mut automaton) => {
                let end = automaton.dfa.next_eoi_state(&mut automaton.cache, automaton.state);
                end.map(|state| state.is_match()).map_err(|_| Undecided::TooLarge)
            }
            Self::Whole(source, held) => {
                let text = String::from_utf8_lossy_owned(held);
                backtrack(source, text, timeout, |regex, text| regex.find(text).is_some())
            }
            Self::Done(answer) => answer,
        }
    }
}

/// The `regex` crate's own lazy automaton, stepped by hand so that no output has to be kept.
pub(super) struct Automaton {
    dfa: dfa::DFA,
    cache: dfa::Cache,
    state: LazyStateID,
}

impl Automaton {
    fn new(source: &str) -> Option<Box<Self>> {
        let size_limit = regex_automata::nfa::thompson::Config::new().nfa_size_limit(Some(10 << 20));
        let config = dfa::Config::new().skip_cache_capacity_check(true);
        let dfa = dfa::Builder::new().configure(config).thompson(size_limit).build(source).ok()?;
        let mut cache = dfa.create_cache();
        let state = dfa.start_state_forward(&mut cache, &regex_automata::Input::new("")).ok()?;
        Some(Box::new(Self { dfa, cache, state }))
    }

    /// The answer, once more input cannot change it.
    fn feed(&mut self, bytes: &[u8]) -> Option<Result<bool, Undecided>> {
        for &byte in bytes {
            let Ok(next) = self.dfa.next_state(&mut self.cache, self.state, byte) else {
                return Some(Err(Undecided::TooLarge));
            };
            self.state = next;
            if next.is_match() || next.is_dead() {
                return Some(Ok(next.is_match()));
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const AMPLE: Duration = Duration::from_secs(60);

    fn read(source: &str) -> Pattern {
        Pattern::try_from(source.to_owned()).unwrap()
    }

    #[test]
    fn both_engines_capture_the_first_group_of_the_last_match() {
        for (source, expected) in [(r"(\d)(\w)", Some("2")), (r"\d\w", Some("2b")), ("z", None)] {
            let patterns = [read(source), read(&format!("{source}(?!!)"))];
            assert!(matches!(patterns, [Pattern::Linear(_), Pattern::Backtracking(_)]));
            for pattern in patterns {
                assert_eq!(pattern.last_capture("1a 2b", AMPLE).unwrap().as_deref(), expected, "{pattern:?}");
            }
        }
    }

    #[test]
    fn a_stream_is_searched_only_until_the_answer_is_known() {
        for (source, expected) in [("a", true), ("^b", false)] {
            let pattern = read(source);
            let mut search = pattern.search();
            search.feed(b"aaaa");
            assert!(matches!(search, Search::Done(Ok(found)) if found == expected), "{source}");
        }
    }

    #[test]
    fn past_a_limit_there_is_no_answer() {
        assert_eq!(read("(?!a)").search().finish(Duration::ZERO), Err(Undecided::Backtracking));
        assert_eq!(read("(a{1000}){200}").search().finish(AMPLE), Ok(false));
        assert_eq!(read("(a{1000}){1000}").search().finish(AMPLE), Err(Undecided::TooLarge));
        let mut search = Search::Whole("a", Vec::new());
        search.feed(&vec![0; 64 * 1024 * 1024]);
        assert!(matches!(search, Search::Whole(..)));
        search.feed(b"a");
        assert_eq!(search.finish(AMPLE), Err(Undecided::TooLong));
    }
}
