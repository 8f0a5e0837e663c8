//! The CI jobs that `init --ci` writes.

use serde_json::json;

use crate::git::Repo;
use crate::init::scaffold::Scaffold;
use crate::store::StoreError;
use crate::text;

const GITLAB_PIPELINE: &str = ".gitlab-ci.yml";

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Ci {
    Github,
    Gitlab,
}

impl Ci {
    /// Writes the job at the repository's top, and returns what the user still has to do.
    pub fn add_job(self, scaffold: &mut Scaffold) -> Result<String, StoreError> {
        let root = scaffold.project.root.clone();
        let repo = Repo::around(&root).ok().flatten();
        let inside = repo.as_ref().and_then(|repo| root.strip_prefix(&repo.top).ok()).unwrap_or("".as_ref());
        let up = "../".repeat(inside.components().count());
        let folder = if up.is_empty() { ".".to_owned() } else { inside.to_string_lossy().into_owned() };
        // Several projects of one repository each get a job of their own.
        let name = if up.is_empty() { "ratchet".to_owned() } else { format!("ratchet-{}", text::file_name(&folder)) };
        let default = repo.and_then(|repo| repo.text(&["symbolic-ref", "--short", "refs/remotes/origin/HEAD"]).ok());
        let branches = default.as_ref().map_or(vec!["main", "master"], |name| vec![name.trim_start_matches("origin/")]);
        let path = |rest: &str| json!(inside.join(rest).to_string_lossy()).to_string();
        let fill = |template: &str| {
            (template.replace("@NAME@", &name).replace("@VERSION@", env!("CARGO_PKG_VERSION")))
                .replace("@BRANCHES@", &json!(branches).to_string())
                .replace("@CACHE@", &path(".ratchet/cache"))
                .replace("@RUNS@", &path(".ratchet/evals/runs"))
                .replace("@JUNIT@", &path(".ratchet/evals/runs/report/junit.xml"))
                .replace("@FOLDER@", &json!(folder).to_string())
        };
        let source = "Set the CI variable RATCHET_SOURCE to the git URL that ratchet is built from";
        if let Self::Github = self {
            let file = format!("{up}.github/workflows/{name}.yml");
            scaffold.file(&file, &fill(include_str!("github.yml")))?;
            return Ok(format!(
                "To finish {file}:\n  - {source}.\n  - Add the steps that install what your checks need.\n  \
                 - Create the label ratchet-accept, with which a maintainer signs a run off.\n  \
                 - Make `{name}` a required check, and require review of changes to the workflow."
            ));
        }
        let file = format!(".gitlab/{name}.yml");
        scaffold.file(&format!("{up}{file}"), &fill(include_str!("gitlab.yml")))?;
        let pipeline = format!("{up}{GITLAB_PIPELINE}");
        scaffold.file(&pipeline, &format!("include:\n  - local: {file}\n"))?;
        let is_included = text::read(&root.join(pipeline)).is_ok_and(|pipeline| pipeline.contains(&file));
        let include = format!("\n  - Add `- local: {file}` under `include:` in {GITLAB_PIPELINE}.");
        Ok(format!(
            "To finish {file}:{}\n  - {source}.\n  - Choose an image that has cargo and what your checks need.\n  \
             - Protect the environment ratchet-sign-off, so that only maintainers can sign a pipeline off.",
            if is_included { "" } else { &include }
        ))
    }
}
