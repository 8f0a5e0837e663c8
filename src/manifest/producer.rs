//! A command whose stdout an invariant examines.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::yaml::Text;

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Producer {
    pub run: Text,
}
