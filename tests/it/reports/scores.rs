//! A metric invariant in the reports that people read.

use super::projects::scored;

#[test]
fn each_score_is_shown_with_its_interval_its_bar_and_its_baseline() {
    let folder = scored();
    let report = |format: &str| folder.ratchet(&format!("eval report --format {format}")).exits(0);
    report("text")
        .says("accuracy 0.8500  95% interval 0.7939 to 0.8929; must be >= 0.5; baseline 0.9000 (tolerance 0.01)");
    report("markdown")
        .says("| ❌ | `quality` | accuracy | 0.8500 | 0.7939 to 0.8929 | >= 0.5 | 0.9000 (tolerance 0.01) |")
        .says("| ✅ | `error` | mae | 0.0500 |");
    report("html").says(r#"<tr class="fail"><th>accuracy"#).says(r#"<tr class="pass"><th>mae"#).never_says("<img");
}

#[test]
fn a_warning_about_the_data_is_shown_though_the_invariant_passes() {
    let folder = scored();
    for format in ["text", "markdown", "html"] {
        folder.ratchet(&format!("eval report --format {format}")).says("only 2 rows");
    }
}
