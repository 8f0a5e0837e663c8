//! Whatever a file holds, its loader gives a result or an error on one of its lines. It never panics.
//! `PROPTEST_CASES` makes these run longer.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use ratchet::cases::cases_of;
use ratchet::config::Config;
use ratchet::manifest::{Manifest, Specs};
use ratchet::source::{Source, SourceError};

const GHERKIN: &str = "Feature: F\n  prose\n  Background:\n    Given a\n  Rule: R\n    @skip\n    Scenario Outline: é\n      \
    When <n>\n        more\n      \"\"\"\n      é\n      \"\"\"\n      * b\n      | a |\n    Examples:\n      | n |\n      | 1 |\n";
const GHERKIN_PIECES: &str = "Feature:~Rule:~Background:~Scenario:~Examples:~Scenario Outline:~Given ~and ~Gvien ~* ~|~\\~\"\"\"~```~\
    @~#~# language: ja\n~# language: fr\n~機能:~シナリオ:~前提~Soit ~:~\n~\n~\n  ~\t~\r~\u{a0}~İ~\u{2028}~\u{feff}";

const YAML: [&str; 3] = [
    "invariants:\n  - &a\n    id: a\n    kind: deterministic\n    active: true\n    check: {run: x, pass: 'regex:(a)\\1'}\n  \
     - {<<: *a, id: b}\n  - id: c\n    kind: monotonic\n    active: false\n    measure: m\n    produce:\n      run: |\n        x\n      \
     match: \\d+\n      exit: [0]\n  - {id: d, kind: mutation, active: true, test: t, budget: 2, threshold: 1, include: ['a/**']}\n",
    "other: [1]\neval:\n  gate:\n    invariants: false\n  skip: ['a*']\n  timeout: 9s\n  agent: {command: x}\n  protect:\n    - '{a,b}/*'\n",
    "bindings:\n  \"f#a\":\n    kind: deterministic\n    fixture: a/b\n    check:\n      run: x\nf#é: {kind: llm-judge, success: s, jury: {votes: 3}}\n",
];
const YAML_PIECES: &str = "[~]~{~}~,~: ~- ~? ~&a ~*a~*~<<: ~!~!!int ~|~>~'~\"~\\~#~%~---\n~...\n~\n~\n  ~\t~\r~\u{85}~\u{2028}~é~null~\
    .nan~-1~0x~1e999~99999999999999999999~(~(?<=~/~..~id: ~kind: ~x#y: ";

/// One of `texts`, with short stretches replaced by pieces of syntax or by any character.
fn garbled(texts: &'static [&'static str], pieces: &'static str) -> impl Strategy<Value = String> {
    let piece = prop_oneof![8 => select(pieces.split('~').map(str::to_owned).collect::<Vec<_>>()), 1 => "\\PC?"];
    let edit = (any::<Index>(), prop_oneof![Just(0), 0..4usize, 0..40usize], piece);
    (select(texts), prop::collection::vec(edit, 0..6)).prop_map(|(text, edits)| {
        let mut chars: Vec<char> = text.chars().collect();
        for (at, length, piece) in edits {
            let start = at.index(chars.len() + 1);
            chars.splice(start..chars.len().min(start + length), piece.chars());
        }
        chars.into_iter().collect()
    })
}

fn is_placed(error: &SourceError, source: &Source) -> bool {
    let lines = source.text.split(['\n', '\u{85}', '\u{2028}']).count();
    error.to_string().starts_with(&source.path) && error.line.is_none_or(|line| (1..=lines + 1).contains(&line))
}

fn settings() -> ProptestConfig {
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { ProptestConfig::default().cases } else { 1500 };
    ProptestConfig {
        cases,
        rng_seed: prop::test_runner::RngSeed::Fixed(4),
        failure_persistence: None,
        ..Default::default()
    }
}

#[test]
fn the_texts_load_before_they_are_garbled() {
    let source = |text: &str| Source::new("file", text.as_bytes()).unwrap();
    assert_eq!(cases_of(&source(GHERKIN)).unwrap().len(), 1);
    assert_eq!(Manifest::parse(source(YAML[0])).unwrap().invariants.len(), 4);
    assert_eq!(Config::parse(&source(YAML[1])).unwrap().skip.len(), 1);
    assert_eq!(Specs::parse(vec![source(YAML[2])]).unwrap().ids().count(), 2);
}

proptest! {
    #![proptest_config(settings())]

    #[test]
    fn a_feature_gives_cases_or_an_error_with_a_line(text in garbled(&[GHERKIN], GHERKIN_PIECES)) {
        let source = Source::new("file", text.as_bytes()).unwrap();
        match cases_of(&source) {
            Ok(cases) => prop_assert!(cases.iter().all(|case| case.entry().line <= source.text.lines().count())),
            Err(error) => prop_assert!(error.line.is_some() && is_placed(&error, &source), "{error}"),
        }
    }

    #[test]
    fn yaml_loads_or_gives_an_error_in_its_file(text in garbled(&YAML, YAML_PIECES)) {
        let source = Source::new("file", text.as_bytes()).unwrap();
        let config = Config::parse(&source).map(|config| drop(ratchet::yaml::Globs::new(&config.protect)));
        let specs = Specs::parse(vec![source.clone()]).map(|specs| specs.ids().for_each(|id| assert!(specs.place(id).is_some())));
        for error in [Manifest::parse(source.clone()).err(), config.err(), specs.err()].into_iter().flatten() {
            prop_assert!(is_placed(&error, &source), "{error}");
        }
    }
}
