use super::super::errors::SampledTurns;
use super::super::{Findings, Relation};
use super::*;
use crate::base::random::Stream;
use crate::learn::spec::kinds::ModelKind;
use crate::learn::spec::turns::TurnRange;
use crate::learn::stats::sums::Sums;
use crate::learn::stats::verdict::Verdict;

/// A model that had no luck in training, with these errors on some games.
fn test_error(report: usize, turn: u8, errors: &[f64], groups: usize) -> TestError {
    let mut groups = vec![ErrorGroup::default(); groups];
    for (game, error) in errors.iter().enumerate() {
        let group = game % groups.len();
        groups[group].rows += 1;
        groups[group].errors += error;
    }
    TestError {
        report,
        model: ModelKind::Ridge.into(),
        turns: SampledTurns::new(TurnRange::single(turn), 1),
        rows: errors.len() as u64,
        games: errors.len() as u64,
        training_games: None,
        is_cross_validated: false,
        mae: errors.iter().copied().collect::<Sums>().estimate().unwrap(),
        groups,
        unfinished_groups: Vec::new(),
    }
}

/// The data are Student's own, on hours of sleep. The paired interval is 0.7001 to 2.4599.
#[test]
fn a_game_to_a_group_gives_the_paired_t_test() {
    let mut first = test_error(0, 10, &[0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0], 64);
    let mut later = test_error(1, 10, &[1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4], 64);
    let tested = Difference::between(&first, &later, SharedRows::ByGame).of_these_fits();
    assert!((tested.value - 1.58).abs() < 1e-6 && (tested.margin.unwrap() - 0.8799).abs() < 1e-4);

    // The variance grows by 10/5 + 10/10 of itself.
    first.training_games = Some(5);
    later.training_games = Some(10);
    let judged = Difference::between(&first, &later, SharedRows::ByGame).beyond_luck(1);
    assert!((judged.margin.unwrap() - 2.0 * 0.8799).abs() < 1e-3);
}

#[test]
fn a_few_games_that_agree_are_no_finding() {
    let errors = vec![test_error(0, 10, &[5.0, 9.0, 7.0], 64), test_error(1, 10, &[4.0, 8.0, 6.0], 64)];
    assert_eq!(
        Findings::new(2, errors, &|_, _| Relation::SAME_GAMES).overall[0].verdict(),
        Verdict::Withheld
    );
}

/// Four equally good reports at three turns. A report's errors on one game go together.
fn equal_reports(shared: SharedRows, stream: &mut Stream) -> Findings {
    let mut draw = |bound| (0..200).map(|_| stream.below(bound) as f64).collect::<Vec<f64>>();
    let sum = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a + b).collect::<Vec<f64>>();
    let shared_games = draw(40);
    let mut errors = Vec::new();
    for report in 0..4 {
        let games = if shared == SharedRows::None { draw(40) } else { shared_games.clone() };
        let of_report = sum(&games, &draw(6));
        errors.extend([10, 20, 30].map(|turn| test_error(report, turn, &sum(&of_report, &draw(10)), 64)));
    }
    Findings::new(4, errors, &|_, _| Relation { shared, obstacle: None })
}

#[test]
fn among_equal_reports_one_comparison_in_twenty_has_a_false_finding() {
    let mut stream = Stream::for_test(0);
    for shared in [SharedRows::ByGame, SharedRows::None] {
        let mut false_verdicts = 0;
        let mut false_rows = 0;
        for _ in 0..600 {
            let findings = equal_reports(shared, &mut stream);
            let mut contrasts = findings.lines.iter().filter_map(|line| line.contrast.as_ref());
            false_verdicts += u32::from(findings.overall.iter().any(|one| one.verdict() != Verdict::Unclear));
            false_rows += u32::from(contrasts.any(|contrast| contrast.judged.unwrap().is_clear()));
        }
        // 5% is 30, with a standard deviation of 5.
        assert!((10..42).contains(&false_verdicts) && false_rows < 42, "{false_verdicts} {false_rows}");
    }
}

/// One report has a single model, and the other has twelve that are each just as good.
#[test]
fn the_best_of_many_equal_models_is_no_finding() {
    let mut stream = Stream::for_test(0);
    let mut false_verdicts = 0;
    for _ in 0..400 {
        let error = |model: usize| {
            let errors: Vec<f64> = (0..200).map(|_| stream.below(40) as f64).collect();
            TestError {
                model: format!("ridge:alpha={model}").parse().unwrap(),
                ..test_error(model.min(1), 10, &errors, 64)
            }
        };
        let findings = Findings::new(2, (0..=12).map(error).collect(), &|_, _| Relation::SAME_GAMES);
        false_verdicts += u32::from(findings.overall[0].verdict() != Verdict::Unclear);
    }
    // With no allowance for picking, about 65 would be.
    assert!(false_verdicts < 20, "{false_verdicts}");
}
