//! `kind: suite`.

use super::context::Context;
use crate::manifest::{Invariant, Suite};
use crate::record::{InvariantKind, Outcome};

pub fn evaluate(invariant: &Invariant, suite: &Suite, _: &Context) -> Outcome {
    let outcome = Outcome::new(&invariant.id, InvariantKind::Suite, format!("suite: {}", suite.test));
    outcome.unevaluable("this kind cannot be evaluated yet", "Make the entry inert.")
}
