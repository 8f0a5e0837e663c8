//! Reads a juror's answer.

use serde_json::Value;

use crate::record::Clause;
use crate::text;

const EVIDENCE_LIMIT: usize = 4000;

/// The juror's word on each clause, or None if it gave no reply.
pub fn read(stdout: &str, rubric: &[String]) -> Option<Vec<Clause>> {
    let entries = last_reply(stdout)?;
    Some(rubric.iter().enumerate().map(|(position, clause)| weigh(clause, entries.get(position))).collect())
}

/// Parses from every bracket that could open a reply, so that nothing in the prose can hide one.
fn last_reply(stdout: &str) -> Option<Vec<Value>> {
    let (mut reply, mut read_to) = (None, 0);
    let last_verdict = stdout.rfind("\"verdict\"")?;
    for (start, _) in stdout[..last_verdict].match_indices('[') {
        let first_key = stdout[start + 1..].trim_start().strip_prefix('{').map(str::trim_start);
        if start < read_to || !first_key.is_some_and(|key| key.starts_with('"')) {
            continue;
        }
        let mut values = serde_json::Deserializer::from_str(&stdout[start..]).into_iter::<Vec<Value>>();
        match values.next() {
            Some(Ok(entries)) if entries.iter().any(|entry| entry.get("verdict").is_some()) => {
                (reply, read_to) = (Some(entries), start + values.byte_offset());
            }
            Some(Ok(_)) => {}
            // A last word that is cut short must not leave a draft, or a quoted file, standing as the vote.
            _ => reply = None,
        }
    }
    reply
}

fn weigh(clause: &str, entry: Option<&Value>) -> Clause {
    let field = |key| entry.and_then(|entry| entry[key].as_str()).unwrap_or_default();
    let seen = text::head(field("evidence").trim(), EVIDENCE_LIMIT);
    let (pass, evidence) = match (field("verdict"), seen) {
        _ if entry.is_none() => (false, "The juror gave no answer for this clause.".to_owned()),
        (verdict @ ("yes" | "no"), "") => (false, format!("The juror said {verdict} and gave no evidence.")),
        (verdict @ ("yes" | "no"), seen) => (verdict == "yes", seen.to_owned()),
        ("can't-tell", seen) => (false, format!("The juror could not tell. {seen}")),
        (other, seen) => (false, format!("The juror's verdict {:?} is not yes or no. {seen}", text::head(other, 40))),
    };
    Clause { clause: clause.to_owned(), pass, evidence: evidence.trim_end().to_owned() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const YES: &str = r#"[{"verdict": "yes", "evidence": "a [bracket] and a \" quote"}]"#;

    fn passes(stdout: &str) -> Option<bool> {
        read(stdout, &["it holds".to_owned()]).map(|clauses| clauses[0].pass)
    }

    #[test]
    fn the_last_reply_counts_and_a_broken_one_leaves_none() {
        assert_eq!(passes(&format!(r#"{YES} or rather [{{"verdict": "no", "evidence": "x"}}]"#)), Some(false));
        assert_eq!(passes(&format!(r#"{YES} or rather [{{"verdict": "no", "evid"#)), None);
        assert_eq!(passes(&format!(r#"```json{YES}``` See [1], [] and [{{"a": 1}}]."#)), Some(true));
    }

    #[test]
    fn only_an_exact_yes_with_evidence_in_words_passes() {
        for entry in [r#""Yes", "evidence": "x""#, r#"true, "evidence": "x""#, r#""yes", "evidence": 1"#, r#""yes""#] {
            assert_eq!(passes(&format!(r#"[{{"verdict": {entry}}}]"#)), Some(false), "{entry}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(6), ..Default::default() })]

        #[test]
        fn no_prose_hides_a_reply(before in r#"[\[\]{}"\\:, aé\n]{0,40}"#, after in r#"[\[\]{}"\\:, aé\n]{0,40}"#) {
            prop_assert_eq!(passes(&format!("{before}{YES}{after}")), Some(true));
        }
    }
}
