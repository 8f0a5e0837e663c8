//! The last step of writing XML or HTML.

/// Replaces the characters that no document may hold, and writes as references those with which a CI runner would
/// take a line of it for a command. Markup must have been escaped already.
pub fn finish(document: &str) -> String {
    let is_illegal = |c: char| (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{fffe}' | '\u{ffff}');
    let legal = document.replace(is_illegal, "\u{fffd}").replace("##[", "#&#35;[");
    super::workflow::replace_command_starts(&legal, "&#58;:").into_owned()
}
