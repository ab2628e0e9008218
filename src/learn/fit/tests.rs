//! Each fit is checked against its definition, worked out here the slow way.

use linfa::traits::{Fit as _, Predict};
use ndarray::{Array1, Array2};

use super::*;
use crate::base::control::Control;
use crate::base::simd::Simd;
use crate::data::generate::Settings;
use crate::data::record::Sample;
use crate::learn::spec::kinds::{FitMethod, ModelKind};
use crate::learn::spec::model::ModelSpec;
use crate::play::eval::discs::{COLUMNS, DiscColumns};
use crate::play::eval::features::{self, black_features};
use crate::play::eval::tree::TreeNode;

fn fitted_models() -> impl Iterator<Item = ModelSpec> {
    let regressors = ["tree:task=regress", "knn:k=25:task=regress", "svm:task=regress"].map(spec);
    let is_fitted_by_turn =
        |model: &ModelSpec| !matches!(model.kind.method(), FitMethod::Network | FitMethod::Rollouts);
    ModelSpec::defaults().into_iter().filter(is_fitted_by_turn).chain(regressors)
}

fn rows_at(turn: u8, games: std::ops::Range<u64>) -> Vec<Observation> {
    let samples = Settings::default().play(games, Simd::default()).unwrap().samples;
    let row = |sample: &Sample| Observation {
        discs: DiscColumns::from(&sample.board()),
        to_move: sample.to_move,
        label: sample.last_score,
        validation: sample.game.is_multiple_of(7),
        ..Observation::default()
    };
    samples.iter().filter(|sample| sample.turn == turn).map(row).collect()
}

fn spec(text: &str) -> ModelSpec {
    text.parse().unwrap()
}

fn fitted(model: impl Into<ModelSpec>, rows: &[Observation]) -> Predictor {
    let model = model.into();
    let fit = model.kind.fit(rows, &model.hyperparameters, &Control::default()).unwrap();
    assert!(fit.converged && fit.predictor.is_sound(), "{model} on {} rows", rows.len());
    fit.predictor
}

fn predictions(predictor: &Predictor, rows: &[Observation]) -> Array1<f64> {
    rows.iter().map(|row| predictor.predict(&row.board(), Simd::default())).collect()
}

fn labels(rows: &[Observation]) -> Array1<f64> {
    rows.iter().map(|row| f64::from(row.label)).collect()
}

/// The disc columns, and a constant.
fn design(rows: &[Observation]) -> Array2<f64> {
    Array2::from_shape_fn((rows.len(), COLUMNS + 1), |(row, column)| {
        f64::from(column == COLUMNS || rows[row].discs.has(column))
    })
}

fn largest<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values.into_iter().fold(0.0, |largest, value| value.abs().max(largest))
}

/// The weights, and for each row a 1 at its class.
fn class_weights(model: &str, rows: &[Observation]) -> (Array2<f64>, Array2<f64>) {
    let Predictor::Classes(classes) = fitted(spec(model), rows) else { panic!("no classes") };
    let scores = &classes.scores;
    let count = scores.len();
    let members = Array2::from_shape_fn((rows.len(), count), |(row, class)| {
        f64::from(rows[row].label == scores[class])
    });
    (
        Array2::from_shape_fn((COLUMNS + 1, count), |(column, class)| classes.weight(column, class).into()),
        members,
    )
}

#[test]
fn linear_matches_linfa_on_independent_columns() {
    // With White's discs left out, the columns are independent.
    let mut rows = rows_at(50, 0..600);
    rows.iter_mut().for_each(|row| row.discs.white = 0);
    let dataset = linfa::Dataset::new(design(&rows).slice_move(ndarray::s![.., ..64]), labels(&rows));
    let expected: Array1<f64> =
        linfa_linear::LinearRegression::new().fit(&dataset).unwrap().predict(dataset.records());
    assert!(largest(&(predictions(&fitted(ModelKind::Linear, &rows), &rows) - expected)) < 1e-8);
}

#[test]
fn linear_is_the_limit_of_ridge_and_ridge_has_no_gradient() {
    for rows in [rows_at(10, 0..500), rows_at(40, 0..90), rows_at(60, 0..300)] {
        let weights = |kind: ModelKind, alpha| match kind
            .fit(
                &rows,
                &Hyperparameters { alpha: Some(alpha), ..Hyperparameters::default() },
                &Control::default(),
            )
            .unwrap()
            .predictor
        {
            Predictor::Discs(discs) => Array1::from(discs.weights().to_vec()),
            _ => panic!("no disc weights"),
        };
        assert!(largest(&(weights(ModelKind::Linear, 0.0) - weights(ModelKind::Ridge, 1e-7))) < 1e-2);
        let x = design(&rows);
        let mut ridge = weights(ModelKind::Ridge, 3.0);
        let data_gradient = x.t().dot(&(x.dot(&ridge) - labels(&rows)));
        ridge[COLUMNS] = 0.0;
        assert!(largest(&(data_gradient + 3.0 * ridge)) < 1e-7);
    }
}

#[test]
fn logistic_has_no_gradient() {
    // At turn 10, many rows share their board.
    for (turn, c) in [(10, 1.0), (30, 1.0), (30, 0.5)] {
        assert_logistic_has_no_gradient(rows_at(turn, 0..400), c);
    }
}

fn assert_logistic_has_no_gradient(rows: Vec<Observation>, c: f64) {
    let x = design(&rows);
    let (mut weights, members) = class_weights(&format!("logistic:c={c}"), &rows);
    let odds = x.dot(&weights).exp();
    let chances = &odds / &odds.sum_axis(ndarray::Axis(1)).insert_axis(ndarray::Axis(1));
    weights.row_mut(COLUMNS).fill(0.0);
    assert!(largest(&weights) > 0.5 * c);
    // The objective is `c` times the loss, plus half the squared weights.
    let gradient = largest(&(c * x.t().dot(&(chances - members)) + weights));
    assert!(gradient < 0.05, "{gradient}");
}

#[test]
fn svm_has_no_gradient() {
    let rows = rows_at(30, 0..400);
    let x = design(&rows);
    let (weights, members) = class_weights("svm:c=0.25", &rows);
    let signs = 2.0 * members - 1.0;
    let shortfalls = (1.0 - &signs * &x.dot(&weights)).mapv(|shortfall: f64| shortfall.max(0.0));
    assert!(largest(&(weights - 0.25 * 2.0 * x.t().dot(&(signs * shortfalls)))) < 0.01);
}

#[test]
fn features_leave_errors_that_no_feature_explains() {
    let rows = rows_at(40, 0..500);
    let errors = predictions(&fitted(ModelKind::Features, &rows), &rows) - labels(&rows);
    for column in 0..features::COUNT {
        let feature: Array1<f64> =
            rows.iter().map(|row| f64::from(black_features(&row.board())[column])).collect();
        assert!(feature.dot(&errors).abs() < 1e-6, "{column}");
    }
}

#[test]
fn a_tree_takes_the_purest_split_and_learns_every_distinct_row() {
    let mut rows = rows_at(40, 0..500);
    rows.sort_by_key(Observation::position_key);
    rows.dedup_by_key(|row| row.position_key());
    let tree = fitted(ModelKind::Tree, &rows);
    assert_eq!(predictions(&tree, &rows), labels(&rows));

    let impurity = |column| {
        let side = |present| {
            let side: Vec<_> = rows.iter().filter(|row| row.discs.has(column) == present).collect();
            let share = |score| {
                side.iter().filter(|row| row.label == score).count() as f64 / side.len().max(1) as f64
            };
            side.len() as f64 * (1.0 - (-64..=64).map(|score| share(score).powi(2)).sum::<f64>())
        };
        side(true) + side(false)
    };
    let Predictor::Tree(tree) = tree else { panic!("no tree") };
    let TreeNode::Split { column, .. } = tree.nodes[0] else { panic!("no split") };
    assert!((0..COLUMNS).all(|other| impurity(column.into()) <= impurity(other) + 1e-9));
}

#[test]
fn knn_votes_as_a_full_sort_does_on_every_level() {
    let train = rows_at(10, 0..403);
    let test = rows_at(10, 500..700);
    let knn = fitted(ModelKind::Knn, &train);
    for row in &test {
        let mut sorted = train.clone();
        sorted.sort_by_key(|other| {
            (0..COLUMNS).filter(|&column| other.discs.has(column) != row.discs.has(column)).count()
        });
        let votes = |score| sorted[..5].iter().filter(|near| near.label == score).count();
        let expected = (-64..=64).rev().max_by_key(|&score| votes(score)).unwrap();
        for simd in Simd::available() {
            assert_eq!(knn.predict(&row.board(), simd), f64::from(expected), "{simd}");
        }
    }
}

#[test]
fn patterns_beat_features_which_beat_ridge() {
    let train = rows_at(50, 0..7000);
    let test = rows_at(50, 7000..10_000);
    let mae = |kind| (predictions(&fitted(kind, &train), &test) - labels(&test)).abs().mean().unwrap();
    let [patterns, features, ridge] = [ModelKind::Patterns, ModelKind::Features, ModelKind::Ridge].map(mae);
    // Independent fits on this many games give 9.8, 10.5 and 13.4, each to within about 0.3.
    assert!(patterns < 10.2 && patterns < features && features < 11.0, "{patterns} {features}");
    assert!((ridge - 13.4).abs() < 0.6, "{ridge}");
}

#[test]
fn every_level_gives_the_same_fit() {
    let rows = rows_at(20, 0..300);
    for model in fitted_models() {
        for simd in Simd::available() {
            let control = Control::default().with_simd(simd);
            let on_level = model.kind.fit(&rows, &model.hyperparameters, &control).unwrap();
            assert!(on_level.predictor == fitted(model.clone(), &rows), "{model} on {simd}");
        }
    }
}

#[test]
fn degenerate_rows_give_finite_predictions_or_a_stated_skip() {
    let rows = rows_at(20, 0..40);
    let others = rows_at(30, 50..60);
    let one_class: Vec<Observation> = rows.iter().map(|&row| Observation { label: 6, ..row }).collect();
    let one_board: Vec<Observation> =
        rows.iter().map(|&row| Observation { discs: rows[0].discs, ..row }).collect();
    for model in fitted_models() {
        for train in [&rows[..1], &rows[1..2], &rows[..2], &rows, &one_class, &one_board, &rows_at(60, 0..9)]
        {
            assert!(
                predictions(&fitted(model.clone(), train), &others).iter().all(|score| score.abs() < 1e4),
                "{model}"
            );
        }
        assert_eq!(
            model.kind.fit(&[], &model.hyperparameters, &Control::default()).unwrap_err().to_string(),
            "there are no training rows"
        );
    }
}

#[test]
fn each_iterative_fit_stops_from_within() {
    let rows = rows_at(30, 0..100);
    let control = Control::default();
    control.cancel();
    for fit in [logistic::fit, tree::fit, svm::fit, patterns::fit] {
        assert!(matches!(fit(&rows, &Hyperparameters::default(), &control), Err(Error::Cancelled)));
    }
}

#[test]
fn a_regression_stump_has_the_least_squared_error_of_any_allowed_split() {
    let rows = rows_at(40, 0..300);
    let squared_error = |side: &[Observation]| labels(side).var(0.0) * side.len() as f64;
    for leaf in [1, 140] {
        let sides = |column| rows.iter().partition::<Vec<Observation>, _>(|row| row.discs.has(column));
        let allowed = (0..COLUMNS).map(sides).filter(|(a, b)| a.len().min(b.len()) >= leaf);
        let least = allowed.map(|(a, b)| squared_error(&a) + squared_error(&b)).fold(f64::MAX, f64::min);
        let stump = fitted(spec(&format!("tree:depth=1:leaf={leaf}:task=regress")), &rows);
        let found = (predictions(&stump, &rows) - labels(&rows)).pow2().sum();
        assert!((found / least - 1.0).abs() < 1e-6, "{found} {least}");
    }
}

#[test]
fn knn_averages_as_a_full_sort_does() {
    let train = rows_at(30, 0..200);
    let knn = fitted(spec("knn:k=25:task=regress"), &train);
    for row in rows_at(30, 200..250) {
        let mut sorted = train.clone();
        sorted
            .sort_by_key(|other| (0..COLUMNS).filter(|&at| other.discs.has(at) != row.discs.has(at)).count());
        assert_eq!(Some(knn.predict(&row.board(), Simd::default())), labels(&sorted[..25]).mean());
    }
}
