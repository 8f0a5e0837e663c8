//! Finds the test files that a call of a JavaScript runner names.

use std::path::Path;

use crate::runners::call::{PlainCall, Runner};
use crate::source;

pub const EXTENSIONS: [&str; 8] = ["js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx"];

/// The call without the test files that it names, and those files; or the call as it is, and one nameless file.
pub fn split_off_files(call: &PlainCall, root: &Path) -> (PlainCall, Vec<String>) {
    let (mut rest, mut files) = (PlainCall { arguments: Vec::new(), ..call.clone() }, Vec::new());
    let takes_files = matches!(call.runner, Runner::MOCHA | Runner::TAPE | Runner::NODE);
    for (position, word) in call.arguments.iter().enumerate() {
        let before = position.checked_sub(1).map_or("", |before| &call.arguments[before]);
        let is_value = before.starts_with('-') && !before.contains('=') && before != "--test";
        let found =
            if takes_files && !is_value && !word.starts_with('-') { files_named(word, root) } else { Vec::new() };
        rest.arguments.extend(found.is_empty().then(|| word.clone()));
        files.extend(found);
    }
    if files.is_empty() { (call.clone(), vec![String::new()]) } else { (rest, files) }
}

fn files_named(word: &str, root: &Path) -> Vec<String> {
    let pattern = shlex::split(word).unwrap_or_default().concat();
    let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
    let pattern = if root.join(pattern).is_dir() { format!("{pattern}/*.{{js,cjs,mjs}}") } else { pattern.to_owned() };
    let Ok(glob) =
        globset::GlobBuilder::new(&pattern).literal_separator(true).build().map(|glob| glob.compile_matcher())
    else {
        return Vec::new();
    };
    let walk = ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .hidden(true)
        .filter_entry(|entry| entry.file_name() != "node_modules")
        .build();
    let paths = walk.flatten().filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.to_str()?.to_owned()));
    let mut paths: Vec<String> =
        paths.filter(|path| glob.is_match(path) && source::has_extension(path, &EXTENSIONS)).collect();
    paths.sort();
    paths
}
