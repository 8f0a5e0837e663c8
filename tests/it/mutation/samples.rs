//! The mutants of a sample in each language, listed beside it in `fixtures/languages`.

use std::fs;

use ratchet::mutation::seed::seed;
use ratchet::mutation::{Mutant, SourceFile};

use crate::support::repository;

const EXTENSIONS: [&str; 10] = ["rs", "py", "js", "ts", "go", "java", "c", "cpp", "cs", "rb"];

fn sample(extension: &str) -> String {
    fs::read_to_string(repository(&format!("fixtures/languages/sample.{extension}"))).unwrap()
}

fn mutants(extension: &str, code: &str) -> Vec<Mutant> {
    seed(&SourceFile::new(&format!("sample.{extension}"), code.into()))
}

fn ids(extension: &str, code: &str) -> Vec<String> {
    mutants(extension, code).into_iter().map(|mutant| mutant.id).collect()
}

/// The number and the new text of the line that a mutant edits.
fn shown(mutant: &Mutant) -> String {
    let (line, mutated) = (mutant.span().line, String::from_utf8(mutant.applied()).unwrap());
    let row = format!("{line:>2} {:<10} {}", mutant.operator, mutated.lines().nth(line - 1).unwrap().trim());
    format!("{}\n", row.trim_end())
}

#[test]
fn each_sample_has_the_listed_mutants() {
    for extension in EXTENSIONS {
        let found: String = mutants(extension, &sample(extension)).iter().map(shown).collect();
        let list = repository(&format!("fixtures/languages/sample.{extension}.mutants"));
        if std::env::var_os("UPDATE_SAMPLES").is_some() {
            fs::write(&list, &found).unwrap();
        }
        assert_eq!(found, fs::read_to_string(list).unwrap(), "sample.{extension}");
    }
}

#[test]
fn every_mutant_of_a_sample_parses() {
    for mutant in EXTENSIONS.iter().flat_map(|extension| mutants(extension, &sample(extension))) {
        let tree = SourceFile::new(&mutant.file.path, mutant.applied()).parse().unwrap();
        assert!(!tree.root_node().has_error(), "{}", mutant.diff());
    }
}

#[test]
fn ids_are_distinct_and_survive_new_lines_crlf_and_a_byte_order_mark() {
    for extension in EXTENSIONS {
        let code = sample(extension);
        let before = ids(extension, &code);
        assert_eq!(before.iter().collect::<std::collections::HashSet<_>>().len(), before.len());
        for saved in [format!("\n\n{code}"), code.replace('\n', "\r\n"), format!("\u{feff}{code}")] {
            assert_eq!(ids(extension, &saved), before, "{saved}");
        }
    }
}

#[test]
fn an_id_survives_the_same_line_in_a_new_function_above() {
    let function = |name: &str| format!("def {name}(a):\n    return a < 3\n");
    let before = ids("py", &function("old"));
    let after = ids("py", &(function("new") + &function("old")));
    assert_eq!(after[before.len()..], before);
}
