//! Variables, and the combinations of their values.

use super::Pipeline;
use super::file::Setting;
use crate::base::error::{Error, Result, unknown_name};

pub const MOST_STEPS: usize = 1000;

/// One value for each of some variables.
#[derive(Clone, Default)]
pub struct Combination<'a>(Vec<Binding<'a>>);

#[derive(Clone, Copy)]
struct Binding<'a> {
    name: &'a str,
    value: &'a str,
}

impl<'a> Combination<'a> {
    /// Puts each value in the place of its `{name}`.
    fn fill(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for Binding { name, value } in &self.0 {
            text = text.replace(&format!("{{{name}}}"), value);
        }
        text
    }

    fn binds(&self, name: &str) -> bool {
        self.0.iter().any(|binding| binding.name == name)
    }

    /// This combination, extended by each value of one more variable.
    fn with_each_value(&self, variable: &'a Setting) -> impl Iterator<Item = Self> {
        variable.values.iter().map(|value| {
            let mut extended = self.clone();
            extended.0.push(Binding { name: &variable.key, value });
            extended
        })
    }
}

/// The names in `{braces}`.
fn mentions(text: &str) -> impl Iterator<Item = &str> {
    let is_name_character = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let in_braces = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    in_braces.filter(move |name| !name.is_empty() && name.chars().all(is_name_character))
}

impl Pipeline {
    /// Every combination of the variables that these settings mention.
    pub(super) fn combinations(&self, settings: &[&Setting]) -> Result<Vec<Combination<'_>>> {
        let mut combinations = vec![Combination::default()];
        for setting in settings {
            for value in &setting.values {
                self.sweep(&mut combinations, value, setting.line)?;
            }
        }
        Ok(combinations)
    }

    /// A setting's values in one combination. A variable that it leaves open gives all its values.
    pub(super) fn values_of(&self, setting: &Setting, combination: &Combination) -> Result<Vec<String>> {
        let mut values = Vec::new();
        for value in &setting.values {
            let partly_filled = combination.fill(value);
            let mut open = vec![Combination::default()];
            self.sweep(&mut open, &partly_filled, setting.line)?;
            values.extend(open.iter().map(|rest| rest.fill(&partly_filled)));
        }
        Ok(values)
    }

    /// Multiplies `combinations` by each new variable that `text` mentions.
    fn sweep<'a>(&'a self, combinations: &mut Vec<Combination<'a>>, text: &str, line: usize) -> Result<()> {
        for name in mentions(text) {
            if combinations[0].binds(name) {
                continue;
            }
            let variable = self.variables.get(name);
            let variable = variable.ok_or_else(|| self.fault(line, self.unknown_variable(name)))?;
            if combinations.len() * variable.values.len() > MOST_STEPS {
                return Err(self.too_many_steps(line));
            }
            let extended = combinations.iter().flat_map(|combination| combination.with_each_value(variable));
            *combinations = extended.collect();
        }
        Ok(())
    }

    pub(super) fn unknown_variable(&self, name: &str) -> Error {
        let known: Vec<&str> = self.variables.keys().map(String::as_str).collect();
        unknown_name("variable", name, &known)
    }

    pub(super) fn too_many_steps(&self, line: usize) -> Error {
        self.fault(line, format_args!("the sweeps make more than the limit of {MOST_STEPS} steps"))
    }
}
