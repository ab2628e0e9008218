//! Our JSON files: an object with a `format`, a `version` and a `checksum` of the rest.

use std::hash::Hasher;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use twox_hash::XxHash3_64;

use super::{check_version, hexadecimal, read_text};
use crate::base::error::{Error, Result};

const SIZE_LIMIT: u64 = 256 << 20;
const CHECKSUM_KEY: &str = "checksum";

pub fn to_json(value: &impl Serialize) -> Vec<u8> {
    let mut json = serde_json::to_vec_pretty(value).expect("our types have text keys");
    json.push(b'\n');
    json
}

/// A struct as JSON, with a last key, `checksum`, that [`StoredJson::read`] checks.
pub fn to_checked_json<T: Serialize>(content: &T) -> Vec<u8> {
    #[derive(Serialize)]
    struct Checked<'a, T> {
        #[serde(flatten)]
        content: &'a T,
        checksum: String,
    }
    // The checksum is of what a reader will parse: an `f32` reads back as another `f64`.
    let parsed = serde_json::from_slice(&to_json(content)).expect("we wrote it");
    to_json(&Checked { content, checksum: checksum_of(&parsed) })
}

/// One of our JSON files, of a version that can be read, and intact if it has a checksum.
pub struct StoredJson<'a> {
    pub version: u64,
    pub has_checksum: bool,
    path: &'a Path,
    format: &'a str,
    content: Value,
}

impl<'a> StoredJson<'a> {
    pub fn read(path: &'a Path, format: &'a str, newest: u64) -> Result<Self> {
        let text = read_text(path, SIZE_LIMIT)?;
        let mut content: Value =
            serde_json::from_str(&text).map_err(|cause| damaged(path, format, &cause))?;
        let version = match content["version"].as_u64() {
            Some(version) if content["format"] == format => version,
            _ => return Err(Error::file(path, format_args!("is not from a {format}"))),
        };
        check_version(path, version, newest)?;
        // A file of version 1 may have no checksum.
        let stated = content.as_object_mut().and_then(|object| object.remove(CHECKSUM_KEY));
        let has_checksum = stated.is_some();
        if stated.is_some_and(|stated| stated != checksum_of(&content)) {
            return Err(Error::file(path, "is damaged or was edited: its checksum is wrong"));
        }
        Ok(Self { version, has_checksum, path, format, content })
    }

    /// The whole object, as the frozen struct of its [`version`](Self::version).
    pub fn decode<T: DeserializeOwned>(self) -> Result<T> {
        serde_json::from_value(self.content).map_err(|cause| damaged(self.path, self.format, &cause))
    }
}

fn damaged(path: &Path, format: &str, cause: &serde_json::Error) -> Error {
    Error::file(path, format_args!("is damaged, or not from a {format}: {cause}"))
}

/// It is of the values and not the text, so line endings, spacing and the order of keys may change.
fn checksum_of(value: &Value) -> String {
    let mut hasher = XxHash3_64::new();
    hash_value(value, &mut hasher);
    hexadecimal(hasher.finish())
}

/// Stored checksums depend on every byte of this encoding, so it must never change.
fn hash_value(value: &Value, hasher: &mut XxHash3_64) {
    match value {
        Value::Null => hash_tag(b'n', 0, hasher),
        Value::Bool(flag) => hash_tag(b'b', u64::from(*flag), hasher),
        Value::Number(number) => match (number.as_u64(), number.as_i64()) {
            (Some(whole), _) => hash_tag(b'u', whole, hasher),
            (None, Some(negative)) => hash_tag(b'i', negative.cast_unsigned(), hasher),
            (None, None) => hash_tag(b'f', number.as_f64().unwrap_or_default().to_bits(), hasher),
        },
        Value::String(text) => hash_text(text, hasher),
        Value::Array(items) => {
            hash_tag(b'a', items.len() as u64, hasher);
            for item in items {
                hash_value(item, hasher);
            }
        }
        Value::Object(object) => hash_object(object, hasher),
    }
}

fn hash_object(object: &Map<String, Value>, hasher: &mut XxHash3_64) {
    hash_tag(b'o', object.len() as u64, hasher);
    let mut keys: Vec<&String> = object.keys().collect();
    keys.sort();
    for key in keys {
        hash_text(key, hasher);
        hash_value(&object[key], hasher);
    }
}

fn hash_text(text: &str, hasher: &mut XxHash3_64) {
    hash_tag(b's', text.len() as u64, hasher);
    hasher.write(text.as_bytes());
}

fn hash_tag(tag: u8, number: u64, hasher: &mut XxHash3_64) {
    hasher.write(&[tag]);
    hasher.write(&number.to_le_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, Serialize, serde::Deserialize)]
    struct Example {
        format: String,
        version: u64,
        seed: u64,
        scores: Vec<Option<f32>>,
    }

    #[test]
    fn a_changed_value_is_refused_and_a_changed_layout_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.json");
        let read = |text: &str| {
            std::fs::write(&path, text).unwrap();
            StoredJson::read(&path, "example", 1)?.decode::<Example>()
        };
        let example =
            Example { format: "example".into(), version: 1, seed: 0, scores: vec![Some(0.1), None] };
        let text = String::from_utf8(to_checked_json(&example)).unwrap();
        let compact = text.parse::<Value>().unwrap().to_string();
        let without_checksum = String::from_utf8(to_json(&example)).unwrap();
        for same in [&text, &text.replace('\n', "\r\n"), &compact, &without_checksum] {
            assert_eq!(read(same).unwrap(), example);
        }
        for (from, to) in [("\"seed\": 0", "\"seed\": 1"), ("0.1", "0.11"), ("null", "0")] {
            assert!(read(&text.replace(from, to)).unwrap_err().to_string().contains("checksum is wrong"));
        }
    }

    #[test]
    fn the_checksum_is_of_the_documented_bytes() {
        let tag = |tag: u8, number: u64| [&[tag][..], &number.to_le_bytes()].concat();
        let bytes = [
            tag(b'o', 1),
            tag(b's', 1),
            b"k".to_vec(),
            tag(b'a', 5),
            tag(b'n', 0),
            tag(b'b', 1),
            tag(b'u', 7),
            tag(b'i', u64::MAX),
            tag(b'f', 0x3fe0 << 48),
        ];
        let value = serde_json::json!({ "k": [null, true, 7, -1, 0.5] });
        assert_eq!(checksum_of(&value), crate::base::files::checksum(&bytes.concat()));
    }
}
