//! `kind: mutation`.

use super::context::Context;
use crate::manifest::{Invariant, Mutation};
use crate::record::{InvariantKind, Outcome};

pub fn evaluate(invariant: &Invariant, mutation: &Mutation, _: &Context) -> Outcome {
    let outcome = Outcome::new(&invariant.id, InvariantKind::Mutation, format!("mutation: {}", mutation.test));
    outcome.unevaluable("this kind cannot be evaluated yet", "Make the entry inert.")
}
