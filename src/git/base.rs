//! Finds the commit that a change started from.

use super::repo::{GitError, Repo};
use crate::process::quote;
use crate::record::Base;

/// The base, or None before the first commit. `named` is the caller's choice.
pub fn find_base(repo: &Repo, named: Option<&str>) -> Result<Option<Base>, GitError> {
    if let Some(name) = named {
        // A CI checkout has other branches only under the remote's name.
        let remote = repo.commit(name).is_none().then(|| format!("origin/{name}"));
        return fork_point(repo, remote.as_deref().filter(|remote| tip(repo, remote).is_some()).unwrap_or(name))
            .map(Some);
    }
    let job = Job::detect();
    if let Some(base) = job.as_ref().and_then(|job| job.request_base(repo, repo.head.as_ref()?)) {
        return base.map(Some);
    }
    let default_branch = job.as_ref().and_then(|job| job.default_branch.as_ref()).map(|name| format!("origin/{name}"));
    let usual = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];
    let refs = usual
        .map(|name| if name.contains('/') { format!("refs/remotes/{name}") } else { format!("refs/heads/{name}") });
    let listing: Vec<&str> =
        ["for-each-ref", "--format=%(refname)"].into_iter().chain(refs.iter().map(|r| &**r)).collect();
    let present = repo.text(&listing)?;
    let first = usual.iter().zip(&refs).find(|(_, full)| present.lines().any(|line| line == *full));
    let trunk =
        default_branch.clone().filter(|name| tip(repo, name).is_some()).or(first.map(|(name, _)| (*name).to_owned()));
    let found = trunk.map(|name| fork_point(repo, &name));
    // An orphan branch has no commit yet, but it does have a trunk to answer to.
    let Some(head) = &repo.head else { return found.transpose() };
    // What is on the default branch or under a tag was gated on its way in.
    let head_will_do = job.as_ref().map_or(found.is_none() && !repo.is_shallow, |job| job.on_default_branch_or_tag);
    match found {
        Some(Ok(base)) => Ok(Some(base)),
        _ if head_will_do => Ok(Some(Base { commit: head.clone(), source: "HEAD".to_owned() })),
        Some(Err(error)) => Err(error),
        None => Err(unreachable(repo, default_branch.as_deref().unwrap_or("origin/main"), "is not in this clone")),
    }
}

/// Where HEAD left `name`, so that what `name` has gained since is not blamed on the change.
fn fork_point(repo: &Repo, name: &str) -> Result<Base, GitError> {
    let tip = tip(repo, name).ok_or_else(|| unreachable(repo, name, "is not in this clone"))?;
    let commit = repo.text(&["merge-base", &tip, "HEAD"]);
    let commit = commit.map_err(|_| unreachable(repo, name, "shares no history with HEAD in this clone"))?;
    Ok(Base { commit, source: format!("merge base with {name}") })
}

/// Git would prefer a tag to a branch of the same name, and anyone who can push a branch can push a tag.
fn tip(repo: &Repo, name: &str) -> Option<String> {
    let branches = if name.starts_with("origin/") { "refs/remotes" } else { "refs/heads" };
    repo.commit(&format!("{branches}/{name}")).or_else(|| repo.commit(name))
}

fn unreachable(repo: &Repo, name: &str, why: &str) -> GitError {
    if repo.text(&["remote"]).is_ok_and(|remotes| remotes.is_empty()) {
        return GitError(format!(
            "the base `{name}` {why}, which has no remote to `git fetch` from; name another with --base"
        ));
    }
    let deepen = if repo.is_shallow { " --unshallow" } else { "" };
    let wanted = match name.strip_prefix("origin/").filter(|branch| *branch != "HEAD") {
        Some(branch) => format!("+refs/heads/{branch}:refs/remotes/origin/{branch}"),
        None if name.len() >= 40 => name.to_owned(),
        None => "+refs/heads/*:refs/remotes/origin/*".to_owned(),
    };
    let fetch = format!("git fetch{deepen} origin {}", quote(&wanted));
    GitError(format!("the base `{name}` {why}; run `{fetch}`, or name another with --base"))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// What a GitHub or GitLab job says about its change.
struct Job {
    default_branch: Option<String>,
    on_default_branch_or_tag: bool,
    /// The base commit, where the job names one that cannot be stale.
    base_commit: Option<String>,
    target_branch: Option<String>,
    /// The commit that GitHub made by merging the pull request into its target.
    test_merge: Option<String>,
}

impl Job {
    fn detect() -> Option<Self> {
        if variable("GITHUB_ACTIONS").is_some() {
            let event = variable("GITHUB_EVENT_PATH").and_then(|path| std::fs::read(path).ok());
            let event: serde_json::Value =
                event.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
            let text = |pointer: &str| event.pointer(pointer).and_then(|value| value.as_str()).map(str::to_owned);
            let (reference, default_branch) =
                (variable("GITHUB_REF").unwrap_or_default(), text("/repository/default_branch"));
            let branch = reference.strip_prefix("refs/heads/");
            let on_default = match &default_branch {
                Some(default) => branch == Some(default),
                None => matches!(branch, Some("main" | "master")),
            };
            return Some(Self {
                default_branch,
                on_default_branch_or_tag: on_default || reference.starts_with("refs/tags/"),
                base_commit: text("/merge_group/base_sha"),
                target_branch: variable("GITHUB_BASE_REF"),
                test_merge: variable("GITHUB_SHA")
                    .filter(|_| reference.starts_with("refs/pull/") && reference.ends_with("/merge")),
            });
        }
        variable("GITLAB_CI")?;
        let default_branch = variable("CI_DEFAULT_BRANCH");
        let on_default = default_branch.is_some() && variable("CI_COMMIT_BRANCH") == default_branch;
        Some(Self {
            default_branch,
            on_default_branch_or_tag: on_default || variable("CI_COMMIT_TAG").is_some(),
            base_commit: variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")
                .or_else(|| variable("CI_MERGE_REQUEST_DIFF_BASE_SHA")),
            target_branch: variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
            test_merge: None,
        })
    }

    /// The base of the pull or merge request, if the job is for one.
    fn request_base(&self, repo: &Repo, head: &str) -> Option<Result<Base, GitError>> {
        // The commit's own text names its parents even where a shallow clone hides them.
        let merge = self
            .test_merge
            .as_deref()
            .filter(|merge| *merge == head)
            .and_then(|_| repo.text(&["cat-file", "commit", head]).ok());
        let header = merge.iter().flat_map(|merge| merge.lines()).take_while(|line| !line.is_empty());
        let parents: Vec<&str> = header.filter_map(|line| line.strip_prefix("parent ")).collect();
        let base_side = if let [first, _] = parents[..] { Some(first) } else { None };
        match base_side.or(self.base_commit.as_deref()) {
            Some(id) => Some(match repo.commit(id) {
                Some(commit) => Ok(Base { commit, source: "the base of the request".to_owned() }),
                None => Err(unreachable(repo, id, "is not in this clone")),
            }),
            None => self.target_branch.as_ref().map(|branch| fork_point(repo, &format!("origin/{branch}"))),
        }
    }
}
