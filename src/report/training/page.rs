//! What a training report says, and in what order: the answer first.

use super::charts::{self, Metric};
use super::{Report, listed, tables, turns_listed};
use crate::learn::options::{Kind, SplitBy, Target};
use crate::learn::results::{Estimate, Turn};
use crate::report::chart::Figure;
use crate::report::document::{Block, Document};
use crate::report::{Table, counted, decimal, interval};

pub fn document(report: &Report, commands: Vec<String>) -> Document {
    let mut page = Page { report, blocks: Vec::new(), loose_figures: Vec::new() };
    page.answer();
    page.all_models();
    page.each_turn_and_model();
    page.unseen_positions();
    page.predictions();
    page.pairings();
    let weights = page.figures(charts::ridge_weights);
    let about = "How much higher ridge puts Black's final score when a square holds a black disc than when it holds a white one. Squares that are seldom filled at a turn have noisy weights there.";
    page.section("Ridge's weights", about, weights);
    page.method(commands);
    Document {
        title: "Which model predicts an Othello result best?".into(),
        blocks: page.blocks,
        loose_figures: page.loose_figures,
    }
}

struct Page<'a> {
    report: &'a Report,
    blocks: Vec<Block>,
    loose_figures: Vec<Figure>,
}

impl Page<'_> {
    fn text(&mut self, text: impl ToString) {
        self.blocks.push(Block::Text(text.to_string()));
    }

    /// Draws every turn, and gives the figures of those that the page shows.
    fn figures(&mut self, draw: impl Fn(&Turn) -> Option<Figure>) -> Vec<Figure> {
        let (shown, loose): (Vec<_>, Vec<_>) =
            self.report.results.turns.iter().partition(|turn| self.report.is_featured(turn));
        self.loose_figures.extend(loose.into_iter().filter_map(&draw));
        shown.into_iter().filter_map(&draw).collect()
    }

    /// A section of figures, unless there are none.
    fn section(&mut self, heading: &'static str, about: &str, figures: Vec<Figure>) {
        if !figures.is_empty() {
            self.blocks.extend([Block::Heading(heading), Block::Text(about.into()), Block::Figures(figures)]);
        }
    }

    fn answer(&mut self) {
        let report = self.report;
        self.blocks.push(Block::Lead(headline(report)));
        self.blocks.push(Block::Table(tables::answer(report, report.featured_turns())));
        if report.featured_turns().count() < report.results.turns.len() {
            self.blocks.push(Block::More(
                "Every turn",
                vec![Block::Table(tables::answer(report, report.results.turns.iter()))],
            ));
        }
        self.blocks.extend(losers(report).map(Block::Warning));
        self.text(format!(
            "From {}. Each model predicts {}, from the board at one turn. MAE is its mean absolute error in discs on test games, so lower is better, and ± gives a 95% interval. The baseline, mean, always guesses the average score. At turn 60 the board is full, so it shows the answer.",
            counted(report.results.games, "game"),
            match report.experiment.options.target {
                Target::LastScore => "the final score, Black's discs minus White's",
                Target::ExactScore => "the exact score, Black's final lead under perfect play",
            }
        ));
        let has_floor = report
            .results
            .turns
            .iter()
            .any(|turn| turn.outcome(Kind::Floor).is_some_and(|floor| floor.test.mae.is_some()));
        self.text(match has_floor {
            true => "The noise floor is the error that no model can remove: the players choose at random among equal moves, so one position has many endings.",
            false => "This run has no noise floor, so it does not show how much of the error a better model could remove.",
        });
        self.blocks.extend(report.notes().into_iter().map(Block::Warning));
    }

    fn all_models(&mut self) {
        let report = self.report;
        let about = "Score is R² for the models that predict a number, and accuracy for those that pick a class: the exact final score, or for win the winner. The two cannot be compared with each other. Bands are 95% intervals.";
        self.section(
            "All models",
            about,
            [Metric::Mae, Metric::Score].map(|metric| charts::overview(report, metric)).into(),
        );
        self.text("Test MAE, in discs:");
        self.blocks.push(Block::Table(tables::by_model(report, |outcome| Some(interval(outcome.test.mae)))));
        let curves = self.figures(charts::learning_curve);
        self.section(
            "Learning curves",
            "Each model fitted again on fewer games, and measured on the same test games.",
            curves,
        );
    }

    fn each_turn_and_model(&mut self) {
        let [mae, score] = [Metric::Mae, Metric::Score]
            .map(|metric| self.figures(|turn| Some(charts::of_turn(turn, metric))));
        self.section(
            "Turn by turn",
            "A model that does far better on its training games than on test games has memorised them.",
            mae,
        );
        self.blocks.push(Block::More("Score, turn by turn", vec![Block::Figures(score)]));
        let [mae, score] = [Metric::Mae, Metric::Score].map(|metric| charts::of_models(self.report, metric));
        self.section(
            "Model by model",
            "Unseen rows are the test rows whose position is not in the training data.",
            mae,
        );
        self.blocks.push(Block::More("Score, model by model", vec![Block::Figures(score)]));
    }

    fn unseen_positions(&mut self) {
        self.blocks.push(Block::Heading("Repeated and unseen positions"));
        self.text("Different games reach the same position, and a model can gain by remembering it. This is the share of test rows whose discs, under any rotation or reflection, are also in the training data:");
        self.blocks.push(Block::Table(tables::repeats(self.report)));
        self.text("MAE on the other test rows. They lean to the more random pairings, so set each model against mean here, and not against its test MAE:");
        self.blocks
            .push(Block::Table(tables::by_model(self.report, |outcome| Some(interval(outcome.unseen.mae)))));
    }

    fn predictions(&mut self) {
        let figures = self.report.featured_turns().filter_map(charts::predicted_against_actual).collect();
        self.section("Predicted against actual scores", "Some test games, with the best model of each turn. Perfect predictions would lie on the diagonal.", figures);
        if let Some(figure) = charts::calibration(self.report) {
            let about = "The win model turns the score that features predicts into the chance that Black wins. Test games are grouped by tenths of that chance; on the diagonal, the chance comes true as often as it says.";
            self.section("Win probability", about, vec![figure]);
            self.blocks.push(Block::Table(tables::win(self.report)));
        }
    }

    fn pairings(&mut self) {
        self.blocks.extend([
            Block::Heading("Pairings"),
            Block::Table(Table::of_pairings(&self.report.results.pairings)),
        ]);
        self.text("Test MAE of each turn's best model, by pairing. No model is told who is playing.");
        self.blocks.push(Block::Table(tables::mae_by_pairing(self.report)));
    }

    fn method(&mut self, commands: Vec<String>) {
        let (report, options) = (self.report, &self.report.experiment.options);
        self.blocks.push(Block::Heading("Method"));
        let unit = if options.split == SplitBy::Game { "games" } else { "distinct positions" };
        let share = decimal(100.0 * options.test_fraction, 0);
        self.text(format!("About {share}% of the {unit} are held out for testing. Penalties are chosen on the training side alone. The best model is the one with the lowest test MAE, so a close second may be its equal. On a large dataset some models take a seeded subsample; these are the training rows that each one saw:"));
        self.blocks.push(Block::Table(tables::rows_seen(report, |outcome| outcome.train.rows)));
        self.blocks.push(Block::More(
            "Test rows",
            vec![Block::Table(tables::rows_seen(report, |outcome| outcome.test.rows))],
        ));
        self.blocks.extend([Block::Heading("Reproduce this run"), Block::Commands(commands)]);
    }
}

/// The best model at each turn, and by how much it beats the baseline.
fn headline(report: &Report) -> String {
    // Any model can read a full board, so that turn speaks only if no other can.
    let tested = || report.featured_turns().filter_map(|turn| Some((turn.turn, turn.best()?.0)));
    let bests: Vec<_> = tested().filter(|(turn, _)| *turn < 60 || tested().count() == 1).collect();
    let mut models: Vec<Kind> = Vec::new();
    for (_, best) in &bests {
        if !models.contains(&best.model) {
            models.push(best.model);
        }
    }
    let sentence = |model: Kind| {
        let won: Vec<_> = bests.iter().filter(|(_, best)| best.model == model).collect();
        let turns = turns_listed(&won.iter().map(|(turn, _)| turn.to_string()).collect::<Vec<_>>());
        let gains: Vec<_> = won.iter().filter_map(|(_, best)| best.test.gain).collect();
        let amounts = listed(&gains.iter().map(|gain| decimal(gain.value, 1)).collect::<Vec<_>>());
        let unclear = won.iter().filter(|(_, best)| !best.test.gain.is_some_and(Estimate::is_clear));
        let doubt = match unclear.map(|(turn, _)| turn.to_string()).collect::<Vec<_>>() {
            turns if turns.is_empty() => String::new(),
            turns => format!(" At {} that could be chance.", turns_listed(&turns)),
        };
        match model {
            Kind::Mean => format!("No model beats mean at {turns}."),
            _ => format!("At {turns} the best model is {model}: it beats mean by {amounts} discs.{doubt}"),
        }
    };
    match models.into_iter().map(sentence).collect::<Vec<_>>().join(" ") {
        text if text.is_empty() => "There are too few games to both train and test a model.".into(),
        text => text,
    }
}

/// The models whose test MAE is above the baseline's, with those of the same turns told together.
fn losers(report: &Report) -> Option<String> {
    let mut groups: Vec<(Vec<String>, Vec<&str>)> = Vec::new();
    for model in report.models().filter(|&model| model != Kind::Mean) {
        let loses = |turn: &&Turn| {
            turn.outcome(model).and_then(|outcome| outcome.test.gain).is_some_and(|gain| gain.value < 0.0)
        };
        let turns: Vec<String> =
            report.featured_turns().filter(loses).map(|turn| turn.turn.to_string()).collect();
        match groups.iter_mut().find(|group| group.0 == turns) {
            Some((_, models)) => models.push(model.name()),
            None if turns.is_empty() => {}
            None => groups.push((turns, vec![model.name()])),
        }
    }
    let clauses: Vec<String> = groups
        .iter()
        .map(|(turns, models)| format!("{} at {}", listed(models), turns_listed(turns)))
        .collect();
    (!clauses.is_empty()).then(|| format!("These models lose to mean: {}.", clauses.join("; ")))
}
