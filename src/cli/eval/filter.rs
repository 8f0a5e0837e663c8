//! The flags that choose cases.

use crate::cases::Filter;
use crate::record::Scope;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    /// Also take the features of every change in .ratchet/changes
    #[arg(long, conflicts_with_all = ["change", "path"])]
    changes: bool,
    /// Take only the features of this change
    #[arg(long, value_name = "NAME", conflicts_with = "path")]
    change: Option<String>,
    /// Take only this folder or file of .ratchet/features
    #[arg(long)]
    path: Option<String>,
    /// Take only the cases tagged @holdout
    #[arg(long, overrides_with_all = ["no_holdout", "holdout"])]
    holdout: bool,
    /// Leave out the cases tagged @holdout
    #[arg(long, overrides_with_all = ["no_holdout", "holdout"])]
    no_holdout: bool,
}

impl From<Args> for Filter {
    fn from(args: Args) -> Self {
        let whole = if args.changes { Scope::Changes } else { Scope::Store };
        let scope = args.change.map(Scope::Change).or(args.path.map(Scope::Path)).unwrap_or(whole);
        Self { scope, holdout: (args.holdout || args.no_holdout).then_some(args.holdout) }
    }
}
