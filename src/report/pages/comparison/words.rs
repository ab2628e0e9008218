//! The sentences of a comparison, for the page and for the terminal.

use super::Comparison;
use crate::data::store::Run;
use crate::learn::compare::{Obstacle, Overall};
use crate::learn::spec::kinds::ModelKind;
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::estimate::Estimate;
use crate::learn::stats::verdict::Verdict;
use crate::report::draw::sources::described;
use crate::report::draw::text::{counted, interval, listed, signed_interval, thousands, visible};

pub const TABLE_KEY: &str = "Each difference is from the first report that has the row. Its ± allows for luck in the test and \
                             training games, and for the number of rows. A difference with no ± is not judged.";

pub fn reason(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::OtherPlayers => {
            "they were tested on other players' games, or from other openings, which may be easier or harder; \
             score both on the same games with --on"
        }
        Obstacle::OtherSplit => {
            "one was tested on games and the other on positions; score both on the same games with --on"
        }
        Obstacle::NoSharedTurn => {
            "they were measured at no turn in common; --on can score a range at single turns"
        }
        Obstacle::FinishedBoards => {
            "the turns that they share have finished boards, which any model can read"
        }
        Obstacle::TooFewGames => "they have fewer than ten test games",
    }
}

impl Comparison {
    /// The verdicts, what qualifies them, and the table.
    pub fn text(&self) -> String {
        let lines =
            |sentences: Vec<String>| sentences.iter().map(|line| visible(line) + "\n").collect::<String>();
        let mut text = format!("{}\n{}\n", lines(self.verdict_sentences()), lines(self.notes()));
        let verdicts = self.model_verdicts_table();
        if !verdicts.is_empty() {
            text += &format!("{verdicts}\n");
        }
        text += &format!("MAE in discs:\n\n{}", self.mae_table());
        if self.labels.len() > 1 {
            text += &format!("\n{TABLE_KEY}\n");
        }
        text
    }

    pub(super) fn verdict_sentences(&self) -> Vec<String> {
        match (&self.labels[..], &self.on_folder) {
            ([only], Some(on)) => vec![format!("The models of {only}, scored on {on}.")],
            _ => self.findings.overall.iter().map(|overall| self.verdict_sentence(overall)).collect(),
        }
    }

    fn verdict_sentence(&self, overall: &Overall) -> String {
        let first = &self.labels[0];
        let later = &self.labels[overall.report];
        let best = match &overall.best {
            Ok(best) => best,
            Err(obstacle) => {
                return format!("{later} gets no verdict against {first}: {}.", reason(*obstacle));
            }
        };
        let difference = best.difference;
        let size = interval(Some(Estimate { value: difference.value.abs(), ..difference }));
        let finding = match overall.verdict() {
            Verdict::Better => format!("{later} is better than {first}: its error is {size} discs lower"),
            Verdict::Worse => format!("{later} is worse than {first}: its error is {size} discs higher"),
            Verdict::Unclear | Verdict::Withheld => {
                let change = signed_interval(Some(difference));
                format!("{later} against {first} is unclear: its error differs by {change} discs")
            }
        };
        format!("{finding}, best against best ({}).", best.label())
    }

    /// One for each report whose training games could not be looked for among those scored.
    pub fn warnings(&self) -> Vec<String> {
        let warning = |&report: &usize| {
            format!(
                "{} does not list the imported games that it was trained on. If they came from the games \
                 that are scored here, its errors read too low.",
                visible(&self.labels[report])
            )
        };
        self.trained_on.unchecked.iter().map(warning).collect()
    }

    fn scored_games_notes(&self, run: &Run) -> Vec<String> {
        let folder = self.on_folder.as_deref().unwrap_or_default();
        let mut notes = vec![format!("Every model was scored on {folder}: {}.", described(run))];
        if self.left_out() > 0 {
            notes.push(format!(
                "That leaves out {} that a report was trained on.",
                counted(self.left_out(), "game")
            ));
        }
        let errors = self.findings.lines.iter().map(|line| &line.error);
        let most_at_a_turn =
            errors.map(|error| error.rows / error.turns.turns().count() as u64).max().unwrap_or(0);
        let left = run.game_count() - self.left_out();
        notes.push(match most_at_a_turn {
            scored if scored == left => format!("All {} were scored.", thousands(left)),
            scored => {
                format!("At most {} of the {} were scored at a turn.", thousands(scored), thousands(left))
            }
        });
        notes
    }

    /// What the errors were measured on, and which models were set against which.
    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = match &self.subjects.on {
            Some(run) => self.scored_games_notes(run),
            None => self.test_games_notes(),
        };
        for (report, label) in self.labels.iter().enumerate() {
            notes.extend(self.stand_in_notes(report));
            let unscored = self.unscored_models(report);
            if !unscored.is_empty() {
                notes.push(format!(
                    "{label} has no file of {} to score, so that is left out.",
                    listed(&unscored)
                ));
            }
        }
        notes
    }

    fn test_games_notes(&self) -> Vec<String> {
        let mut paired = Vec::new();
        let mut ungrouped = Vec::new();
        let mut unpaired = Vec::new();
        for overall in &self.findings.overall {
            let list = if overall.best.is_err() {
                continue;
            } else if !self.has_first_reports_test_games(overall.report) {
                &mut unpaired
            } else if self.is_paired(overall) {
                &mut paired
            } else {
                &mut ungrouped
            };
            list.push(&self.labels[overall.report]);
        }
        let first = &self.labels[0];
        let note = |reports: Vec<&String>, how: &str| {
            let verb = if reports.len() == 1 { "was" } else { "were" };
            (!reports.is_empty()).then(|| format!("{} {verb} tested on {how}.", listed(&reports)))
        };
        let notes = [
            note(paired, &format!("the same games as {first}, so the errors are paired")),
            note(
                ungrouped,
                &format!(
                    "the same games as {first}, but one of the reports holds too little to pair them: use --on"
                ),
            ),
            note(
                unpaired,
                &format!("other games of the same kind as {first}, so --on would show smaller differences"),
            ),
        ];
        notes.into_iter().flatten().collect()
    }

    fn stand_in_notes(&self, report: usize) -> Vec<String> {
        let mut notes = Vec::new();
        for line in self.findings.lines.iter().filter(|line| line.error.report == report) {
            let own = &line.error.model;
            let first = &self.findings.models[line.model_index];
            if own.name() != first.name() {
                notes.push(format!(
                    "{own} of {} is set against {first}, and listed under it.",
                    self.labels[report]
                ));
            }
        }
        notes.dedup();
        notes
    }

    /// The user's own models, where the others were scored again.
    fn unscored_models(&self, report: usize) -> Vec<&str> {
        let models = self.subjects.experiments[report].options.models.iter();
        let unscored = models.filter(|model| self.subjects.on.is_some() && model.kind == ModelKind::Own);
        unscored.map(ModelSpec::name).collect()
    }
}
