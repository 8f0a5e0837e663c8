//! What a check's stdout must hold for it to pass. Every condition also needs exit status 0.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::pattern::{Pattern, Search, Undecided};

/// `exit-zero`, `contains:TEXT`, `regex:PATTERN`, or text to find in stdout.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", inline)]
pub struct Condition {
    /// As the user wrote it.
    pub written: String,
    needs: Needs,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Needs {
    Nothing,
    Text(String),
    Match(Pattern),
}

impl Default for Condition {
    fn default() -> Self {
        Self { written: "exit-zero".to_owned(), needs: Needs::Nothing }
    }
}

/// Two spellings of one condition are equal.
impl PartialEq for Condition {
    fn eq(&self, other: &Self) -> bool {
        self.needs == other.needs
    }
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let condition = written.trim();
        let needs = if condition.is_empty() || means_exit_zero(condition) {
            Needs::Nothing
        } else if condition == "contains:" {
            return Err("an empty `contains:` matches anything; write the text to look for".to_owned());
        } else if let Some(pattern) = condition.strip_prefix("regex:") {
            Needs::Match(pattern.to_owned().try_into()?)
        } else {
            Needs::Text(condition.strip_prefix("contains:").unwrap_or(condition).to_owned())
        };
        Ok(Self { written, needs })
    }
}

fn means_exit_zero(condition: &str) -> bool {
    fn word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
        text.strip_prefix(['-', ' ']).unwrap_or(text).strip_prefix(word)
    }
    let lower = condition.to_ascii_lowercase();
    let Some(rest) = lower.strip_prefix("exit") else { return false };
    let rest = word(rest, "code").unwrap_or(rest);
    let rest = word(rest, "0").or_else(|| word(rest, "zero"));
    rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_'))
}

impl Condition {
    /// Whether everything that meets this condition plainly meets `other` too.
    pub fn implies(&self, other: &Self) -> bool {
        match (&self.needs, &other.needs) {
            (_, Needs::Nothing) => true,
            (Needs::Text(own), Needs::Text(other)) => own.contains(other),
            (own, other) => own == other,
        }
    }

    /// One spelling for all that mean the same.
    pub fn canonical(&self) -> String {
        match &self.needs {
            Needs::Nothing => "exit-zero".to_owned(),
            Needs::Text(text) => format!("contains:{text}"),
            Needs::Match(_) => self.written.trim().to_owned(),
        }
    }

    pub fn watch(&self) -> Watcher<'_> {
        Watcher(match &self.needs {
            Needs::Nothing => Watching::Met,
            Needs::Text(text) => Watching::Text(text, Vec::new()),
            Needs::Match(pattern) => Watching::Match(pattern.search()),
        })
    }
}

/// Sees all of a command's stdout, piece by piece, in bounded memory.
pub struct Watcher<'a>(Watching<'a>);

enum Watching<'a> {
    Met,
    /// The text to find, and the end of the output so far, in which it may have begun.
    Text(&'a str, Vec<u8>),
    Match(Search<'a>),
}

impl Watcher<'_> {
    pub fn feed(&mut self, bytes: &[u8]) {
        match &mut self.0 {
            Watching::Met => {}
            Watching::Match(search) => search.feed(bytes),
            Watching::Text(text, window) => {
                window.extend_from_slice(bytes);
                if memchr::memmem::find(window, text.as_bytes()).is_some() {
                    self.0 = Watching::Met;
                } else {
                    window.drain(..window.len().saturating_sub(text.len()));
                }
            }
        }
    }

    pub fn is_met(self, timeout: Duration) -> Result<bool, Undecided> {
        match self.0 {
            Watching::Met => Ok(true),
            Watching::Text(..) => Ok(false),
            Watching::Match(search) => search.finish(timeout),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(condition: &str) -> Condition {
        Condition::try_from(condition.to_owned()).unwrap()
    }

    fn met(condition: &str, output: &str, piece: usize) -> bool {
        let condition = read(condition);
        let mut watcher = condition.watch();
        output.as_bytes().chunks(piece).for_each(|bytes| watcher.feed(bytes));
        watcher.is_met(Duration::from_secs(5)).unwrap()
    }

    #[test]
    fn each_form_means_what_the_manual_says() {
        for (condition, output, expected) in [
            ("", "", true),
            ("exitzero", "", true),
            ("EXIT CODE 0 ok", "", true),
            ("exit-code-zero", "", true),
            ("exit_zero", "", false),
            ("exit 1", "", false),
            ("exit 01", "", false),
            ("exit 0_", "", false),
            ("contains: hi", "hi", false),
            ("contains: hi", "oh hi", true),
            ("Contains:hi", "hi", false),
            ("hi", "Hi", false),
            ("regex:^hi$", "hi\n", false),
            ("regex:^hi$", "hi", true),
            (r"regex:^\d+$", "٣", false),
            (r"regex:^[\w-]+$", "a-é", false),
            (r"regex:^\d\D\w\W$", "1٣_é", true),
            (r"regex:\bb\b", "éb", true),
            (r"regex:\bb", "ab", false),
            (r"regex:\Bb", "éb", false),
            (r"regex:^a\.$", "a.", true),
            (r"regex:^.{2}$", "é日", true),
            (r"regex:\<b\>", "b", false),
            (r"regex:a(?!b)", "ab", false),
            ("regex:a", "ab and more", true),
            (r"regex:(a)\1", "aa", true),
            (r"regex:^{}", "{}", true),
        ] {
            assert_eq!(met(condition, output, 1), expected, "{condition} on {output:?}");
        }
    }

    #[test]
    fn a_condition_that_cannot_fail_or_compile_is_refused() {
        for condition in ["contains:", "contains:  ", "regex:", "regex:("] {
            assert!(Condition::try_from(condition.to_owned()).is_err(), "{condition}");
        }
    }

    #[test]
    fn conditions_compare_by_what_they_mean() {
        for (a, b, canonical, implies) in [
            ("exit 0", "", "exit-zero", [true, true]),
            ("ok", " contains:ok ", "contains:ok", [true, true]),
            ("all ok", "ok", "contains:all ok", [true, false]),
            (" regex:ok ", "regex:ok", "regex:ok", [true, true]),
            ("regex:ok", "regex:o", "regex:ok", [false, false]),
            ("regex:ok", "exit-zero", "regex:ok", [true, false]),
        ] {
            let (a, b) = (read(a), read(b));
            assert_eq!((&*a.canonical(), [a.implies(&b), b.implies(&a)]), (canonical, implies));
            assert_eq!(a == b, implies == [true, true], "{canonical}");
        }
    }

    #[test]
    fn a_search_for_text_holds_no_more_output_than_the_text_is_long() {
        let condition = read("needle");
        let mut watcher = condition.watch();
        watcher.feed(&[b'x'; 100]);
        assert!(matches!(watcher.0, Watching::Text(_, held) if held.len() <= 6));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_pieces_that_output_comes_in_do_not_matter(output in "[abé\n]{0,30}", text in "[abé]{1,4}", piece in 1..9usize) {
            prop_assert_eq!(met(&format!("contains:{text}"), &output, piece), output.contains(&text));
            prop_assert_eq!(met(&format!("regex:{text}$"), &output, piece), output.ends_with(&text));
        }
    }
}
