//! Keeps text from acting as a workflow command on GitHub Actions.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

pub fn is_on_github() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// The runner obeys `::` at the start of a line, however it is indented, and `##[` anywhere.
pub fn defuse(text: &str) -> String {
    replace_command_starts(text, ": :").replace("##[", "## [")
}

pub(super) fn replace_command_starts<'a>(text: &'a str, replacement: &str) -> Cow<'a, str> {
    // Colours are stripped after this, and the runner's comparison passes over invisible characters.
    static START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?mR)^((?:[\s\p{Cf}]|\x1b\[[0-9;]*m)*):\p{Cf}*:").expect("a valid pattern"));
    START.replace_all(text, format!("${{1}}{replacement}"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(8), ..Default::default() })]

        #[test]
        fn no_command_is_left(text in "(::|:|#|##\\[|\\[| |\t|\u{a0}|\n|\r|a){0,16}") {
            let defused = defuse(&text);
            for line in defused.split(['\n', '\r']) {
                prop_assert!(!line.trim_start().starts_with("::") && !line.contains("##["), "{line:?}");
            }
            prop_assert_eq!(defused.replace(' ', ""), text.replace(' ', ""));
        }
    }

    #[test]
    fn a_colour_does_not_hide_a_command_and_a_path_is_left_alone() {
        assert_eq!(defuse("  \x1b[2m::error::x\nstd::fs"), "  \x1b[2m: :error::x\nstd::fs");
    }
}
