//! Parses YAML into plain values. The library's own `Value` would expand aliases without bound.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Number, Value};

const NODE_LIMIT: usize = 2_000_000;
/// Few nodes can still be large ones, when an alias repeats a long text.
const TEXT_LIMIT: usize = 256 << 20;

pub fn parse(text: &str) -> Result<Value, serde_yaml::Error> {
    // The library scans a whole file before it looks at the depth, and takes minutes over some thousand open brackets.
    // So wherever that many seem to be open, the file is first tried up to there.
    let (mut open, mut suspicious) = (0_usize, 2048);
    for (offset, bracket) in text.match_indices(['[', '{', ']', '}']) {
        open = if matches!(bracket, "[" | "{") { open + 1 } else { open.saturating_sub(1) };
        if open == suspicious {
            suspicious *= 2;
            if let Some(too_deep) = build(&text[..offset]).err().filter(is_too_deep) {
                return Err(too_deep);
            }
        }
    }
    build(text)
}

pub fn is_too_deep(error: &serde_yaml::Error) -> bool {
    error.to_string().contains("recursion limit exceeded")
}

/// The line of the first tag in a text that parses. The library applies `!!str` and its kin, and drops a key's tag,
/// without a word. But `@` may stand wherever `!` may, except at the start of a tag.
pub fn first_tag(text: &str) -> Option<usize> {
    let error = text.contains('!').then(|| serde_yaml::from_str::<IgnoredAny>(&text.replace('!', "@")).err())??;
    error.location().map(|location| location.line())
}

fn build(text: &str) -> Result<Value, serde_yaml::Error> {
    Builder(&Spent::default()).deserialize(serde_yaml::Deserializer::from_str(text))
}

#[derive(Default)]
struct Spent {
    nodes: Cell<usize>,
    bytes: Cell<usize>,
}

#[derive(Clone, Copy)]
struct Builder<'a>(&'a Spent);

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.0.nodes.update(|nodes| nodes + 1);
        if self.0.nodes.get() > NODE_LIMIT || self.0.bytes.get() > TEXT_LIMIT {
            return Err(de::Error::custom(
                "it expands past the limit of 2 million nodes or 256 MiB; use fewer aliases",
            ));
        }
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value; put it in quotes")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Value, E> {
        let finite = Number::from_f64(value).map(Value::Number);
        finite.ok_or_else(|| E::custom("this is not a finite number; if it is text, put it in quotes"))
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        self.0.bytes.update(|bytes| bytes + value.len());
        Ok(value.into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, _: A) -> Result<Value, A::Error> {
        Err(de::Error::custom(
            "YAML reads a leading `!` as a tag and drops it, which would invert a check; put the value in quotes",
        ))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some(key) = entries.next_key_seed(NewKey(&map))? {
            map.insert(key, entries.next_value_seed(self)?);
        }
        let merged = match map.shift_remove("<<") {
            None => Vec::new(),
            Some(Value::Array(several)) => several,
            Some(one) => vec![one],
        };
        for other in merged {
            let Value::Object(other) = other else { return Err(de::Error::custom("`<<` can only merge mappings")) };
            for (key, value) in other {
                map.entry(key).or_insert(value);
            }
        }
        Ok(map.into())
    }
}

/// A key that the mapping does not have yet. Refusing it here puts the error on the line of the repeat.
struct NewKey<'a>(&'a Map<String, Value>);

impl<'de> DeserializeSeed<'de> for NewKey<'_> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for NewKey<'_> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<String, E> {
        if self.0.contains_key(key) {
            return Err(E::custom(format!("duplicate key `{key}`; keep one")));
        }
        Ok(key.to_owned())
    }
}
