//! Reads a pipeline file, and keeps the line of everything in it.

use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::base::error::{Error, Result, quoted, unknown_name};
use crate::base::files;

const VERSION: u64 = 1;
const SIZE_LIMIT: u64 = 1 << 20;

const STAGES: [&str; 9] =
    ["generate", "import", "merge", "verify", "export", "train", "compare", "improve", "match"];
/// The options that may stand above the stages, and then hold for them all.
const SHARED: [&str; 3] = ["seed", "threads", "simd"];

/// A key, and its value or list of values as the command line would spell them.
#[derive(Clone)]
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
    pub(super) variables: Vec<Setting>,
    /// In the order of the file.
    pub(super) stages: Vec<Stage>,
}

struct Source<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Source<'_> {
    fn line(&self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    fn setting(&self, key: &Spanned<impl AsRef<str>>, value: &DeValue) -> Result<Setting> {
        let (line, key) = (self.line(key.span().start), key.get_ref().as_ref().to_owned());
        let spell = |value: &DeValue| match value {
            DeValue::String(text) => Some(text.to_string()),
            DeValue::Integer(number) => {
                i128::from_str_radix(number.as_str(), number.radix()).ok().map(|number| number.to_string())
            }
            DeValue::Float(number) => Some(number.as_str().to_owned()),
            DeValue::Boolean(on) => Some(on.to_string()),
            _ => None,
        };
        let values: Option<Vec<String>> = match value {
            DeValue::Array(items) => items.iter().map(|item| spell(item.get_ref())).collect(),
            single => spell(single).map(|value| vec![value]),
        };
        match values.filter(|values| !values.is_empty()) {
            Some(values) => Ok(Setting { key, values, line }),
            None => Err(Error::line(
                self.path,
                line,
                format_args!("{} must be text, a number, true or false, or a list of them", quoted(&key)),
            )),
        }
    }

    fn settings(&self, name: &str, table: &Spanned<DeValue>) -> Result<Vec<Setting>> {
        let not_a_table = || {
            Error::line(
                self.path,
                self.line(table.span().start),
                format_args!("{name} must be a table, as in [{name}]"),
            )
        };
        let table = table.get_ref().as_table().ok_or_else(not_a_table)?;
        let mut settings: Vec<Setting> =
            table.iter().map(|(key, value)| self.setting(key, value.get_ref())).collect::<Result<_>>()?;
        settings.sort_by_key(|setting| setting.line);
        Ok(settings)
    }
}

impl Pipeline {
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read_text(path, SIZE_LIMIT)?;
        let source = Source { path, text: &text };
        let root = DeTable::parse(&text).map_err(|cause| {
            Error::line(
                path,
                source.line(cause.span().map_or(0, |span| span.start)),
                format_args!("is not TOML: {}", cause.message()),
            )
        })?;
        // A later version may have keys that this one lacks, so the version is looked at first.
        if let Some((key, value)) = root.get_ref().iter().find(|(key, _)| key.get_ref() == "version") {
            let Setting { values, line, .. } = source.setting(key, value.get_ref())?;
            let version = values
                .concat()
                .parse()
                .map_err(|_| Error::line(path, line, "version must be a whole number"))?;
            files::check_version(path, version, VERSION)?;
        }
        let mut pipeline =
            Self { path: path.to_owned(), shared: Vec::new(), variables: Vec::new(), stages: Vec::new() };
        for (key, value) in root.get_ref() {
            match key.get_ref().as_ref() {
                "version" => {}
                "variables" => pipeline.variables = source.settings("variables", value)?,
                name if SHARED.contains(&name) => pipeline.shared.push(source.setting(key, value.get_ref())?),
                name if STAGES.contains(&name) => {
                    for table in
                        value.get_ref().as_array().map_or(std::slice::from_ref(value), |tables| tables)
                    {
                        let (line, settings) =
                            (source.line(table.span().start), source.settings(name, table)?);
                        pipeline.stages.push(Stage { command: name.to_owned(), settings, line });
                    }
                }
                name => {
                    let known = [&STAGES[..], &SHARED, &["variables", "version"]].concat();
                    return Err(Error::line(
                        path,
                        source.line(key.span().start),
                        unknown_name("key", name, &known),
                    ));
                }
            }
        }
        pipeline.stages.sort_by_key(|stage| stage.line);
        if pipeline.stages.is_empty() {
            Err(Error::file(path, "has no stage, such as [generate]"))
        } else {
            Ok(pipeline)
        }
    }

    /// Gives a variable other values, from `NAME=VALUE` or `NAME=[VALUE, ...]`.
    pub fn set(&mut self, assignment: &str) -> Result<()> {
        let invalid = || {
            Error::Invalid(format!("--set takes NAME=VALUE or NAME=[VALUE,...], not {}", quoted(assignment)))
        };
        let (name, text) = assignment.split_once('=').ok_or_else(invalid)?;
        let Some(at) = self.variables.iter().position(|variable| variable.key == name.trim()) else {
            let known: Vec<&str> = self.variables.iter().map(|variable| variable.key.as_str()).collect();
            return Err(unknown_name("variable", name, &known));
        };
        self.variables[at].values = match text.starts_with('[') {
            false => vec![text.to_owned()],
            true => {
                let (source, list) =
                    (Source { path: &self.path, text }, DeValue::parse(text).map_err(|_| invalid())?);
                source.setting(&Spanned::new(0..0, name), list.get_ref()).map_err(|_| invalid())?.values
            }
        };
        Ok(())
    }

    /// Sets an option for every stage that does not set its own.
    pub fn share(&mut self, key: &str, value: String) {
        self.shared.retain(|setting| setting.key != key);
        self.shared.push(Setting { key: key.to_owned(), values: vec![value], line: 1 });
    }
}
