//! What a training run found: plain data, for reports to draw.

use std::fmt::Display;

use super::test_table::Answers;
use crate::data::generate::PairingSummary;
use crate::learn::fit::playout::LearnedPlayer;
use crate::learn::spec::kinds::ModelKind;
use crate::learn::spec::model::ModelSpec;
use crate::learn::spec::turns::TurnRange;
use crate::learn::stats::clusters::ErrorGroup;
use crate::learn::stats::distinct::DistinctCount;
use crate::learn::stats::estimate::Estimate;
use crate::learn::stats::measure::Measure;

/// One model at one range of turns.
#[derive(Clone, Debug)]
pub struct ModelOutcome {
    pub model: ModelSpec,
    pub train: Measure,
    pub test: Measure,
    pub unseen: Measure,
    /// Empty if it has no test error, or the report is of version 1.
    pub test_groups: Vec<ErrorGroup>,
    /// Of the test rows whose game is not over. Empty if that is all or none, or the report is of version 2.
    pub unfinished_groups: Vec<ErrorGroup>,
    pub penalty: Option<f64>,
    /// Why it was skipped, or what else the reader should know.
    pub note: Option<String>,
    pub detail: Detail,
}

/// What the charts need beyond the measures.
#[derive(Clone, Debug, Default)]
pub struct Detail {
    /// The predicted and the actual score of a few test rows.
    pub points: Vec<(f64, f64)>,
    /// For `win`: the mean predicted chance in each tenth, and the share that Black won.
    pub reliability: Vec<(f64, Estimate)>,
    /// For weights on the discs: how much more a black disc is worth than a white one, on each square.
    pub square_weights: Vec<f64>,
    /// For a turn's best model of the board: how far a black disc in place of a white one moves its
    /// prediction, on each square.
    pub square_effects: Vec<f64>,
    /// For `playout`: what it learned of each player.
    pub players: Vec<LearnedPlayer>,
    /// For `playout`: the weight of its playouts at the range's last turn.
    pub playout_weight: Option<f64>,
    /// The test MAE after training on fewer games.
    pub curve: Vec<(u64, Estimate)>,
}

impl ModelOutcome {
    pub fn empty(model: &ModelSpec, note: Option<String>) -> Self {
        let none = Measure::default();
        Self {
            model: model.clone(),
            train: none,
            test: none,
            unseen: none,
            test_groups: Vec::new(),
            unfinished_groups: Vec::new(),
            penalty: None,
            note,
            detail: Detail::default(),
        }
    }

    pub fn skipped(model: &ModelSpec, reason: impl Display) -> Self {
        Self::empty(model, Some(format!("skipped: {reason}")))
    }

    pub fn add_note(&mut self, note: &str) {
        self.note = Some(self.note.as_ref().map_or(note.to_owned(), |earlier| format!("{earlier}; {note}")));
    }

    /// The splits that this model has, by name.
    pub fn splits(&self) -> impl Iterator<Item = (&'static str, &Measure)> {
        let all = [("train", &self.train), ("test", &self.test), ("unseen", &self.unseen)];
        all.into_iter().filter(|(split, _)| self.model.kind.is_fitted() || *split == "test")
    }
}

/// Every model at one range of turns.
#[derive(Clone, Debug)]
pub struct TurnResults {
    pub turns: TurnRange,
    /// The training mean, whether or not `mean` was asked for.
    pub baseline: ModelOutcome,
    /// The share of test rows whose position is also in the training data, under any symmetry.
    pub repeats: Option<f64>,
    pub outcomes: Vec<ModelOutcome>,
    /// A stored report has these in files of their own.
    pub answers: Answers,
}

impl TurnResults {
    /// The baseline answers to `mean`, whether or not that was asked for.
    pub fn outcome(&self, model: &ModelSpec) -> Option<&ModelOutcome> {
        self.outcomes.iter().chain([&self.baseline]).find(|outcome| outcome.model.name() == model.name())
    }

    /// Its outcomes, after the baseline if none of them is that.
    pub fn baseline_and_outcomes(&self) -> impl Iterator<Item = &ModelOutcome> {
        let baseline = self.of_kind(ModelKind::Mean).is_none().then_some(&self.baseline);
        baseline.into_iter().chain(&self.outcomes)
    }

    /// The best model and those that are not clearly worse, in the order of the run's models.
    pub fn leaders(&self) -> Vec<&ModelSpec> {
        let Some((best, _)) = self.best() else { return Vec::new() };
        let is_level = |model: &&ModelSpec| {
            let mut differences = self.answers.differences.iter();
            model.name() == best.model.name()
                || differences.any(|one| one.model == model.name() && !one.is_worse())
        };
        self.baseline_and_outcomes().map(|outcome| &outcome.model).filter(is_level).collect()
    }

    /// That of the first model of a kind.
    pub fn of_kind(&self, kind: ModelKind) -> Option<&ModelOutcome> {
        self.outcomes.iter().find(|outcome| outcome.model.kind == kind)
    }

    pub fn floor(&self) -> Option<Estimate> {
        self.of_kind(ModelKind::Floor)?.test.mae
    }

    /// The best MAE minus the floor. They are of different rows, and taken to be independent.
    pub fn above_floor(&self) -> Option<Estimate> {
        let (_, best) = self.best()?;
        let floor = self.floor()?;
        let margin = best.margin.zip(floor.margin).map(|(best, floor)| best.hypot(floor));
        Some(Estimate { value: best.value - floor.value, margin })
    }

    /// Whether every row is a full board, which shows the answer.
    pub fn is_over(&self) -> bool {
        self.turns.is_last_turn()
    }

    /// The models that predict a score, `mean` aside, with their test MAE.
    pub fn contenders(&self) -> impl Iterator<Item = (&ModelOutcome, Estimate)> {
        let contends = |outcome: &&ModelOutcome| outcome.model.kind.is_contender();
        self.outcomes.iter().filter(contends).filter_map(|outcome| Some((outcome, outcome.test.mae?)))
    }

    /// The lowest test MAE, the baseline's included. Of equal ones, the first listed.
    pub fn best(&self) -> Option<(&ModelOutcome, Estimate)> {
        let baseline = self.of_kind(ModelKind::Mean).unwrap_or(&self.baseline);
        let baseline = baseline.test.mae.map(|mae| (baseline, mae));
        baseline.into_iter().chain(self.contenders()).min_by_key(|(_, mae)| (mae.value * 1e6).round() as u64)
    }
}

#[derive(Clone, Debug)]
pub struct Results {
    pub games: u64,
    pub pairings: Vec<PairingSummary>,
    pub turns: Vec<TurnResults>,
    /// The games that differ in their moves, under any symmetry. `None` where the games are unknown.
    pub distinct_games: Option<DistinctCount>,
}

impl Results {
    /// Why the test errors may flatter the models.
    pub fn warnings(&self) -> Vec<String> {
        let are_mostly_repeats = self.distinct_games.is_some_and(|distinct| distinct.count < self.games / 2);
        let repeats = self.turns.iter().filter_map(|turn| turn.repeats).fold(1.0, f64::min);
        if !are_mostly_repeats || repeats <= 0.5 {
            return Vec::new();
        }
        vec![format!(
            "At least {:.0}% of the test positions are also in training: the games repeat, so the test errors \
             partly measure memory. The split called unseen leaves them out.",
            100.0 * repeats
        )]
    }
}
