//! JSON Schemas of ratchet's files, made from the types that read them.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde_json::{Value, json};

use crate::config::Config;
use crate::init::scaffold::Scaffold;
use crate::manifest::{FixtureName, Judged, Monotonic, Mutation, Quality, ScriptedCheck, Shared, Snapshot, Suite, Web};
use crate::project::{CONFIGS, DIR, MANIFEST};
use crate::record::{Baseline, BindingKind, InvariantKind, Run};
use crate::store::{StoreError, write_atomically};
use crate::text;
use crate::yaml::{Text, Timeout};

#[derive(Debug, Clone, Copy, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Schema {
    #[value(alias = "invariants")]
    Manifest,
    Config,
    #[value(alias = "spec")]
    Specs,
    #[value(alias = "runs")]
    Run,
    Baseline,
}

impl Schema {
    pub fn document(self) -> String {
        let mut generator =
            SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
        let mut schema = match self {
            Self::Manifest => manifest(&mut generator),
            Self::Config => {
                json!({"type": ["object", "null"], "properties": {"eval": of::<Option<Config>>(&mut generator)}})
            }
            Self::Specs => specs(&mut generator),
            Self::Run => SchemaSettings::draft07().into_generator().into_root_schema_for::<Run>().to_value(),
            Self::Baseline => generator.into_root_schema_for::<Baseline>().to_value(),
        };
        let keys = schema.as_object_mut().expect("a schema is an object");
        keys.shift_insert(0, "title".to_owned(), format!("ratchet {}", text::name(&self)).into());
        keys.shift_insert(0, "$schema".to_owned(), "http://json-schema.org/draft-07/schema#".into());
        format!("{schema:#}\n")
    }
}

/// Writes the schemas of the files that people edit, and points those that were just scaffolded to them.
pub fn add_schemas(scaffold: &mut Scaffold) -> Result<(), StoreError> {
    for schema in [Schema::Manifest, Schema::Config, Schema::Specs] {
        scaffold.file(&format!("{DIR}/schemas/{}.json", text::name(&schema)), &schema.document())?;
    }
    for (path, schema) in [(MANIFEST, "../schemas/manifest.json"), (CONFIGS[0], "./schemas/config.json")] {
        if scaffold.written.iter().any(|written| written == path) {
            let file = scaffold.project.path(path);
            let content = text::read(&file).map_err(|error| StoreError::Write { path: path.to_owned(), error })?;
            write_atomically(&file, format!("# yaml-language-server: $schema={schema}\n{content}").as_bytes())?;
        }
    }
    Ok(())
}

fn of<T: JsonSchema>(generator: &mut SchemaGenerator) -> Value {
    generator.subschema_for::<T>().to_value()
}

fn manifest(generator: &mut SchemaGenerator) -> Value {
    let kinds = [
        (InvariantKind::Deterministic, of::<ScriptedCheck>(generator)),
        (InvariantKind::Monotonic, of::<Monotonic>(generator)),
        (InvariantKind::Snapshot, of::<Snapshot>(generator)),
        (InvariantKind::Mutation, of::<Mutation>(generator)),
        (InvariantKind::Suite, of::<Suite>(generator)),
        (InvariantKind::Metric, of::<Quality>(generator)),
    ];
    let entry = by_kind(of::<Shared>(generator), kinds);
    let properties = json!({"invariants": {"type": "array", "items": entry}});
    json!({"type": ["object", "null"], "properties": properties, "additionalProperties": false})
}

fn specs(generator: &mut SchemaGenerator) -> Value {
    let kinds = [
        (BindingKind::Deterministic, of::<ScriptedCheck>(generator)),
        (BindingKind::LlmJudge, of::<Judged>(generator)),
        (BindingKind::Web, of::<Web>(generator)),
    ];
    let (fixture, setup, timeout) = (of::<FixtureName>(generator), of::<Text>(generator), of::<Timeout>(generator));
    let shared = json!({"properties": {"fixture": fixture, "setup": setup, "timeout": timeout}, "required": []});
    let binding = json!({"$ref": "#/definitions/binding"});
    json!({
        "type": ["object", "null"],
        "properties": {"bindings": {"type": "object", "additionalProperties": binding}},
        "patternProperties": {"#": binding},
        "additionalProperties": false,
        "definitions": {"binding": by_kind(shared, kinds)},
    })
}

/// An object with the `shared` keys and those of its `kind`. Unlike `oneOf`, `if` lets an editor name the wrong key.
fn by_kind<K: Serialize, const N: usize>(mut shared: Value, kinds: [(K, Value); N]) -> Value {
    shared["type"] = "object".into();
    shared["properties"]["kind"] = json!({"enum": kinds.iter().map(|(kind, _)| kind).collect::<Vec<_>>()});
    shared["required"].as_array_mut().expect("a list of keys").push("kind".into());
    let keys: Vec<String> = shared["properties"].as_object().expect("a map of keys").keys().cloned().collect();
    let branch = |(kind, mut own): (K, Value)| {
        keys.iter().for_each(|key| own["properties"][key] = true.into());
        json!({"if": {"properties": {"kind": {"const": kind}}, "required": ["kind"]}, "then": own})
    };
    shared["allOf"] = kinds.into_iter().map(branch).collect();
    shared
}
