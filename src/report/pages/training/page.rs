//! What a training report says, and in what order: the answer first, and the detail folded away.

use std::mem;

use super::charts::{self, Metric};
use super::{TrainingReport, boards, definitions, tables, verdicts};
use crate::data::split::SplitBy;
use crate::learn::spec::options::Target;
use crate::learn::train::results::TurnResults;
use crate::report::draw::chart::Figure;
use crate::report::draw::document::{Block, Document};
use crate::report::draw::text::{decimal, interval};
use crate::report::draw::{CommandLine, TextTable};

pub fn document(report: &TrainingReport, commands: Vec<CommandLine>) -> Document {
    let mut page = Page { report, blocks: Vec::new(), loose_figures: Vec::new() };
    page.answer();
    page.all_models();
    page.what_was_learned();
    page.who_is_who();

    page.heading("In detail");
    page.folded("Training against test games, turn by turn", Page::turn_by_turn);
    page.folded("Model by model", Page::model_by_model);
    page.folded("R² and accuracy", Page::scores);
    page.folded("Repeated and unseen positions", Page::unseen_positions);
    page.folded("Predicted against actual scores", Page::predictions);
    page.folded("Win probability", Page::win_probability);
    page.folded("Pairings", Page::pairings);
    page.folded("Ridge's weights", Page::ridge_weights);
    page.folded("Method", Page::method);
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

    /// Folds away all that `write` adds, if it adds anything.
    fn folded(&mut self, summary: &'static str, write: impl FnOnce(&mut Self)) {
        let outer = mem::take(&mut self.blocks);
        write(self);
        let inner = mem::replace(&mut self.blocks, outer);
        if !inner.is_empty() {
            self.blocks.push(Block::More(summary, inner));
        }
    }

    /// Some figures under their explanation, unless there are none.
    fn figures(&mut self, about: &str, figures: Vec<Figure>) {
        if !figures.is_empty() {
            self.text(about);
            self.blocks.push(Block::Figures(figures));
        }
    }

    fn section(&mut self, heading: &'static str, about: &str, figures: Vec<Figure>) {
        if !figures.is_empty() {
            self.heading(heading);
            self.figures(about, figures);
        }
    }

    /// Draws every turn, and gives the figures of those that the page shows.
    fn draw_each_turn(
        &mut self,
        draw: impl Fn(&TrainingReport, &TurnResults) -> Option<Figure>,
    ) -> Vec<Figure> {
        let mut shown = Vec::new();
        for turn in &self.report.results.turns {
            let figures = if self.report.is_telling(turn) { &mut shown } else { &mut self.loose_figures };
            figures.extend(draw(self.report, turn));
        }
        shown
    }

    fn answer(&mut self) {
        let report = self.report;
        self.blocks.push(Block::Lead(verdicts::headline(report)));
        self.text(verdicts::who_knows_the_players(report));
        self.blocks.extend(report.results.warnings().into_iter().map(Block::Warning));
        self.table(tables::best_models(report, report.telling_turns()));
        let unfinished = || report.results.turns.iter().filter(|turn| !turn.is_over());
        if report.telling_turns().count() < unfinished().count() {
            self.folded("Every turn", |page| page.table(tables::best_models(report, unfinished())));
        }

        let games = verdicts::counted_games(&report.results);
        let target = match report.experiment.options.target {
            Target::LastScore => "the final score, Black's discs minus White's",
            Target::ExactScore => "the exact score, Black's final lead under perfect play",
        };
        let floor = if report.results.turns.iter().any(|turn| turn.floor().is_some()) {
            "The noise floor is the error that no model can remove: the players choose at random among \
             equal moves, so one position has many endings."
        } else {
            "This run has no noise floor, so it does not show how much of the error a better model could \
             remove."
        };
        self.text(format!(
            "From {games}. Each model predicts {target}, from the board at one turn. MAE is its mean \
             absolute error in discs on test games, so lower is better, and ± gives a 95% interval. The \
             baseline, mean, always guesses the average score. {floor}"
        ));
        self.blocks.extend(verdicts::floor_above_best(report).map(Block::Text));
        self.blocks.extend(verdicts::notes(report).into_iter().map(Block::Warning));
    }

    fn all_models(&mut self) {
        let report = self.report;
        let mut about = "Test MAE, in discs. Bands are 95% intervals.".to_owned();
        if report.results.turns.iter().any(|turn| !turn.turns.is_single()) {
            about += " A range of turns has one fit, and is drawn at its middle.";
        }
        if report.results.turns.iter().any(TurnResults::is_over) {
            about += " At turn 60 the board is full, so it shows the answer, and no model is called best.";
        }
        let figures = charts::overview(report, Metric::Mae).into_iter().chain(charts::above_floor(report));
        self.section("All models", &about, figures.collect());
        self.table(tables::by_model(report, |outcome| Some(interval(outcome.test.mae))));
        self.blocks.extend(verdicts::losers(report).map(Block::Warning));

        let curves = self.draw_each_turn(charts::learning_curve);
        let about = "Each model fitted again on fewer games, and measured on the same test games.";
        self.section("Learning curves", about, curves);
    }

    fn what_was_learned(&mut self) {
        let boards = self.draw_each_turn(boards::best_models_effects);
        self.section(
            "What the best model learned",
            "How much higher each turn's best fitted model puts Black's final score when a square holds a \
             black disc than when it holds a white one, on average over some test positions. Blue squares \
             are worth holding, and orange ones are better left to the opponent. A blank square is seldom \
             filled at that turn.",
            boards,
        );
    }

    fn who_is_who(&mut self) {
        self.heading("Models and players");
        self.table(definitions::models(self.report));
        self.blocks.extend(definitions::players(self.report).map(Block::Table));
    }

    fn turn_by_turn(&mut self) {
        let errors = self.draw_each_turn(|report, turn| charts::of_turn(report, turn, Metric::Mae));
        let about =
            "A model that does far better on its training games than on test games has memorised them.";
        self.figures(about, errors);
    }

    fn model_by_model(&mut self) {
        let about = "Unseen rows are the test rows whose position is not in the training data.";
        self.figures(about, charts::errors_of_models(self.report));
        self.figures("Each model's R², or its accuracy:", charts::scores_of_models(self.report));
    }

    fn scores(&mut self) {
        for (metric, about) in [
            (Metric::R_SQUARED, "R² is the share of the scores' variance that a regressor explains."),
            (Metric::ACCURACY, "A classifier's accuracy is the share of scores that it gets exactly right."),
        ] {
            let mut figures = Vec::from_iter(charts::overview(self.report, metric));
            figures.extend(self.draw_each_turn(|report, turn| charts::of_turn(report, turn, metric)));
            self.figures(about, figures);
        }
    }

    fn unseen_positions(&mut self) {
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
        let figures = self.draw_each_turn(|report, turn| {
            report
                .experiment
                .options
                .is_featured(turn.turns)
                .then(|| charts::predicted_against_actual(turn))?
        });
        let about = "Some test games, with the best model of each turn. Perfect predictions would lie on the diagonal.";
        self.figures(about, figures);
    }

    fn win_probability(&mut self) {
        let Some(figure) = charts::calibration(self.report) else { return };
        self.figures(
            "The win model turns the score that features predicts into the chance that Black wins. Test \
             games are grouped by tenths of that chance; on the diagonal, the chance comes true as often \
             as it says.",
            vec![figure],
        );
        self.table(tables::win(self.report));
    }

    fn pairings(&mut self) {
        self.table(TextTable::of_pairings(&self.report.results.pairings));
        self.text("Test MAE of each turn's best model, by pairing:");
        self.table(tables::mae_by_pairing(self.report));
    }

    fn ridge_weights(&mut self) {
        let boards = self.draw_each_turn(boards::ridge_weights);
        self.figures(
            "How much higher ridge puts Black's final score when a square holds a black disc than when it \
             holds a white one. Squares that are seldom filled at a turn have noisy weights there.",
            boards,
        );
    }

    fn method(&mut self) {
        let report = self.report;
        let options = &report.experiment.options;
        let (units, cluster) = match options.split.by {
            SplitBy::Game => ("games", "the rows of one game, and of an imported game's copies,"),
            SplitBy::Position => ("distinct positions", "the repeats of one position"),
        };
        let split = match options.split.folds {
            Some(folds) => format!(
                "The {units} are dealt into {folds} folds, and each fold is tested by models that were \
                 fitted to the others. The test figures are over all the folds, with wider intervals because \
                 each fold trains the others' fits. The training figures, the floor and the saved models are \
                 those of the first."
            ),
            None => {
                let share = decimal(100.0 * options.split.test_fraction, 0);
                format!("About {share}% of the {units} are held out for testing.")
            }
        };
        self.text(format!(
            "{split} Intervals take {cluster} as one cluster, and cover the luck of the test rows alone. \
             Penalties are chosen on the training side. The best model is the one with the lowest test MAE, \
             so a close second may be its equal. On a large dataset some models take a seeded subsample; \
             these are the training rows that each one was measured on:"
        ));
        self.table(tables::rows_seen(report, |outcome| outcome.train.rows));
        self.text("And the test rows:");
        self.table(tables::rows_seen(report, |outcome| outcome.test.rows));
    }
}
