//! What the path of a file says about its job, by each ecosystem's conventions.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::yaml::{Glob, Globs};

/// Tests and fixtures, in any folder.
const TESTS: [&str; 10] = [
    "{test,tests,e2e,__tests__,__mocks__,__snapshots__,__fixtures__,testdata,test_data,test-data}",
    "{testutil,testutils,test_utils,test-utils}",
    "{test_*,*_test,*_tests,tests,test}.{py,rs,rb,c,cc,cpp,sh}",
    "*_test.go",
    "*_spec.rb",
    "*.{bats,snap}",
    "*.{js,cjs,mjs,ts,cts,mts}.snapshot",
    "*{.,-,_}{test,spec}.{js,jsx,cjs,mjs,ts,tsx,cts,mts}",
    "{test,tests,test-*}.{js,cjs,mjs,ts,cts,mts}",
    "*.{Test,Tests}",
];
/// Tests too, though some products have such a folder.
const USUALLY_TESTS: [&str; 2] = ["**/{spec,specs}", "{fixtures,testing}"];

/// Not worth seeding, in any folder. Some may be tests, but that is too unsure to put them back to the base.
const NOT_PRODUCT: &str = r"(?x-u)
    (^|/)(vendor|vendored|third_party|node_modules|site-packages|\.[\w-]+)/
    | (^|/)(test[_-][\w.-]*|tests?\.\w+|conftest\.py|setup\.py|noxfile\.py|\.[\w.-]+)$
    | ([_.-](tests?|spec|unittest|bench|pb2|pb2_grpc)|\.(config|d|min|pb|g|generated|stories))\.\w+$
    | (Tests?|IT)\.(java|cs|cpp|kt)$ | (^|/)Test[A-Z]\w*\.(java|cs)$";
/// Beside a package's manifest these hold no product code. Deeper down they are ordinary module names.
const BESIDE_THE_PRODUCT: &str =
    "spec specs bench benches benchmark benchmarks example examples doc docs fuzz fixtures build build.rs dist target";
const MANIFESTS: [&str; 6] = ["Cargo.toml", "package.json", "pyproject.toml", "go.mod", "pom.xml", "Gemfile"];

/// The files that are tests or fixtures, unless a suite names others.
pub fn usual_tests() -> Globs {
    compile(anywhere(&TESTS).chain(USUALLY_TESTS.map(str::to_owned)))
}

/// Whether the file at `path`, from `root`, may be the project's own code.
pub fn may_be_product(root: &Path, path: &str) -> bool {
    static SURE_TESTS: LazyLock<Globs> = LazyLock::new(|| compile(anywhere(&TESTS)));
    static OTHERS: LazyLock<Regex> = LazyLock::new(|| Regex::new(NOT_PRODUCT).unwrap());
    let is_beside_the_product = |part: &Path| {
        let package = root.join(part.parent().unwrap_or(part));
        BESIDE_THE_PRODUCT.split(' ').any(|name| part.ends_with(name))
            && (package == root || MANIFESTS.iter().any(|manifest| package.join(manifest).exists()))
    };
    !(SURE_TESTS.matches(path) || OTHERS.is_match(path) || Path::new(path).ancestors().any(is_beside_the_product))
}

fn anywhere(names: &[&str]) -> impl Iterator<Item = String> {
    names.iter().map(|name| format!("**/{name}"))
}

/// For patterns that are ratchet's own.
pub fn compile(patterns: impl Iterator<Item = String>) -> Globs {
    Globs::new(&patterns.map(|text| text.try_into().expect("a valid glob")).collect::<Vec<Glob>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_a_test_or_product_or_neither() {
        let (tests, root) = (usual_tests(), Path::new("/no/such/project"));
        for (expected, paths) in [
            ((true, false), "a/tests/b.py e2e/a.ts a/testutil/b.go a_test.go a.spec.tsx A.Tests/B.cs spec/a.js"),
            ((false, false), "vendor/a.go .tox/a.py a/setup.py a.d.ts a_pb2.py src/AIT.java TestA.cs docs/conf.py"),
            ((false, true), "a.py latest.js src/docs/a.rs a/testing/b.py Testament.java chart.d.js/a.js a.test.b.py"),
        ] {
            for path in paths.split(' ') {
                assert_eq!((tests.matches(path), may_be_product(root, path)), expected, "{path}");
            }
        }
    }
}
