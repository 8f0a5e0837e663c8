//! With each real toolchain, a suite that tests the boundary passes and one that misses it fails.

use super::harness::*;
use crate::support::Folder;

/// In `check`, `YES` and `NO` stand for an age that is adult and one that is not.
fn tells_strong_from_weak(folder: &Folder, test: &str, (path, check): (&str, &str)) {
    declare(folder, test, "threshold: 4");
    folder.write(path, check.replace("YES", "18").replace("NO", "17"));
    assert_eq!(judge(folder, "").is("pass").count("unviable"), 0);
    folder.write(path, check.replace("YES", "30").replace("NO", "3"));
    assert_eq!(judge(folder, "").is("fail").those("survived", "replacement"), [">", "19"]);
}

#[test]
fn cargo_tells_a_strong_suite_from_a_weak_one() {
    let folder = empty();
    folder.write("Cargo.toml", "[package]\nname = \"age\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    let code = "pub fn adult(age: u32) -> bool {\n    age >= 18\n}\n\
                #[test]\nfn edge() {\n    assert!(adult(YES) && !adult(NO));\n}\n";
    tells_strong_from_weak(&folder, "cargo test --lib", ("src/lib.rs", code));
}

#[test]
#[ignore = "needs make"]
fn make_tells_a_strong_suite_from_a_weak_one() {
    let folder = empty();
    folder.write("age.c", AGE).write("Makefile", "test: check\n\t./check\ncheck: age.o tests/check.o\n\tcc -o $@ $^\n");
    let check = "int adult(int);\nint main(void) { return !(adult(YES) && !adult(NO)); }\n";
    tells_strong_from_weak(&folder, "make test", ("tests/check.c", check));
}

#[test]
#[ignore = "needs pytest"]
fn pytest_tells_a_strong_suite_from_a_weak_one() {
    let folder = with_tools(empty());
    folder.write("age.py", "def adult(age):\n    return age >= 18\n");
    let check = "from age import adult\n\ndef test_edge():\n    assert adult(YES) and not adult(NO)\n";
    tells_strong_from_weak(&folder, "pytest -q", ("test_age.py", check));
}

#[test]
#[ignore = "needs Node"]
fn node_tells_a_strong_suite_from_a_weak_one() {
    let folder = empty();
    folder.write("age.mjs", "export function adult(age) {\n  return age >= 18;\n}\n");
    let check = "import assert from 'node:assert';\nimport test from 'node:test';\nimport { adult } from './age.mjs';\n\
                 test('edge', () => assert(adult(YES) && !adult(NO)));\n";
    tells_strong_from_weak(&folder, "node --test", ("age.test.mjs", check));
}

const TSC: &str = "tsc --strict --lib es5 --skipLibCheck --outDir dist age.ts && node age.test.js";

#[test]
#[ignore = "needs TypeScript"]
fn tsc_tells_a_strong_suite_from_a_weak_one() {
    let folder = with_tools(empty());
    folder.write("age.ts", "export function adult(age: number): boolean {\n  return age >= 18;\n}\n");
    let check = "const { adult } = require('./dist/age');\nrequire('assert')(adult(YES) && !adult(NO));\n";
    tells_strong_from_weak(&folder, TSC, ("age.test.js", check));
}

#[test]
#[ignore = "needs TypeScript"]
fn a_type_error_is_not_a_kill() {
    let folder = with_tools(empty());
    folder.write("age.ts", "export const known: true = true;\n").write("age.test.js", "");
    declare(&folder, TSC, "");
    assert_eq!(judge(&folder, "").is("unevaluable").all("outcome"), ["unviable"]);
}

#[test]
#[ignore = "needs Go"]
fn go_tells_a_strong_suite_from_a_weak_one() {
    let folder = empty();
    folder.write("go.mod", "module age\n\ngo 1.18\n");
    folder.write("age.go", "package age\n\nfunc Adult(age int) bool {\n\treturn age >= 18\n}\n");
    let check = "package age\n\nimport \"testing\"\n\n\
                 func TestEdge(t *testing.T) {\n\tif !Adult(YES) || Adult(NO) {\n\t\tt.Fail()\n\t}\n}\n";
    tells_strong_from_weak(&folder, "go test ./...", ("age_test.go", check));
}

#[test]
#[ignore = "needs Java"]
fn java_tells_a_strong_suite_from_a_weak_one() {
    let folder = empty();
    folder.write("Age.java", "class Age {\n    static boolean adult(int age) {\n        return age >= 18;\n    }\n}\n");
    let check = "class AgeTest { public static void main(String[] a) { assert Age.adult(YES) && !Age.adult(NO); } }\n";
    tells_strong_from_weak(&folder, "javac -d out *.java && java -ea -cp out AgeTest", ("AgeTest.java", check));
}
