//! A later report against the first: best against best, and model by model.

use super::counterparts::Counterparts;
use super::difference::{Difference, SharedRows};
use super::errors::{SampledTurns, TestError};
use super::games::{Obstacle, Relation};
use crate::learn::spec::kinds::ModelKind;
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::estimate::Estimate;
use crate::learn::stats::verdict::Verdict;

/// A later report's model against one of the first's, over the turns that they share.
#[derive(Clone, Debug)]
pub struct Judgement {
    pub model: ModelSpec,
    pub against: ModelSpec,
    /// With an interval that allows for luck.
    pub difference: Estimate,
    pub turns: usize,
    pub is_paired: bool,
}

impl Judgement {
    pub fn label(&self) -> String {
        let Self { model, against, .. } = self;
        if model.name() == against.name() { model.to_string() } else { format!("{model} against {against}") }
    }
}

#[derive(Clone, Debug)]
pub struct Overall {
    pub report: usize,
    /// Its best model against the first report's, or why there is no verdict.
    pub best: Result<Judgement, Obstacle>,
    /// Each of its models against its counterpart, or else against the first report's best.
    pub models: Vec<Judgement>,
}

impl Overall {
    pub fn verdict(&self) -> Verdict {
        self.best.as_ref().map_or(Verdict::Withheld, |best| Verdict::of(best.difference))
    }
}

/// One model's errors on the boards whose game is not over.
struct Entrant {
    errors: Vec<TestError>,
}

impl Entrant {
    fn model(&self) -> &ModelSpec {
        &self.errors[0].model
    }

    fn at(&self, turns: SampledTurns) -> Option<&TestError> {
        self.errors.iter().find(|error| error.turns == turns)
    }

    /// `None` unless it has them all.
    fn total_error(&self, turns: &[SampledTurns]) -> Option<f64> {
        turns.iter().map(|&turns| Some(self.at(turns)?.mae.value)).sum()
    }

    /// Its error minus that of `first`, at each of these turns that both have.
    fn minus(&self, first: &Self, turns: &[SampledTurns], shared: SharedRows) -> Vec<Difference> {
        let difference = |&turns| Some(Difference::between(first.at(turns)?, self.at(turns)?, shared));
        turns.iter().filter_map(difference).collect()
    }

    /// `None` with too few games. `tries` is the number of chances that luck had.
    fn judged(
        &self,
        first: &Self,
        turns: &[SampledTurns],
        shared: SharedRows,
        tries: usize,
    ) -> Option<Judgement> {
        let differences = self.minus(first, turns, shared);
        let mean = Difference::mean(&differences)?;
        let difference = Some(mean.beyond_luck(tries)).filter(|difference| difference.margin.is_some())?;
        let [model, against] = [self, first].map(|entrant| entrant.model().clone());
        Some(Judgement { model, against, difference, turns: differences.len(), is_paired: mean.is_paired })
    }
}

/// The best of one report's models.
struct Champion<'a> {
    entrant: &'a Entrant,
    /// The models that luck could have made best, itself among them.
    rivals: usize,
}

pub struct Contest<'a> {
    pub errors: &'a [TestError],
    pub counterparts: &'a Counterparts,
    pub relation: &'a dyn Fn(usize, usize) -> Relation,
    pub later_reports: usize,
}

impl Contest<'_> {
    pub fn judge(&self, report: usize) -> Overall {
        match self.judgements(report) {
            Ok((best, models)) => Overall { report, best: Ok(best), models },
            Err(obstacle) => Overall { report, best: Err(obstacle), models: Vec::new() },
        }
    }

    fn judgements(&self, report: usize) -> Result<(Judgement, Vec<Judgement>), Obstacle> {
        let Relation { shared, obstacle } = (self.relation)(0, report);
        obstacle.map_or(Ok(()), Err)?;
        let [first, later] = [0, report].map(|report| self.entrants(report));
        let turns = shared_turns(&first, &later);
        let (Some(holder), Some(challenger)) =
            (self.champion(0, &first, &turns), self.champion(report, &later, &turns))
        else {
            return Err(self.why_no_turn(report));
        };
        let tries = self.later_reports * holder.rivals.max(challenger.rivals);
        let best =
            challenger.entrant.judged(holder.entrant, &turns, shared, tries).ok_or(Obstacle::TooFewGames)?;

        let subject = |entrant: &Entrant| self.counterparts.index_of(&entrant.errors[0]);
        let judge_model = |entrant: &Entrant| {
            let tries = self.later_reports * later.len();
            match first.iter().find(|other| subject(other) == subject(entrant)) {
                Some(counterpart) => entrant.judged(counterpart, &turns, shared, tries),
                None => entrant.judged(holder.entrant, &turns, shared, tries * holder.rivals),
            }
        };
        Ok((best, later.iter().filter_map(judge_model).collect()))
    }

    /// `floor` is no model, and `mean` counts only if it is alone.
    fn entrants(&self, report: usize) -> Vec<Entrant> {
        let own = || self.errors.iter().filter(|error| error.report == report);
        let has_contender = own().any(|error| error.model.kind.is_contender());
        let counts =
            |kind: ModelKind| if has_contender { kind.is_contender() } else { kind == ModelKind::Mean };
        let mut entrants: Vec<Entrant> = Vec::new();
        for error in
            own().filter(|error| counts(error.model.kind)).filter_map(TestError::without_finished_boards)
        {
            match entrants.iter_mut().find(|entrant| *entrant.model() == error.model) {
                Some(entrant) => entrant.errors.push(error),
                None => entrants.push(Entrant { errors: vec![error] }),
            }
        }
        entrants
    }

    /// `None` if there are no turns, or no model has them all.
    fn champion<'a>(
        &self,
        report: usize,
        entrants: &'a [Entrant],
        turns: &[SampledTurns],
    ) -> Option<Champion<'a>> {
        let totals = || entrants.iter().filter_map(|entrant| Some((entrant, entrant.total_error(turns)?)));
        let (best, _) = totals().min_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| !turns.is_empty())?;
        let own_rows = (self.relation)(report, report).shared;
        let is_rival = |(entrant, _): &(&Entrant, f64)| {
            let behind = Difference::mean(&entrant.minus(best, turns, own_rows));
            !behind.is_some_and(|behind| behind.of_these_fits().is_clear())
        };
        Some(Champion { entrant: best, rivals: totals().filter(is_rival).count() })
    }

    fn why_no_turn(&self, report: usize) -> Obstacle {
        let of = |report: usize| self.errors.iter().filter(move |error| error.report == report);
        let is_shared = |error: &&TestError| of(0).any(|first| first.turns == error.turns);
        if of(report).filter(is_shared).any(|error| error.turns.has_last_turn()) {
            Obstacle::FinishedBoards
        } else {
            Obstacle::NoSharedTurn
        }
    }
}

fn shared_turns(first: &[Entrant], later: &[Entrant]) -> Vec<SampledTurns> {
    let mut turns: Vec<SampledTurns> =
        later.iter().flat_map(|entrant| &entrant.errors).map(|error| error.turns).collect();
    turns.sort();
    turns.dedup();
    turns.retain(|&turns| first.iter().any(|entrant| entrant.at(turns).is_some()));
    turns
}
