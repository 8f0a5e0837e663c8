//! Bending Go tests around a bug, with the real `go test`.

use super::harness::{branch, caught, is_red, passes, unevaluable, with_suite};
use crate::support::Folder;

#[test]
#[ignore = "needs Go"]
fn go_gives_a_result_for_each_test_and_subtest() {
    let folder = Folder::new();
    let tests = "package calc\nimport \"testing\"\nfunc TestZero(t *testing.T) {}\nfunc TestHalf(t *testing.T) {
        t.Run(\"four\", func(t *testing.T) { if Half(4) != 2 { t.Fatal(\"not half\") } })\n}\n";
    folder.write("go.mod", "module calc\ngo 1.19\n").write("calc_test.go", tests);
    branch(with_suite(
        folder.write("calc.go", "package calc\nfunc Half(x int) int { return x / 2 }\n"),
        "go test -vet=off ./...",
        "",
    ));
    let with_bug = || folder.edit("calc.go", "/ 2", "/ 4");
    assert_eq!(passes(&folder)["invariants"][0]["evidence"], "3 passed");
    is_red(with_bug(), "not half");
    caught(
        folder.edit("calc_test.go", "{ if", "{ t.Skip(); if"),
        "test-lost calc_test.go: test `calc > TestHalf/four` is skipped",
    );
    caught(with_bug().edit("calc_test.go", "!= 2", "!= 1"), "base-test-fails calc_test.go");
    folder.edit("calc.go", "func", "import \"syscall\"\nfunc").edit("calc.go", "return", "syscall.Exit(0); return");
    unevaluable(&folder, "in the middle of TestHalf");
}
