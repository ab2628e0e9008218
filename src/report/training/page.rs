//! What a training report says, and in what order: the answer first.

use super::charts::{self, Metric};
use super::{TrainingReport, tables, verdicts};
use crate::learn::kinds::ModelKind;
use crate::learn::options::{SplitBy, Target};
use crate::learn::results::TurnResults;
use crate::report::chart::Figure;
use crate::report::document::{Block, Document};
use crate::report::text::{counted, decimal, interval};
use crate::report::{CommandLine, TextTable};

pub fn document(report: &TrainingReport, commands: Vec<CommandLine>) -> Document {
    let mut page = Page { report, blocks: Vec::new(), loose_figures: Vec::new() };
    page.answer();
    page.definitions();
    page.all_models();
    page.turn_by_turn();
    page.model_by_model();
    page.unseen_positions();
    page.predictions();
    page.win_probability();
    page.pairings();
    page.ridge_weights();
    page.method();
    page.heading("Reproduce this run");
    page.blocks.push(Block::Commands(commands));
    Document {
        title: "Which model predicts an Othello result best?".into(),
        blocks: page.blocks,
        loose_figures: page.loose_figures,
    }
}

struct Page<'a> {
    report: &'a TrainingReport,
    blocks: Vec<Block>,
    loose_figures: Vec<Figure>,
}

impl Page<'_> {
    fn heading(&mut self, heading: &'static str) {
        self.blocks.push(Block::Heading(heading));
    }

    fn text(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Text(text.into()));
    }

    fn table(&mut self, table: TextTable) {
        self.blocks.push(Block::Table(table));
    }

    fn folded(&mut self, summary: &'static str, block: Block) {
        self.blocks.push(Block::More(summary, vec![block]));
    }

    /// A section of figures, unless there are none.
    fn section(&mut self, heading: &'static str, about: &str, figures: Vec<Figure>) {
        if !figures.is_empty() {
            self.heading(heading);
            self.text(about);
            self.blocks.push(Block::Figures(figures));
        }
    }

    /// Draws every turn, and gives the figures of those that the page shows.
    fn draw_each_turn(&mut self, draw: impl Fn(&TurnResults) -> Option<Figure>) -> Vec<Figure> {
        let mut shown = Vec::new();
        for turn in &self.report.results.turns {
            if self.report.is_featured(turn) {
                shown.extend(draw(turn));
            } else {
                self.loose_figures.extend(draw(turn));
            }
        }
        shown
    }

    fn answer(&mut self) {
        let report = self.report;
        let turns = &report.results.turns;
        self.blocks.push(Block::Lead(verdicts::headline(report)));
        self.table(tables::best_models(report, report.featured_turns()));
        if report.featured_turns().count() < turns.len() {
            self.folded("Every turn", Block::Table(tables::best_models(report, turns.iter())));
        }
        self.blocks.extend(verdicts::losers(report).map(Block::Warning));
    }

    fn definitions(&mut self) {
        let report = self.report;
        let games = counted(report.results.games, "game");
        let target = match report.experiment.options.target {
            Target::LastScore => "the final score, Black's discs minus White's",
            Target::ExactScore => "the exact score, Black's final lead under perfect play",
        };
        self.text(format!(
            "From {games}. Each model predicts {target}, from the board at one turn. MAE is its mean \
             absolute error in discs on test games, so lower is better, and ± gives a 95% interval. The \
             baseline, mean, always guesses the average score. At turn 60 the board is full, so it shows \
             the answer."
        ));

        let floor = |turn: &TurnResults| turn.outcome(ModelKind::Floor)?.test.mae;
        if report.results.turns.iter().any(|turn| floor(turn).is_some()) {
            self.text(
                "The noise floor is the error that no model can remove: the players choose at random \
                 among equal moves, so one position has many endings.",
            );
        } else {
            self.text(
                "This run has no noise floor, so it does not show how much of the error a better model \
                 could remove.",
            );
        }
        self.blocks.extend(verdicts::notes(report).into_iter().map(Block::Warning));
    }

    fn all_models(&mut self) {
        let report = self.report;
        self.section(
            "All models",
            "Score is R² for the models that predict a number, and accuracy for those that pick a class: \
             the exact final score, or for win the winner. The two cannot be compared with each other. \
             Bands are 95% intervals.",
            vec![charts::overview(report, Metric::Mae), charts::overview(report, Metric::Score)],
        );
        self.text("Test MAE, in discs:");
        self.table(tables::by_model(report, |outcome| Some(interval(outcome.test.mae))));

        let curves = self.draw_each_turn(charts::learning_curve);
        let about = "Each model fitted again on fewer games, and measured on the same test games.";
        self.section("Learning curves", about, curves);
    }

    fn turn_by_turn(&mut self) {
        let errors = self.draw_each_turn(|turn| Some(charts::of_turn(turn, Metric::Mae)));
        let scores = self.draw_each_turn(|turn| Some(charts::of_turn(turn, Metric::Score)));
        let about =
            "A model that does far better on its training games than on test games has memorised them.";
        self.section("Turn by turn", about, errors);
        self.folded("Score, turn by turn", Block::Figures(scores));
    }

    fn model_by_model(&mut self) {
        let about = "Unseen rows are the test rows whose position is not in the training data.";
        self.section("Model by model", about, charts::of_models(self.report, Metric::Mae));
        self.folded("Score, model by model", Block::Figures(charts::of_models(self.report, Metric::Score)));
    }

    fn unseen_positions(&mut self) {
        self.heading("Repeated and unseen positions");
        self.text(
            "Different games reach the same position, and a model can gain by remembering it. This is the \
             share of test rows whose discs, under any rotation or reflection, are also in the training \
             data:",
        );
        self.table(tables::repeats(self.report));
        self.text(
            "MAE on the other test rows. They lean to the more random pairings, so set each model against \
             mean here, and not against its test MAE:",
        );
        self.table(tables::by_model(self.report, |outcome| Some(interval(outcome.unseen.mae))));
    }

    fn predictions(&mut self) {
        self.section(
            "Predicted against actual scores",
            "Some test games, with the best model of each turn. Perfect predictions would lie on the \
             diagonal.",
            self.report.featured_turns().filter_map(charts::predicted_against_actual).collect(),
        );
    }

    fn win_probability(&mut self) {
        let Some(figure) = charts::calibration(self.report) else { return };
        self.section(
            "Win probability",
            "The win model turns the score that features predicts into the chance that Black wins. Test \
             games are grouped by tenths of that chance; on the diagonal, the chance comes true as often \
             as it says.",
            vec![figure],
        );
        self.table(tables::win(self.report));
    }

    fn pairings(&mut self) {
        self.heading("Pairings");
        self.table(TextTable::of_pairings(&self.report.results.pairings));
        self.text("Test MAE of each turn's best model, by pairing. No model is told who is playing.");
        self.table(tables::mae_by_pairing(self.report));
    }

    fn ridge_weights(&mut self) {
        let boards = self.draw_each_turn(charts::ridge_weights);
        self.section(
            "Ridge's weights",
            "How much higher ridge puts Black's final score when a square holds a black disc than when it \
             holds a white one. Squares that are seldom filled at a turn have noisy weights there.",
            boards,
        );
    }

    fn method(&mut self) {
        let report = self.report;
        let options = &report.experiment.options;
        let share = decimal(100.0 * options.test_fraction, 0);
        let unit = match options.split {
            SplitBy::Game => "games",
            SplitBy::Position => "distinct positions",
        };
        self.heading("Method");
        self.text(format!(
            "About {share}% of the {unit} are held out for testing. Penalties are chosen on the training \
             side alone. The best model is the one with the lowest test MAE, so a close second may be its \
             equal. On a large dataset some models take a seeded subsample; these are the training rows \
             that each one saw:"
        ));
        self.table(tables::rows_seen(report, |outcome| outcome.train.rows));
        self.folded("Test rows", Block::Table(tables::rows_seen(report, |outcome| outcome.test.rows)));
    }
}
