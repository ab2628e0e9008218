//! What `playout` learned of each player, in words.

use super::TrainingReport;
use crate::data::store::OTHER_PLAYERS;
use crate::learn::fit::playout::LearnedPlayer;
use crate::learn::spec::kinds::ModelKind;
use crate::play::model::playout::features::{Feature, SQUARE_KINDS, Term};
use crate::report::draw::TextTable;
use crate::report::draw::text::{listed, percent, thousands};

const MOST_HABITS: usize = 3;

/// `None` unless a `playout` model was fitted. Several would have learned the same.
pub fn table(report: &TrainingReport) -> Option<TextTable> {
    let mut outcomes = report.results.turns.iter().filter_map(|turn| turn.of_kind(ModelKind::Playout));
    let players = &outcomes.find(|outcome| !outcome.detail.players.is_empty())?.detail.players;
    let row = |player: &LearnedPlayer| {
        let habits: Vec<String> = player.terms.iter().take(MOST_HABITS).map(habit).collect();
        vec![
            player.name.as_deref().unwrap_or(OTHER_PLAYERS).to_owned(),
            thousands(player.games as u64),
            player.predicted.map(percent).unwrap_or_default(),
            player.guessed.map(percent).unwrap_or_default(),
            percent(player.random_share),
            if habits.is_empty() { "None: it plays at random".into() } else { habits.join(". ") },
        ]
    };
    let headings = ["Player", "Games", "Moves predicted", "By a guess", "Random moves", "Strongest features"];
    Some(TextTable::new(headings, players.iter().map(row)))
}

/// The weight of the playouts at each turn.
pub fn weights(report: &TrainingReport) -> String {
    let weights = report.telling_turns().filter_map(|turn| {
        let weight = turn.of_kind(ModelKind::Playout)?.detail.playout_weight?;
        Some(format!("{} at turn {}", percent(weight), turn.turns.last))
    });
    format!(
        "On held-out games, the playouts earned a weight of {}. The rest is the network's.",
        listed(&weights.collect::<Vec<_>>())
    )
}

fn habit(term: &Term) -> String {
    let either = |positive, negative| if term.weights[0] > 0.0 { positive } else { negative };
    let many = either("many", "few");
    match term.feature {
        Feature::Square => format!("Plays on {}", favoured_squares(term)),
        Feature::Discs => format!("Flips {many} discs"),
        Feature::Parity => {
            format!("Plays in quarters with an {} number of empty squares", either("odd", "even"))
        }
        Feature::Frontier => format!("Keeps {many} discs beside empty squares"),
        Feature::Lead => format!("Takes {}", favoured_squares(term)),
        Feature::Replies => format!("Leaves the opponent {many} moves"),
        Feature::CornerReplies => format!("{} corners to the opponent", either("Offers", "Denies")),
        Feature::Moves => format!("Keeps {many} moves open"),
        Feature::MovesAfterReply => format!("Has {many} moves after the reply"),
        Feature::LeadAfterReply => format!("After the reply, holds {}", favoured_squares(term)),
        Feature::MobilityAtWorst => {
            format!("Has {} moves than the opponent after the worst reply", either("more", "fewer"))
        }
        Feature::ModelValue => format!("{} with the built-in model", either("Agrees", "Disagrees")),
        Feature::LaterDiscs => format!("Has {many} discs two moves later"),
    }
}

/// The kinds of square with the highest weight and the lowest. The centre is full from the start.
fn favoured_squares(term: &Term) -> String {
    let mut kinds: Vec<(&str, &f32)> = SQUARE_KINDS.into_iter().zip(&term.weights).collect();
    kinds.pop();
    kinds.sort_by(|a, b| b.1.total_cmp(a.1));
    let [best, worst] = [kinds[0].0, kinds[kinds.len() - 1].0].map(|square| match square {
        "a1" => "corners".to_owned(),
        _ => format!("squares like {square}"),
    });
    format!("{best}, and not {worst}")
}
