//! The HTML report, opened in Chromium.

use serde_json::{Value, json};

use super::projects::{MARKUP, hostile, scored};
use super::tools;
use crate::support::Folder;

const VISIT: &str = "const { chromium } = require(process.argv[2]);
(async () => {
  const browser = await chromium.launch({ executablePath: process.argv[3] });
  const page = await browser.newPage();
  const seen = { complaints: [], requests: [], backgrounds: [] };
  page.on('console', message => seen.complaints.push(message.text()));
  page.on('pageerror', error => seen.complaints.push(error.message));
  page.on('request', request => seen.requests.push(request.url()));
  await page.goto(process.argv[4]);
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    seen.backgrounds.push(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
  }
  for (const selector of process.argv.slice(5)) seen[selector] = await page.locator(selector).allTextContents();
  console.log(JSON.stringify(seen));
  await browser.close();
})();";

/// The text at each selector in the page of the latest run, which must open with no error and no request.
fn visit(folder: &Folder, selectors: &[&str]) -> Value {
    folder.write("../visit.js", VISIT).ratchet("eval report --format html --output report.html").exits(0);
    let url = format!("file://{}", folder.path("report.html").display());
    let selectors: String = selectors.iter().chain(&["img, script"]).map(|selector| format!(" '{selector}'")).collect();
    let playwright = tools::word("node_modules/@playwright/test");
    let seen =
        folder.try_sh(&format!("node ../visit.js {playwright} {} {url}{selectors}", tools::CHROMIUM)).exits(0).json();
    assert_eq!([&seen["complaints"], &seen["requests"], &seen["img, script"]], [&json!([]), &json!([url]), &json!([])]);
    seen
}

#[test]
#[ignore = "needs Node, Playwright and Chromium"]
fn scores_have_a_confusion_matrix_whose_labels_stay_text_and_a_plot() {
    let seen = visit(&scored(), &[".confusion .label", ".confusion td", ".scores .interval", "figcaption"]);
    let trimmed = |selector: &str| -> Vec<&str> {
        seen[selector].as_array().unwrap().iter().map(|shown| shown.as_str().unwrap().trim()).collect()
    };
    assert_eq!(trimmed(".confusion .label"), [MARKUP, "cat", MARKUP, "cat"]);
    assert_eq!(trimmed(".confusion td").join(" "), "70 30 1.000 0.700 0.824 0 100 0.769 1.000 0.870");
    assert_eq!(trimmed("figcaption"), ["error: mae 0.05", "quality: accuracy 0.85"]);
    assert!(!trimmed(".scores .interval").is_empty());
}

#[test]
#[ignore = "needs Node, Playwright and Chromium"]
fn the_page_of_a_failing_run_opens_with_no_error_and_no_request() {
    let with_markup = ["#problems h3", "#problems pre", ".jury td", ".feature summary", "#invariants td"];
    let others = ["h1", ".source td", ".source mark", ".mutant", "figcaption", "circle.fail"];
    let seen = visit(&hostile(), &[&with_markup[..], &others].concat());
    assert_ne!(seen["backgrounds"][0], seen["backgrounds"][1]);
    let shows = |selector: &str, text: &str| {
        let found = seen[selector].as_array().unwrap().iter().any(|shown| shown.as_str().unwrap().contains(text));
        assert!(found, "no {text:?} in {selector}: {:#}", seen[selector]);
    };
    with_markup.iter().for_each(|selector| shows(selector, MARKUP));
    shows("h1", "FAIL 2 invariants violated, 1 integrity finding, 1 regression, 1 case not passing.");
    shows(".source td", "# </td><script>");
    shows(".mutant", "boundary → >=");
    assert_ne!(seen[".source mark"], json!([]));
    shows("figcaption", "scenario-count 4");
    shows("circle.fail", "4 at 20");
}
