//! A condition on one column of the `games` table, such as `year>=2005`.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use crate::base::error::{Error, Result, find_named, quoted};
use crate::data::store::StoredGame;
use crate::rules::game::Side;

/// What a game must meet to be selected. As text it is a column of `games`, or `player` for either colour; one
/// of `= != < <= > >= ~ !~`, where `~` is "contains"; and a value.
///
/// ```
/// use selfplay::operations::Condition;
///
/// assert!("player!~(".parse::<Condition>().is_ok());
/// assert!("year>=last".parse::<Condition>().is_err());
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    column: &'static str,
    operator: Operator,
    test: Test,
}

#[derive(Clone, Debug, PartialEq)]
enum Test {
    Number(NumberColumn, i64),
    Text(TextColumn, String),
}

#[derive(Clone, Copy)]
enum Column {
    Number(NumberColumn),
    Text(TextColumn),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum NumberColumn {
    Game,
    SourceGame,
    Discs(Side),
    LastScore,
    Year,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum TextColumn {
    Name(Side),
    EitherName,
    Moves,
    Event,
}

const COLUMNS: [(&str, Column); 11] = [
    ("game", Column::Number(NumberColumn::Game)),
    ("black", Column::Text(TextColumn::Name(Side::Black))),
    ("white", Column::Text(TextColumn::Name(Side::White))),
    ("player", Column::Text(TextColumn::EitherName)),
    ("moves", Column::Text(TextColumn::Moves)),
    ("black_discs", Column::Number(NumberColumn::Discs(Side::Black))),
    ("white_discs", Column::Number(NumberColumn::Discs(Side::White))),
    ("last_score", Column::Number(NumberColumn::LastScore)),
    ("year", Column::Number(NumberColumn::Year)),
    ("event", Column::Text(TextColumn::Event)),
    ("source_game", Column::Number(NumberColumn::SourceGame)),
];

#[derive(Clone, Copy, Debug, PartialEq)]
struct Operator {
    symbol: &'static str,
    relation: Relation,
    is_negated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Relation {
    Ordered(&'static [Ordering]),
    Contains,
}

const EQUAL: Relation = Relation::Ordered(&[Ordering::Equal]);

/// Each comes before those that it starts with.
const OPERATORS: [Operator; 9] = {
    use Ordering::{Equal, Greater, Less};
    const fn operator(symbol: &'static str, relation: Relation) -> Operator {
        Operator { symbol, relation, is_negated: symbol.as_bytes()[0] == b'!' }
    }
    [
        operator("!=", EQUAL),
        operator("!~", Relation::Contains),
        operator("<=", Relation::Ordered(&[Less, Equal])),
        operator(">=", Relation::Ordered(&[Greater, Equal])),
        operator("==", EQUAL),
        operator("=", EQUAL),
        operator("<", Relation::Ordered(&[Less])),
        operator(">", Relation::Ordered(&[Greater])),
        operator("~", Relation::Contains),
    ]
};

impl Condition {
    /// The column that a dataset must have for it.
    pub(super) fn stored_column(&self) -> &'static str {
        if matches!(self.test, Test::Text(TextColumn::EitherName, _)) { "black" } else { self.column }
    }

    /// A missing number is unequal to every other, and a missing text is empty.
    pub(super) fn holds(&self, game: &StoredGame) -> bool {
        let relation = self.operator.relation;
        let is_related = match &self.test {
            Test::Number(column, value) => {
                let is_related = |own: i64| relation.includes(own.cmp(value));
                column.of(game).is_some_and(is_related)
            }
            Test::Text(column, value) => column.any(game, &|own| match relation {
                Relation::Contains => own.contains(value.as_str()),
                ordered => ordered.includes(own.cmp(value)),
            }),
        };
        is_related != self.operator.is_negated
    }
}

impl Relation {
    fn includes(self, ordering: Ordering) -> bool {
        matches!(self, Self::Ordered(orderings) if orderings.contains(&ordering))
    }
}

impl NumberColumn {
    fn of(self, game: &StoredGame) -> Option<i64> {
        match self {
            Self::Game => Some(game.number.cast_signed()),
            Self::SourceGame => Some(game.entry.origin.game.cast_signed()),
            Self::Discs(side) => game.record.map(|record| record.discs(side).into()),
            Self::LastScore => Some(game.last_score.into()),
            Self::Year => game.entry.year.map(i64::from),
        }
    }
}

impl TextColumn {
    fn any(self, game: &StoredGame, fits: &dyn Fn(&str) -> bool) -> bool {
        match self {
            Self::Name(side) => fits(game.entry.players[side as usize]),
            Self::EitherName => game.entry.players.into_iter().any(fits),
            Self::Moves => fits(&game.record.map(ToString::to_string).unwrap_or_default()),
            Self::Event => fits(game.entry.event),
        }
    }
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let split = |at: usize| {
            let operator = OPERATORS.into_iter().find(|operator| text[at..].starts_with(operator.symbol))?;
            Some((text[..at].trim(), operator, text[at + operator.symbol.len()..].trim()))
        };
        let Some((name, operator, value)) = text.find(['=', '!', '<', '>', '~']).and_then(split) else {
            let form = "a column, one of = != < <= > >= ~ !~, and a value";
            return Err(Error::invalid(format!("{} is not a condition, which is {form}", quoted(text))));
        };
        let (name, column) = find_named("column", name, COLUMNS.map(|column| (column.0, column)))?;
        let symbol = operator.symbol;
        let test = match (column, operator.relation) {
            (Column::Number(_), Relation::Contains) => {
                return Err(Error::invalid(format!("{name} is a number, and {symbol} is for text")));
            }
            (Column::Number(column), _) => {
                let no_number =
                    |_| Error::invalid(format!("{name} is a whole number, not {}", quoted(value)));
                Test::Number(column, value.parse().map_err(no_number)?)
            }
            (Column::Text(_), Relation::Contains) if value.is_empty() => {
                return Err(Error::invalid(format!("{symbol} needs a text to look for")));
            }
            (Column::Text(TextColumn::Moves), _) => {
                Test::Text(TextColumn::Moves, value.to_lowercase().replace(' ', ""))
            }
            (Column::Text(column), _) => Test::Text(column, value.to_owned()),
        };
        Ok(Self { column: name, operator, test })
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.column, self.operator.symbol)?;
        match &self.test {
            Test::Number(_, value) => value.fmt(f),
            Test::Text(_, value) => value.fmt(f),
        }
    }
}
