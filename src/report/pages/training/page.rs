//! What a training report says, and in what order: the answer first, and the detail folded away.

use std::mem;

use super::headline::headline;
use super::metric::Metric;
use super::{TrainingReport, boards, charts, curves, definitions, misses, players, tables, verdicts};
use crate::data::split::SplitBy;
use crate::learn::spec::options::Target;
use crate::learn::train::results::TurnResults;
use crate::learn::train::test_table::{FEWEST_SLICE_GAMES, SliceBy};
use crate::report::draw::chart::Figure;
use crate::report::draw::document::{Block, Document};
use crate::report::draw::sources::described;
use crate::report::draw::text::{decimal, interval};
use crate::report::draw::{CommandLine, TextTable};

pub fn document(report: &TrainingReport, commands: Vec<CommandLine>) -> Document {
    let mut page = Page { report, blocks: Vec::new(), loose_figures: Vec::new() };
    page.answer();
    page.all_models();
    page.where_it_is_wrong();
    page.how_sure();
    page.learning_curves();
    page.learned_players();
    page.what_was_learned();
    page.who_is_who();

    page.heading("In detail");
    page.folded("Training against test games, turn by turn", Page::turn_by_turn);
    page.folded("Model by model", Page::model_by_model);
    page.folded("R² and accuracy", Page::scores);
    page.folded("Repeated and unseen positions", Page::unseen_positions);
    page.folded("Predicted against actual scores", Page::predictions);
    if page.has_contender() {
        page.folded("Win probability", Page::win_probability);
    }
    page.folded("How the pairings' games ended", Page::pairings);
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
        if !table.is_empty() {
            self.blocks.push(Block::Table(table));
        }
    }

    /// Whether any model but the baseline has an MAE.
    fn has_contender(&self) -> bool {
        self.report.telling_turns().any(|turn| turn.contenders().next().is_some())
    }

    /// Whether some model can be called best.
    fn has_contest(&self) -> bool {
        self.has_contender() && self.report.telling_turns().any(|turn| !turn.is_over())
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
        self.blocks.push(Block::Lead(headline(report)));
        self.blocks.extend(report.results.warnings().into_iter().map(Block::Warning));
        if !self.has_contender() {
            self.win_probability();
        }
        let figures: Vec<Figure> =
            charts::overview(report, Metric::Mae).into_iter().chain(charts::above_floor(report)).collect();
        if !figures.is_empty() {
            let figures = Block::Figures(figures);
            // The baseline's error alone is no answer.
            self.blocks.push(if self.has_contender() {
                figures
            } else {
                Block::More("The baseline's error", vec![figures])
            });
        }
        if self.has_contest() {
            self.table(tables::best_models(report, report.telling_turns()));
            if report.telling_turns().count() < report.open_turns().count() {
                self.folded("Every turn", |page| {
                    page.table(tables::best_models(report, report.open_turns()))
                });
            }
            self.blocks.extend(verdicts::who_knows_the_players(report).map(Block::Text));
        }
        self.explanation();
        self.blocks.extend(verdicts::floor_above_best(report).map(Block::Text));
        self.blocks.extend(verdicts::notes(report).into_iter().map(Block::Warning));
    }

    fn explanation(&mut self) {
        let report = self.report;
        let games = verdicts::counted_games(&report.results);
        let sources: Vec<String> = report.experiment.datasets.iter().map(described).collect();
        self.text(format!("From {games}: {}.", sources.join("; ")));
        let target = match report.experiment.options.target {
            Target::LastScore => "the final score, Black's discs minus White's",
            Target::ExactScore => "the exact score, Black's final lead under perfect play",
        };
        let mut text = format!(
            "MAE is the mean absolute error, in discs and on test games, in predicting {target}. Lower is \
             better, and a band or a ± is a 95% interval. The baseline, mean, always guesses the average score."
        );
        if report.has_floor() {
            text += " The noise floor is the error that no model can remove: the players choose at random among \
                     equal moves, so one position has many endings.";
        }
        if report.results.turns.iter().any(|turn| !turn.turns.is_single()) {
            text += " A range of turns has one fit, and is drawn at its middle.";
        }
        self.text(text);
    }

    fn all_models(&mut self) {
        let report = self.report;
        self.heading("All models");
        let is_left_out = report.open_turns().count() < report.results.turns.len();
        let full_boards =
            " At turn 60 the board shows the answer, so no model is best there, and charts leave it out.";
        self.text(format!("Test MAE, in discs.{}", if is_left_out { full_boards } else { "" }));
        self.table(tables::by_model(report, |outcome| Some(interval(outcome.test.mae))));
        self.blocks.extend(verdicts::losers(report).map(Block::Warning));
        if !self.has_contest() {
            return;
        }
        self.heading("Which models are level");
        self.text(
            "Each model's MAE minus the lowest, on the same test rows. The luck of hard and easy games cancels \
             out, so this tells models apart whose own intervals overlap. = marks those that are level with the \
             best. differences.csv has these figures.",
        );
        self.table(tables::differences(report));
        let figures = self.draw_each_turn(|report, turn| {
            charts::differences(report, turn).filter(|_| report.is_telling(turn))
        });
        self.folded("As charts", |page| {
            page.figures("A dot whose line reaches zero is level with the best.", figures)
        });
    }

    fn where_it_is_wrong(&mut self) {
        if !self.has_contest() {
            return;
        }
        let report = self.report;
        self.heading("Where the best model is wrong");
        self.text(format!(
            "The MAE of each turn's best model, in the groups that have at least {FEWEST_SLICE_GAMES} test games. \
             slices.csv has every model's, and predictions.parquet has each test row."
        ));
        self.table(tables::slices(report, SliceBy::Margin, "Final margin"));
        self.table(tables::slices(report, SliceBy::Year, "Year"));
        let by_pairing = tables::slices(report, SliceBy::Pairing, "Black v White");
        if by_pairing.is_empty() {
            self.text(format!("No pair of named players has {FEWEST_SLICE_GAMES} test games."));
        }
        self.folded("By pairing", |page| page.table(by_pairing));
        let misses = misses::worst(report);
        if !misses.is_empty() {
            self.text("Its worst misses, with scores from Black's side:");
            self.blocks.push(Block::Gallery(misses));
        }
    }

    fn how_sure(&mut self) {
        let table = tables::intervals(self.report);
        if !self.has_contest() || table.is_empty() {
            return;
        }
        self.heading("How sure is one prediction");
        self.text(
            "Each fitted model gives an interval that should hold the score four times in five. It is set on \
             held-out training games. This is how often it did on the test games, with its mean width in discs:",
        );
        self.table(table);
    }

    fn learning_curves(&mut self) {
        let by_turn = self.draw_each_turn(curves::of_turn);
        let about = "Each model fitted again on fewer games, and measured on the same test games.";
        self.section("Learning curves", about, by_turn);
        let by_model = curves::of_models(self.report);
        self.folded("Each model's curves", |page| page.figures("They are all on one scale.", by_model));
    }

    fn learned_players(&mut self) {
        let Some(table) = players::table(self.report) else { return };
        self.heading("What playout learned of each player");
        self.text(
            "From the moves alone. A move is predicted if it was the policy's likeliest, in held-out games and \
             where there was a choice. No policy can predict a player's choice among moves that it finds equal.",
        );
        self.table(table);
        self.text(players::weights(self.report));
    }

    fn what_was_learned(&mut self) {
        let boards = self.draw_each_turn(boards::best_models_effects);
        self.section(
            "What the squares are worth",
            "How much higher each turn's best model of the board puts Black's final score when a square holds a \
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
                .then(|| charts::predicted_against_actual(report, turn))?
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
        let mut pairings = self.report.results.pairings.clone();
        // Recorded games have a long tail of players who met once or twice.
        if self.report.experiment.datasets.iter().any(|run| run.is_imported()) {
            pairings.retain(|pairing| pairing.games >= FEWEST_SLICE_GAMES);
        }
        self.table(TextTable::of_pairings(&pairings));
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
                 each fold trains the others' fits. The training figures and the saved models are \
                 those of the first."
            ),
            None => {
                let share = decimal(100.0 * options.split.test_fraction, 0);
                format!("About {share}% of the {units} are held out for testing.")
            }
        };
        self.text(format!(
            "{split} Intervals take {cluster} as one cluster, and cover the luck of the test rows alone. \
             Penalties are chosen on the training side, and a network holds some of its games out. On a large dataset some models take a seeded subsample; \
             these are the training rows that each one was measured on:"
        ));
        self.table(tables::rows_seen(report, |outcome| outcome.train.rows));
        self.text("And the test rows:");
        self.table(tables::rows_seen(report, |outcome| outcome.test.rows));
    }
}
