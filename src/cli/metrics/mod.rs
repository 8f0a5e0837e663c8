//! `ratchet metrics`.

mod render;
mod table;

use std::path::PathBuf;

use anyhow::Context as _;

use super::output::{self, Exit};
use crate::ops::{Access, Context, Reply, Request, TABLE, View};
use crate::project::{self, Project};
use crate::store::results::Store;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print one JSON document
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    #[command(flatten)]
    store: StoreArgs,
    #[command(subcommand)]
    request: Request,
}

#[derive(Debug, clap::Args)]
pub struct StoreArgs {
    /// The store, or :memory: [default: .ratchet/metrics.db in the project]
    #[arg(long, global = true, value_name = "PATH", display_order = 101)]
    db: Option<PathBuf>,
}

impl StoreArgs {
    /// `access` is given the project's root or, outside a project, the current folder.
    pub fn context(self, access: impl FnOnce(PathBuf) -> Access) -> anyhow::Result<Context> {
        let here = std::env::current_dir().context("cannot find the current folder")?;
        let root = Project::find(&here).map_or(here, |project| project.root);
        let store = Store::new(self.db.unwrap_or_else(|| root.join(project::METRICS_DB)).into());
        let operations = TABLE.iter().map(|entry| entry.name).collect();
        Ok(Context { access: access(root), store, operations, stateful: true })
    }
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let (name, is_evaluate) = (args.request.name(), matches!(args.request, Request::Evaluate(_)));
    let reply = match args.request.run(&mut args.store.context(|_| Access::Unconfined)?) {
        Ok(reply) => reply,
        Err(error) => {
            if args.json {
                output::print_json(&Reply::failure(name, &error))?;
            }
            // These messages already hold their causes.
            anyhow::bail!("{error}");
        }
    };
    match &reply.view {
        View::Evaluation(evaluation) if args.json && is_evaluate => output::print_json(&evaluation.output())?,
        _ if args.json => output::print_json(&reply)?,
        _ => output::print(&render::reply(&reply))?,
    }
    Ok(Exit::from_passed(reply.passed || !reply.gates))
}
