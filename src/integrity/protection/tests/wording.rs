use super::*;
use crate::integrity::findings::Weakening;
use crate::integrity::protection::contest::Score;
use crate::integrity::protection::plan::Plan;
use crate::integrity::protection::wording::{losses, note};
use crate::integrity::trial::Under;

/// Each loss is of another mutant, and comes with the names of its killers.
fn found(edits: &[Edit], killers: &[&[&str]]) -> Vec<Weakening> {
    let mutants = mutants_of("calc.py", "A = 1 + 2 + 3 + 4\n");
    let killers: Vec<Vec<_>> = killers.iter().map(|names| names.iter().map(|it| result(it, None)).collect()).collect();
    losses(mutants.iter().zip(killers.iter().map(Vec::as_slice)), "tests", &touched_by(edits), &Edits(edits.to_vec()))
}

#[test]
fn a_loss_stands_at_the_edited_test_that_caught_it_and_two_are_shown_for_each() {
    let edits = [edit(FILE, TESTS, ("two(1)", "two(2)")), edit("test_y.py", "def test_z(): pass", ("pass", "pass "))];
    let shown =
        |found: &Weakening| format!("{}:{:?}{}", found.path, found.line, found.message.split(',').nth(1).unwrap());
    let found = found(&edits, &[&["test_a", "test_b", "test_c"], &["test_c"], &["test_c"], &[], &["test_z"]]);
    assert_eq!(
        Vec::from_iter(found.iter().map(shown)),
        [
            "test_x.py:Some(7) which `s > test_c` and 2 other tests used to catch",
            "test_x.py:Some(7) which `s > test_c` used to catch",
            "test_x.py:None which the base's tests used to catch",
            "test_x.py:None which `s > test_z` used to catch",
        ]
    );
}

#[test]
fn a_loss_is_signed_off_with_the_helpers_as_they_are() {
    let loss = |helper| {
        let edits = [edit(FILE, TESTS, ("two(1)", "two(2)")), edit("x.json", "1", ("1", helper))];
        found(&edits, &[&["test_c"; 11], &[]])
    };
    let [one, other] = ["2", "3"].map(loss);
    assert_ne!(one[0].state, other[0].state);
    assert_eq!((one[0].mutant.as_ref().unwrap().caught_by.len(), &*one[1].path), (10, "x.json"));
}

#[test]
fn the_note_counts_what_was_tried_lost_and_let_go() {
    let said = |is_blind, under, [lost, unconfirmed, harmless]: [usize; 3]| {
        let score = Score { tried: [1, 2].into(), lost: vec![(1, Vec::new()); lost], unconfirmed };
        note(&Plan { out_of: 3, is_blind, ..Plan::default() }, &score, under, harmless)
    };
    assert_eq!(said(true, Under::NewCode, [1, 0, 0]), "tried 2 of 3 faults in the project's code; 1 lost");
    assert_eq!(
        said(false, Under::OldCode, [0, 0, 1]),
        "tried 2 of 3 faults within reach of the edited tests, in lines that the change leaves alone; none is lost, \
         so 1 test could go"
    );
    assert!(
        said(true, Under::NewCode, [1, 2, 0]).ends_with("and 2 more that the whole command did not get to confirm")
    );
}
