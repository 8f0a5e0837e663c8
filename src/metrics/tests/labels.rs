//! Which labels are one, and what is counted and said of them.

use super::{rows, scored, tally};
use crate::metrics::Metric::{Accuracy, ExactMatch, F1, R2};
use crate::metrics::confusion::Confusion;
use crate::metrics::{Agreement, Concern, Error, Options, Place, Scores, Tally, label};

#[test]
fn whole_numbers_have_one_spelling_and_codes_keep_theirs() {
    let same =
        [("1.0", "1"), ("+1", "1"), ("-0.0", "0"), ("-12.00", "-12"), ("1.200000e+03", "1200"), ("TRUE", "true")];
    for (text, expected) in
        same.into_iter().chain([("0.000000e+00", "0"), (" e\u{301} ", "é"), ("1e+2", "100"), ("1.5e1", "15")])
    {
        assert_eq!(label::canonical(text, false), expected);
    }
    for text in ["007", "1.10", "1e3", "1.5e+00", "1.0.0", "1x", "1.x0e+3", ".0", "-", "0.5", "9007199254740993", "Cat"]
    {
        assert_eq!(label::canonical(text, false), text);
    }
}

#[test]
fn labels_are_alike_if_a_person_may_have_meant_them_as_one() {
    let groups: [&[&str]; 8] = [
        &["1", "01", "true", "1.00"],
        &["0", "false", "00"],
        &["10", "010"],
        &["-1", "-01"],
        &["1.1", "1.10"],
        &["a b", "A_B", "a  b.", "ａ b"],
        &["ab"],
        &["a c"],
    ];
    let all = || groups.iter().flat_map(|group| group.iter().map(|text| (group[0], label::likeness(text))));
    for (a, b) in all().flat_map(|a| all().map(move |b| (a.clone(), b))) {
        assert_eq!(a.0 == b.0, a.1 == b.1, "{a:?} {b:?}");
    }
}

#[test]
fn letter_case_counts_unless_it_is_ignored() {
    for same in [label::same, label::same_text] {
        assert_eq!([same("É", "é", false), same("É", "é", true), same("a", "b", true)], [false, true, false]);
    }
}

/// As the rows are scored when there are too many labels to keep.
fn scored_as_free_text(written: &str) -> Result<Scores, Error> {
    let tally = Tally { free_text: Some(tally(&rows(written)).labels.agreement(false)), ..Tally::default() };
    Scores::new(tally, &[Accuracy, ExactMatch], &Options::default())
}

#[test]
fn free_text_gets_the_scores_of_labels_and_no_matrix() {
    let written = "1,1.0 a,a a,b b, c,";
    let (free, kept) = (scored_as_free_text(written).unwrap(), scored(written, &[Accuracy, ExactMatch]).unwrap());
    assert_eq!(free.values(), [(Accuracy, 0.4), (ExactMatch, 0.2)].into());
    assert_eq!((&free.scores, free.confusion), (&kept.scores, None));
    assert_eq!((free.warnings[1].code, free.warnings.last()), (Concern::FreeText, kept.warnings.last()));
    assert_eq!(free.warnings[2].message, "2 empty predictions counted as wrong (first seen on line 4)");
    let mut thrice = Agreement::default();
    thrice.add(["", ""], 3, Place::Row(1), false);
    assert_eq!([thrice.rows, thrice.same_label, thrice.verbatim, thrice.empty], [3; 4]);
}

#[test]
fn a_fraction_is_refused_only_where_every_truth_is_a_whole_class() {
    for (written, line) in [
        ("1,1 0,0.25 1,0.5", Some(2)),
        ("True,0.5 false,x", Some(1)),
        ("1,2 0,1e3", None),
        ("1,0.5 a,a", None),
        ("a,a 1,0.5", None),
        ("0.5,0.5", None),
    ] {
        for result in [scored(written, &[F1]), scored_as_free_text(written)] {
            assert_eq!(result.err().map(|e| e.to_string()), line.map(|n| Error::Fraction(Place::Line(n)).to_string()));
        }
        assert!(scored(written, &[ExactMatch]).is_ok());
    }
}

#[test]
fn the_matrix_shows_the_twenty_most_common_labels_and_sums_the_rest() {
    let twenty: String = (1..=20).map(|label| format!("{label},{label} ").repeat(2)).collect();
    let matrix = scored(&format!("0,1 {twenty}"), &[F1]).unwrap().confusion.unwrap();
    let headings: Vec<_> = (1..=20).map(|label| label.to_string()).chain(["(1 more)".to_owned()]).collect();
    assert_eq!((matrix.headings(), matrix.counts.len()), (headings, 21));
    assert_eq!([matrix.counts[0][0], matrix.counts[20][0]], [2, 1]);
    let long = "x".repeat(81);
    let matrix = scored(&format!("{long},"), &[F1]).unwrap().confusion.unwrap();
    assert_eq!(
        (matrix.headings(), matrix.counts),
        (vec![long[1..].into(), "(empty)".into()], vec![vec![0, 1], vec![0, 0]])
    );
    assert_eq!(scored("a,a", &[ExactMatch]).unwrap().confusion, None);
}

#[test]
fn cells_are_summed_and_sorted_so_that_the_order_of_rows_cannot_move_a_digit() {
    let cells = Confusion::new(tally(&rows("b,a a,b b,a a,a")).labels, false).cells;
    assert_eq!(
        Vec::from_iter(cells.iter().map(|it| (it.truth, it.prediction, it.rows))),
        [(0, 0, 1), (0, 1, 1), (1, 0, 2)]
    );
}

#[test]
fn scores_need_a_row_and_r2_needs_two() {
    assert!(matches!(scored("", &[F1]), Err(Error::NoRows)));
    assert_eq!(scored("1,1", &[R2]).unwrap().warnings[1].message, "r2 is undefined for these rows");
    assert_eq!(scored("0,1 2,2", &[R2]).unwrap().value(R2), Some(0.5));
}

#[test]
fn only_true_labels_have_their_rows_counted() {
    assert_eq!(scored("a,a a,z b,a", &[F1]).unwrap().rows_per_label, [("a".into(), 2), ("b".into(), 1)].into());
}

#[test]
fn each_warning_starts_at_its_limit_and_names_the_first_lines() {
    let small = |labels, lines| format!("{labels} with under 10 rows (first seen on {lines})");
    let alike = "1 pair of labels counted as different, but alike except for case, spacing or number format";
    let constant = "the ground truth is constant, so r2 is 1 for a perfect fit and 0 for any other";
    for (first, more, metric, expected) in [
        ("1,1 ".repeat(10), 20, F1, String::new()),
        ("1,x".to_owned(), 29, ExactMatch, String::new()),
        (String::new(), 29, F1, "only 29 rows, so the scores are uncertain".to_owned()),
        ("1,1 ".repeat(9), 30, F1, small("1 true label", "line 1")),
        ("b,b a,a".to_owned(), 30, F1, small("2 true labels", "lines 1, 2")),
        ("a,a b,b c,c d,d e,e f,f".to_owned(), 30, F1, small("6 true labels", "lines 1, 2, 3, 4, 5, ...")),
        ("0,a 0,0 0,A".to_owned(), 30, F1, format!("{alike} (first seen on lines 1, 3)")),
        ("a,A".to_owned(), 30, ExactMatch, format!("{alike} (first seen on line 1)")),
        ("0,".to_owned(), 30, F1, "1 empty prediction counted as wrong (first seen on line 1)".to_owned()),
        (String::new(), 30, R2, constant.to_owned()),
        ("1,1".to_owned(), 30, R2, String::new()),
    ] {
        let warnings = scored(&format!("{first} {}", "0,0 ".repeat(more)), &[metric]).unwrap().warnings;
        assert_eq!(warnings.into_iter().map(|warning| warning.message).collect::<String>(), expected);
    }
}
