//! Models as text: `kind[:key=value]...`, as in `knn:k=25:task=regress:name=near`.

use std::fmt;
use std::str::FromStr;

use super::keys::ModelKey;
use super::kinds::ModelKind;
use crate::base::error::{Error, Result, find_named, quoted};
use crate::learn::fit::{Hyperparameters, Task};
use crate::learn::stats::measure::ModelScoring;

const NAME_KEY: &str = "name";

/// A name goes into tables, legends and the names of files.
const LONGEST_NAME: usize = 40;
const NAME_PUNCTUATION: &str = " -_.+=()";

/// Of a whole model's text, which stands for a name that was not given.
const LONGEST_TEXT: usize = 100;

const MOST_MODELS: usize = 100;

/// A kind of model, with its keys and its name. It displays as its name.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelSpec {
    pub kind: ModelKind,
    pub hyperparameters: Hyperparameters,
    name: String,
    text: String,
}

impl ModelSpec {
    /// Those that are fitted when none is named.
    pub fn defaults() -> Vec<Self> {
        ModelKind::defaults().into_iter().map(Self::from).collect()
    }

    /// The models in the order of their kinds, each once. No texts give the defaults.
    pub fn parse_list(texts: &[impl AsRef<str>]) -> Result<Vec<Self>> {
        if texts.is_empty() {
            return Ok(Self::defaults());
        }
        Self::ordered(texts.iter().map(|text| text.as_ref().parse()).collect::<Result<_>>()?)
    }

    /// A user's own model. Its text is the hash of its predictions.
    pub fn own(name: &str, content_hash: String) -> Result<Self> {
        let mut model = Self { text: content_hash, ..ModelKind::Own.into() };
        model.set_name(name)?;
        Ok(model)
    }

    pub fn is_own(&self) -> bool {
        self.kind == ModelKind::Own
    }

    /// Sorts models by kind and drops repeats. Each must have a name and a file of its own.
    pub fn ordered(models: Vec<Self>) -> Result<Vec<Self>> {
        let mut distinct: Vec<Self> = Vec::new();
        for model in models {
            // Some file systems ignore case.
            let stem = model.file_stem().to_lowercase();
            match distinct.iter().find(|other| other.file_stem().to_lowercase() == stem) {
                Some(other) if *other == model => {}
                Some(other) => {
                    return Err(Error::invalid(format!(
                        "two models are named {} and {}; give them names that differ in a letter or a digit",
                        quoted(&other.name),
                        quoted(&model.name)
                    )));
                }
                None if distinct.len() == MOST_MODELS => {
                    return Err(Error::invalid(format!("one run takes at most {MOST_MODELS} models")));
                }
                None => distinct.push(model),
            }
        }
        distinct.sort_by_key(|model| model.kind);
        Ok(distinct)
    }

    /// Its `name=`, or else its text.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// As it was typed.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its name, with a hyphen for each character that a file's name is better without.
    pub fn file_stem(&self) -> String {
        self.name.replace(|character: char| !character.is_alphanumeric() && !"._+".contains(character), "-")
    }

    /// Whether its text gives this key a value.
    pub fn sets(&self, key: ModelKey) -> bool {
        self.text.split(':').filter_map(|setting| setting.split_once('=')).any(|(name, _)| name == key.name())
    }

    pub fn scoring(&self) -> ModelScoring {
        match self.hyperparameters.task {
            Task::Regress => ModelScoring::Regression,
            Task::Classify => self.kind.scoring(),
        }
    }

    /// Whether it has a mean absolute error.
    pub fn has_mae(&self) -> bool {
        self.scoring() != ModelScoring::WinChance
    }

    /// One line that defines it, with no full stop.
    pub fn summary(&self) -> String {
        let manner = match (self.kind.scoring(), self.hyperparameters.task) {
            (ModelScoring::Classification, Task::Classify) => ", with each final score a class",
            (ModelScoring::Classification, Task::Regress) => ", as a regressor",
            _ => "",
        };
        let keys = self.text.split(':').skip(1);
        let keys: Vec<&str> = keys.filter(|key| !key.starts_with(NAME_KEY)).collect();
        let is_hidden = self.name != self.text && !keys.is_empty();
        let keys = if is_hidden { format!(" ({})", keys.join(", ")) } else { String::new() };
        format!("{}{manner}{keys}", self.kind.summary())
    }

    fn set_name(&mut self, name: &str) -> Result<()> {
        let is_allowed =
            |character: char| character.is_alphanumeric() || NAME_PUNCTUATION.contains(character);
        let is_plain = name.starts_with(char::is_alphanumeric) && name.chars().all(is_allowed);
        if !is_plain || name.chars().count() > LONGEST_NAME {
            return Err(Error::invalid(format!(
                "a model's name is a letter or a digit, and then up to {} of those, spaces and any of \
                 {}; not {}",
                LONGEST_NAME - 1,
                NAME_PUNCTUATION.trim(),
                quoted(name)
            )));
        }
        let is_taken = |kind: ModelKind| kind != self.kind && kind.name().eq_ignore_ascii_case(name);
        if is_taken(ModelKind::Mean) || is_taken(ModelKind::Floor) {
            return Err(Error::invalid(format!("the name {name} is taken: reports measure models by it")));
        }
        self.name = name.to_owned();
        Ok(())
    }

    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let kind = self.kind;
        let keys = kind.keys().iter().map(|&key| (key.name(), Some(key))).chain([(NAME_KEY, None)]);
        let Some(key) = find_named(&format!("key of {kind}"), key, keys)? else {
            return self.set_name(value);
        };
        key.set(value, &mut self.hyperparameters).map_err(|expected| {
            Error::invalid(format!("{} of {kind} must be {expected}, not {}", key.name(), quoted(value)))
        })
    }
}

impl From<ModelKind> for ModelSpec {
    fn from(kind: ModelKind) -> Self {
        let name = kind.name().to_owned();
        Self { kind, hyperparameters: Hyperparameters::default(), text: name.clone(), name }
    }
}

impl FromStr for ModelSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let mut parts = text.split(':');
        let kind: ModelKind = parts.next().unwrap_or_default().parse()?;
        if text.chars().count() > LONGEST_TEXT {
            return Err(Error::invalid(format!("a model's text has at most {LONGEST_TEXT} characters")));
        }
        let mut model = Self { name: text.to_owned(), text: text.to_owned(), ..kind.into() };
        let mut given = Vec::new();
        for setting in parts {
            let Some((key, value)) = setting.split_once('=') else {
                return Err(Error::invalid(format!("{} of {kind} must be key=value", quoted(setting))));
            };
            model.set(key, value)?;
            if given.contains(&key) {
                return Err(Error::invalid(format!("{key} of {kind} is given twice")));
            }
            given.push(key);
        }
        model.hyperparameters.network.check()?;
        Ok(model)
    }
}

impl fmt::Display for ModelSpec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_in_the_order_of_the_kinds_and_then_as_typed() {
        let texts = ["svm", "ridge:alpha=10", " mean", "svm", "ridge:name=weak one:alpha=0.1"];
        let models = ModelSpec::parse_list(&texts).unwrap();
        let names: Vec<&str> = models.iter().map(ModelSpec::name).collect();
        assert_eq!(names, ["mean", "ridge:alpha=10", "weak one", "svm"]);
        assert_eq!([models[1].file_stem(), models[2].file_stem()], ["ridge-alpha-10", "weak-one"]);
        assert_eq!(ModelSpec::parse_list(&[""; 0]).unwrap(), ModelSpec::defaults());
    }

    #[test]
    fn a_mistake_is_named() {
        for (texts, expected) in [
            ("rigde", "did you mean 'ridge'"),
            ("ridge:alhpa=1", "did you mean 'alpha'"),
            ("linear:alpha=1", "choose from name"),
            ("ridge:10", "must be key=value"),
            ("ridge:alpha=1:alpha=2", "given twice"),
            ("ridge:alpha=nan", "alpha of ridge must be auto, or a number"),
            ("knn:k=0", "k of knn must be from 1 to 1000"),
            ("logistic:c=0", "c of logistic must be from"),
            ("logistic:task=regress", "unknown key"),
            ("network:width=50", "32, 64, 96 or 128"),
            ("tree:task=guess", "classify or regress"),
            ("tree:name=../x", "a model's name is"),
            ("tree:name=", "a model's name is"),
            ("tree:name=Mean", "is taken"),
            ("tree:name=a b,knn:name=A-b", "two models are named"),
        ] {
            let refusal = ModelSpec::parse_list(&texts.split(',').collect::<Vec<_>>()).unwrap_err();
            assert!(refusal.to_string().contains(expected), "{texts}: {refusal}");
        }
    }
}
