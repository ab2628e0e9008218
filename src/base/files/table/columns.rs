//! Which column of a table plays which role.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::{Serialize, Serializer};

use super::rows::heading;
use crate::base::error::{Error, Result, Setting, message, printable, quoted, unknown_name};

/// What a reader wants of a column, and the names under which it is found.
#[derive(Clone, Copy)]
pub struct Role {
    pub name: &'static str,
    /// Groups of [`heading`]s, the surest first. Those of a group are equals, divided by spaces.
    pub synonyms: &'static [&'static str],
}

impl PartialEq for Role {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Role {
    pub const fn new(name: &'static str) -> Self {
        Self { name, synonyms: &[] }
    }

    /// How far a column's name is from the role's, if it is one of its names at all.
    pub fn distance(&self, name: &str) -> Option<usize> {
        let loose = heading(name);
        let group = || self.synonyms.iter().position(|group| group.split(' ').any(|known| known == loose));
        spelling_distance(self.name, name).or_else(|| Some(2 + group()?))
    }
}

/// An exact name is nearer than one that differs in case or punctuation.
fn spelling_distance(wanted: &str, name: &str) -> Option<usize> {
    if wanted == name { Some(0) } else { (heading(wanted) == heading(name)).then_some(1) }
}

/// The names of a table's columns, by their roles.
///
/// It parses from `ROLE=NAME,...`. A column may also be given by its number, counting from 1, and a
/// role with an empty name gets no column.
///
/// ```
/// use selfplay::operations::Columns;
///
/// let columns: Columns = "moves=line,black=p1".parse()?;
/// assert_eq!(columns, Columns::from_iter([("moves", "line"), ("black", "p1")]));
/// # Ok::<(), selfplay::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Columns(Vec<(String, String)>);

impl Columns {
    /// Whether no role is given.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The name that is given for a role.
    pub fn get(&self, role: &str) -> Option<&str> {
        self.0.iter().find(|(given, _)| given == role).map(|(_, name)| name.as_str())
    }

    /// Whether some role is given this name.
    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.0.iter().any(|(_, given)| !given.is_empty() && spelling_distance(given, name).is_some())
    }

    /// Refuses a role that is not one of `roles`, or that is given twice.
    pub(crate) fn check(&self, roles: &[Role]) -> Result<()> {
        let known: Vec<&str> = roles.iter().map(|role| role.name).collect();
        for (place, (role, _)) in self.0.iter().enumerate() {
            if !known.contains(&role.as_str()) {
                return Err(unknown_name("role", role, &known).about(Setting::new("columns")));
            } else if self.0[..place].iter().any(|(earlier, _)| earlier == role) {
                return Err(Error::Invalid(message!("{} gives {role} twice", "columns")));
            }
        }
        Ok(())
    }

    /// The column for a role that the table must have.
    pub(crate) fn require(&self, role: &Role, names: &[String], path: &Path) -> Result<usize> {
        self.find(role, names, &|_| true, path)?.ok_or_else(|| {
            doubt(role, path, format_args!("has no column {} among {}", role.name, listed(names)))
        })
    }

    /// The column that was chosen for a role, or else the one with the nearest name of those that
    /// `fit`. Two that are equally near are an error.
    pub(crate) fn find(
        &self,
        role: &Role,
        names: &[String],
        fits: &dyn Fn(usize) -> bool,
        path: &Path,
    ) -> Result<Option<usize>> {
        let Some(chosen) = self.get(role.name) else {
            let is_free = |column: usize| self.0.iter().all(|(_, given)| *given != names[column]);
            let distance =
                |column: usize| role.distance(&names[column]).filter(|_| is_free(column) && fits(column));
            return nearest(role, names, &distance, path);
        };
        if chosen.is_empty() {
            return Ok(None);
        }
        let named = nearest(role, names, &|column| spelling_distance(chosen, &names[column]), path)?;
        let numbered = (0..names.len()).find(|column| chosen.parse() == Ok(column + 1));
        let absent =
            || doubt(role, path, format_args!("has no column {} among {}", quoted(chosen), listed(names)));
        named.or(numbered).map(Some).ok_or_else(absent)
    }
}

/// The one column at the least distance. Those with none are out of the question.
pub fn nearest(
    role: &Role,
    names: &[String],
    distance: &dyn Fn(usize) -> Option<usize>,
    path: &Path,
) -> Result<Option<usize>> {
    let distances: Vec<Option<usize>> = (0..names.len()).map(distance).collect();
    let Some(least) = distances.iter().flatten().min().copied() else { return Ok(None) };
    let equals: Vec<usize> = (0..names.len()).filter(|&column| distances[column] == Some(least)).collect();
    if let [column] = equals[..] {
        return Ok(Some(column));
    }
    let rivals: Vec<String> = equals.iter().map(|&column| names[column].clone()).collect();
    Err(doubt(
        role,
        path,
        format_args!("has several columns that could be {}: {}", role.name, listed(&rivals)),
    ))
}

/// The error for a role whose column is in doubt.
pub fn doubt(role: &Role, path: &Path, cause: fmt::Arguments) -> Error {
    let role = role.name;
    Error::file(path, cause).saying(message!("; choose one with {} {role}=NAME", "columns"))
}

fn listed(names: &[String]) -> String {
    const MOST: usize = 12;
    let more = (names.len() > MOST).then(|| "…".to_owned());
    names.iter().take(MOST).map(|name| quoted(name)).chain(more).collect::<Vec<_>>().join(", ")
}

impl<R: Into<String>, N: Into<String>> FromIterator<(R, N)> for Columns {
    fn from_iter<I: IntoIterator<Item = (R, N)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(role, name)| (role.into(), name.into())).collect())
    }
}

impl FromStr for Columns {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let pairs = text.split(',').filter(|pair| !pair.trim().is_empty()).map(|pair| {
            let unpaired =
                || Error::invalid(format!("{} is not ROLE=NAME, such as moves=line", quoted(pair)));
            pair.split_once('=').map(|(role, name)| (role.trim(), name.trim())).ok_or_else(unpaired)
        });
        pairs.collect()
    }
}

impl fmt::Display for Columns {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let pairs: Vec<String> = self.0.iter().map(|(role, name)| format!("{role}={name}")).collect();
        f.write_str(&printable(&pairs.join(",")))
    }
}

/// As an object whose keys are the roles.
impl Serialize for Columns {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(role, name)| (role, name)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GUESS: Role = Role { name: "guess", synonyms: &["estimate forecast", "value"] };

    fn column(chosen: &str, header: &str) -> Result<usize, String> {
        let names: Vec<String> = header.split(',').map(String::from).collect();
        let columns: Columns = chosen.parse().unwrap();
        let found = columns.check(&[GUESS]).and_then(|()| columns.require(&GUESS, &names, Path::new("t")));
        found.map_err(|error| error.to_string())
    }

    #[test]
    fn the_nearest_name_wins_unless_another_is_chosen() {
        assert_eq!(column("", "_guess,Guess,guess"), Ok(2));
        assert_eq!(column("", "estimate,Guess"), Ok(1));
        assert_eq!(column("", "value,Estimate"), Ok(1));
        assert_eq!(column("guess=my model", "guess,My_Model"), Ok(1));
        assert_eq!(column("guess=2", "guess,a,a"), Ok(1));
    }

    #[test]
    fn a_column_in_doubt_is_named() {
        for (chosen, header, expected) in [
            ("", "_guess,Guess", "could be guess: '_guess', 'Guess'; choose one with --columns guess=NAME"),
            ("", "estimate,forecast", "could be guess: 'estimate', 'forecast'"),
            ("", "a,b", "has no column guess among 'a', 'b'"),
            ("guess=c", "a,guess", "has no column 'c' among"),
            ("gues=a", "a", "--columns: unknown role 'gues'; did you mean 'guess'?"),
            ("guess=a,guess=b", "a,b", "--columns gives guess twice"),
        ] {
            let message = column(chosen, header).unwrap_err();
            assert!(message.contains(expected), "{message}");
        }
        assert!("guess".parse::<Columns>().is_err());
    }
}
