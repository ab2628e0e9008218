//! Reads a pipeline file, and keeps the line of everything in it.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::base::error::{Error, Result, quoted, unknown_name};
use crate::base::files;

const VERSION: u64 = 1;
const SIZE_LIMIT: u64 = 1 << 20;

const STAGES: &[&str] = &[
    "generate", "import", "select", "label", "merge", "verify", "export", "train", "compare", "improve",
    "match", "rate",
];
/// The options that may stand above the stages, and then hold for them all.
const SHARED: &[&str] = &["seed", "threads", "simd"];

/// A key, and its value or list of values as the command line would spell them.
pub struct Setting {
    pub key: String,
    pub values: Vec<String>,
    pub line: usize,
}

pub struct Stage {
    pub command: String,
    pub settings: Vec<Setting>,
    pub line: usize,
}

pub struct Pipeline {
    pub(super) path: PathBuf,
    pub(super) shared: Vec<Setting>,
    pub(super) variables: BTreeMap<String, Setting>,
    /// In the order of the file.
    pub(super) stages: Vec<Stage>,
}

impl Pipeline {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&files::read_text(path, SIZE_LIMIT)?, path)
    }

    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let document = PipelineText::new(text, path);
        let root = DeTable::parse(text).map_err(|cause| {
            let offset = cause.span().map_or(0, |span| span.start);
            document.fault(offset, format_args!("is not TOML: {}", cause.message()))
        })?;
        // A later version may have keys that this one lacks, so the version is looked at first.
        document.check_version(root.get_ref())?;

        let mut pipeline = Self {
            path: path.to_owned(),
            shared: Vec::new(),
            variables: BTreeMap::new(),
            stages: Vec::new(),
        };
        for (key, value) in root.get_ref() {
            let offset = key.span().start;
            match key.get_ref().as_ref() {
                "version" => {}
                "variables" => {
                    for variable in document.settings("variables", value)? {
                        pipeline.variables.insert(variable.key.clone(), variable);
                    }
                }
                name if SHARED.contains(&name) => {
                    pipeline.shared.push(document.setting(name, offset, value.get_ref())?);
                }
                name if STAGES.contains(&name) => pipeline.stages.extend(document.stages(name, value)?),
                name => {
                    let known = [STAGES, SHARED, &["variables", "version"]].concat();
                    return Err(document.fault(offset, unknown_name("key", name, &known)));
                }
            }
        }
        if pipeline.stages.is_empty() {
            return Err(Error::file(path, "has no stage, such as [generate]"));
        }
        pipeline.stages.sort_by_key(|stage| stage.line);
        Ok(pipeline)
    }

    /// Gives a variable other values, from `NAME=VALUE` or `NAME=[VALUE, ...]`.
    pub fn set(&mut self, assignment: &str) -> Result<()> {
        let invalid = || {
            Error::invalid(format!("--set takes NAME=VALUE or NAME=[VALUE,...], not {}", quoted(assignment)))
        };
        let (name, text) = assignment.split_once('=').ok_or_else(invalid)?;
        let Some(variable) = self.variables.get_mut(name.trim()) else {
            return Err(self.unknown_variable(name));
        };
        variable.values = if text.starts_with('[') {
            let list = DeValue::parse(text).map_err(|_| invalid())?;
            spell_all(list.get_ref()).ok_or_else(invalid)?
        } else {
            vec![text.to_owned()]
        };
        Ok(())
    }

    /// Sets an option for every stage that does not set its own.
    pub fn share(&mut self, key: &str, value: String) {
        self.shared.retain(|setting| setting.key != key);
        self.shared.push(Setting { key: key.to_owned(), values: vec![value], line: 1 });
    }

    pub(super) fn fault(&self, line: usize, cause: impl Display) -> Error {
        Error::line(&self.path, line, cause)
    }
}

/// Turns the parts of a file into settings, and their offsets into lines.
struct PipelineText<'a> {
    path: &'a Path,
    line_ends: Vec<usize>,
}

impl<'a> PipelineText<'a> {
    fn new(text: &str, path: &'a Path) -> Self {
        let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
        Self { path, line_ends }
    }

    fn line(&self, offset: usize) -> usize {
        1 + self.line_ends.partition_point(|&end| end < offset)
    }

    fn fault(&self, offset: usize, cause: impl Display) -> Error {
        Error::line(self.path, self.line(offset), cause)
    }

    fn check_version(&self, root: &DeTable) -> Result<()> {
        let Some((key, value)) = root.get_key_value("version") else { return Ok(()) };
        let offset = key.span().start;
        let text = self.setting("version", offset, value.get_ref())?.values.concat();
        let version = text.parse().map_err(|_| self.fault(offset, "version must be a whole number"))?;
        files::check_version(self.path, version, VERSION)
    }

    /// One stage for `[name]`, and one for each `[[name]]`.
    fn stages(&self, name: &str, value: &Spanned<DeValue>) -> Result<Vec<Stage>> {
        let tables = value.get_ref().as_array().map_or(std::slice::from_ref(value), |tables| tables);
        let stage = |table: &Spanned<DeValue>| {
            let line = self.line(table.span().start);
            Ok(Stage { command: name.to_owned(), settings: self.settings(name, table)?, line })
        };
        tables.iter().map(stage).collect()
    }

    fn settings(&self, name: &str, table: &Spanned<DeValue>) -> Result<Vec<Setting>> {
        let Some(entries) = table.get_ref().as_table() else {
            return Err(
                self.fault(table.span().start, format_args!("{name} must be a table, as in [{name}]"))
            );
        };
        let mut settings = Vec::new();
        for (key, value) in entries {
            settings.push(self.setting(key.get_ref(), key.span().start, value.get_ref())?);
        }
        settings.sort_by_key(|setting| setting.line);
        Ok(settings)
    }

    fn setting(&self, key: &str, offset: usize, value: &DeValue) -> Result<Setting> {
        const EXPECTED: &str = "text, a number, true or false, or a list of them";
        let Some(values) = spell_all(value) else {
            return Err(self.fault(offset, format_args!("{} must be {EXPECTED}", quoted(key))));
        };
        Ok(Setting { key: key.to_owned(), values, line: self.line(offset) })
    }
}

/// A plain value, or a list of at least one.
fn spell_all(value: &DeValue) -> Option<Vec<String>> {
    match value {
        DeValue::Array(items) if items.is_empty() => None,
        DeValue::Array(items) => items.iter().map(|item| spell(item.get_ref())).collect(),
        single => Some(vec![spell(single)?]),
    }
}

fn spell(value: &DeValue) -> Option<String> {
    match value {
        DeValue::String(text) => Some(text.to_string()),
        DeValue::Integer(number) => {
            let number = i128::from_str_radix(number.as_str(), number.radix()).ok()?;
            Some(number.to_string())
        }
        DeValue::Float(number) => Some(number.as_str().to_owned()),
        DeValue::Boolean(on) => Some(on.to_string()),
        _ => None,
    }
}
