//! `report.json`: what run a report is of, what it found, and which files were written for it.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::base::files::{self, StoredJson};
use crate::report::draw::ReportFile;

pub const FILE: &str = "report.json";
const FORMAT: &str = "selfplay report";
const VERSION: u64 = 3;

/// What one kind of report keeps in its index. Each version has frozen structs of its own.
pub trait IndexContent: Sized {
    /// The content in the newest version.
    fn encode(&self) -> impl Serialize;

    /// Reads any version up to the newest. `None` if it is another kind of report's.
    fn decode(version: u64, content: &Value) -> Option<Self>;
}

#[derive(Serialize, Deserialize)]
struct IndexV1<T> {
    format: String,
    version: u64,
    files: Vec<String>,
    /// Version 1 may have none.
    #[serde(default)]
    checksums: BTreeMap<String, String>,
    content: T,
}

/// The files that were written for a report, by their paths within its folder. Each has its
/// checksum, unless the report is older than those.
pub type Inventory = BTreeMap<String, Option<String>>;

pub fn inventory_of(files: &[ReportFile]) -> Inventory {
    files.iter().map(|file| (file.name.clone(), Some(files::checksum(&file.bytes)))).collect()
}

/// An index that was read.
pub struct Index<T> {
    pub inventory: Inventory,
    /// `None` for another kind of report.
    pub content: Option<T>,
}

impl<T: IndexContent> Index<T> {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        if !folder.exists() {
            return Err(Error::io(folder, ErrorKind::NotFound, "does not exist"));
        }
        if !path.exists() {
            return Err(Error::file(folder, format_args!("is not a report: it has no {FILE}")));
        }
        let json = StoredJson::read(&path, FORMAT, VERSION)?;
        let version = json.version;
        let has_checksum = json.has_checksum;
        let stored: IndexV1<Value> = json.decode()?;
        if !has_checksum && (version > 1 || !stored.checksums.is_empty()) {
            return Err(Error::file(&path, "is damaged or was edited: it has no checksum"));
        }
        let with_checksum = |file: &String| (file.clone(), stored.checksums.get(file).cloned());
        Ok(Self {
            inventory: stored.files.iter().map(with_checksum).collect(),
            content: T::decode(version, &stored.content),
        })
    }
}

/// Whether we wrote an index that cannot be read: it names our format, or is cut before the name ends.
pub fn is_ours(path: &Path) -> bool {
    let start = format!("{{\n  \"format\": \"{FORMAT}");
    files::mentions(path, FORMAT) || fs::read(path).is_ok_and(|bytes| start.as_bytes().starts_with(&bytes))
}

/// The bytes of the index of these files.
pub fn encode(content: &impl IndexContent, files: &[ReportFile]) -> Vec<u8> {
    files::to_checked_json(&IndexV1 {
        format: FORMAT.into(),
        version: VERSION,
        files: files.iter().map(|file| file.name.clone()).collect(),
        checksums: files.iter().map(|file| (file.name.clone(), files::checksum(&file.bytes))).collect(),
        content: content.encode(),
    })
}
