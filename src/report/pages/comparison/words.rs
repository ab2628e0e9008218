//! The sentences of a comparison, for the page and for the terminal.

use super::Comparison;
use crate::learn::compare::{Overall, Verdict};
use crate::learn::spec::kinds::ModelKind;
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::estimate::Estimate;
use crate::report::draw::text::{counted, interval, listed, signed_interval, thousands, visible};

pub const TABLE_KEY: &str = "Each difference is from the first report that has the row. Its ± allows for luck in the test and \
                             training games, and for the number of rows.";

impl Comparison {
    /// The verdicts, what qualifies them, and the table.
    pub fn text(&self) -> String {
        let lines =
            |sentences: Vec<String>| sentences.iter().map(|line| visible(line) + "\n").collect::<String>();
        format!(
            "{}\n{}\nMAE in discs:\n\n{}\n{TABLE_KEY}\n",
            lines(self.verdict_sentences()),
            lines(self.notes()),
            self.mae_table()
        )
    }

    pub(super) fn verdict_sentences(&self) -> Vec<String> {
        self.findings.overall.iter().map(|overall| self.verdict_sentence(overall)).collect()
    }

    fn verdict_sentence(&self, overall: &Overall) -> String {
        let first = &self.labels[0];
        let later = &self.labels[overall.report];
        let Some(difference) = overall.difference else {
            return format!(
                "{later} against {first} is unclear: they share no model and turn with ten test games."
            );
        };
        let size = interval(Some(Estimate { value: difference.value.abs(), ..difference }));
        match overall.verdict() {
            Verdict::Better => format!("{later} is better than {first}: its error is {size} discs lower."),
            Verdict::Worse => format!("{later} is worse than {first}: its error is {size} discs higher."),
            Verdict::Unclear => {
                let change = signed_interval(Some(difference));
                format!("{later} against {first} is unclear: its error differs by {change} discs.")
            }
        }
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

    fn scored_games_note(&self, games: u64) -> String {
        let scored = counted(games - self.left_out(), "game");
        let left_out = match self.left_out() {
            0 => String::new(),
            count => format!(", leaving out {} that a report was trained on", thousands(count)),
        };
        format!("Every model was scored on the same {scored}{left_out}.")
    }

    /// What the errors were measured on, and which models were set against which.
    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = match &self.subjects.on {
            Some(run) => vec![self.scored_games_note(run.game_count())],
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
            let list = if !self.has_first_reports_test_games(overall.report) {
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
                &format!("other games than {first}, which may be easier or harder: --on is more exact"),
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
