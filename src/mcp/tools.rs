//! An operation as a tool: its schemas and annotations, and the reading of its arguments.

use std::sync::Arc;

use rmcp::model::{Tool, ToolAnnotations};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};

use crate::ops::{Effect, Entry, Object, Reply, Request};
use crate::text;

pub struct Offer {
    pub entry: &'static Entry,
    pub tool: Tool,
}

/// Schemas in the plain form that every client takes: no references, and none of Rust's number formats.
fn schema(settings: SchemaSettings, of: fn(SchemaGenerator) -> Schema) -> Object {
    let plain = RecursiveTransform(|schema: &mut Schema| {
        schema.remove("format");
        schema.remove("title");
        // Null means "not given", which leaving an argument out says as well.
        if let Some(Value::Array(kinds)) = schema.get_mut("type") {
            kinds.retain(|kind| kind != "null");
            if let [kind] = &kinds[..] {
                let kind = kind.clone();
                schema.insert("type".to_owned(), kind);
            }
        }
        if let Some(Value::Array(choices)) = schema.get_mut("enum") {
            choices.retain(|choice| !choice.is_null());
        }
        if schema.get("default").is_some_and(Value::is_null) {
            schema.remove("default");
        }
        if let Some(items @ Value::Bool(true)) = schema.get_mut("items") {
            *items = json!({});
        }
    });
    let settings = settings.with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    let mut schema = of(settings.with_transform(plain).into_generator());
    std::mem::take(schema.ensure_object())
}

pub fn offers(entries: impl Iterator<Item = &'static Entry>) -> Vec<Offer> {
    let replies = SchemaSettings::draft2020_12().for_serialize();
    let output = Arc::new(schema(replies, SchemaGenerator::into_root_schema_for::<Reply>));
    let offer = |entry: &'static Entry| {
        let mut input = schema(SchemaSettings::draft2020_12(), entry.schema);
        input.entry("properties").or_insert_with(|| json!({}));
        input.insert("additionalProperties".to_owned(), false.into());
        let annotations = ToolAnnotations::new()
            .read_only(matches!(entry.effect, Effect::Stateless | Effect::Reads))
            .destructive(entry.effect == Effect::Deletes)
            .idempotent(entry.effect != Effect::Adds)
            .open_world(false);
        let tool = Tool::new(entry.name, entry.about, input).with_raw_output_schema(output.clone());
        Offer { entry, tool: tool.with_annotations(annotations) }
    };
    entries.map(offer).collect()
}

impl Offer {
    fn requires(&self, name: &str) -> bool {
        let required = self.tool.input_schema.get("required").and_then(Value::as_array);
        required.is_some_and(|required| required.iter().any(|it| it == name))
    }

    /// An error names the argument at fault.
    pub fn request(&self, mut arguments: Object) -> Result<Request, String> {
        arguments.retain(|_, value| !value.is_null());
        // serde cannot refuse unknown fields of a flattened struct, and a misspelt threshold must not be ignored.
        let known = self.tool.input_schema.get("properties").and_then(Value::as_object);
        let known: Vec<&str> = known.into_iter().flat_map(|properties| properties.keys().map(String::as_str)).collect();
        if let Some(name) = arguments.keys().find(|name| !known.contains(&name.as_str())) {
            let (near, all) = (text::suggestion(name, known.iter().copied()), known.join(", "));
            return Err(format!("unknown argument `{name}`{near} ({} takes: {all})", self.entry.name));
        }
        (self.entry.parse)(&arguments).map_err(|error| {
            // Nor does it say which field is wrong: it is the first whose arrival brings the same complaint.
            let (complaint, mut given) = (error.to_string(), Object::new());
            let (required, optional): (Vec<_>, Vec<_>) =
                arguments.into_iter().partition(|(name, _)| self.requires(name));
            let at_fault = required.into_iter().chain(optional).find_map(|(name, value)| {
                given.insert(name.clone(), value);
                (self.entry.parse)(&given).is_err_and(|error| error.to_string() == complaint).then_some(name)
            });
            match at_fault.filter(|_| !complaint.starts_with("missing field")) {
                Some(name) => format!("`{name}`: {complaint}"),
                None => complaint,
            }
        })
    }
}
