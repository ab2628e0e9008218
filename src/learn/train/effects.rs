//! What any model has learned of the squares, found by turning over one disc at a time.

use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::generate::PairingSummary;
use crate::learn::stats::forecast::forecasts_between;
use crate::learn::stats::observation::Observation;
use crate::learn::stats::sums::Sums;
use crate::play::eval::discs::DiscColumns;
use crate::play::model::predictor::Predictor;
use crate::rules::game::Squares;

/// The test positions that are probed.
pub const PROBED_ROWS: usize = 200;

/// A square that fewer of them have filled has no figure.
const FEWEST_DISCS: u64 = 5;

/// For each square, the mean of the prediction with a black disc there minus that with a white one,
/// over the rows that have a disc there. It is not a number where too few do.
pub fn square_effects(
    predictor: &Predictor,
    rows: &[Observation],
    pairings: &[PairingSummary],
    control: &Control,
) -> Result<Vec<f64>> {
    let mut effects = [Sums::default(); 64];
    for row in rows.iter().filter(|row| row.to_move.is_some()) {
        let DiscColumns { black, white } = row.discs;
        let squares = || Squares(black | white).map(|square| usize::from(square.index()));
        let turned_over =
            |square: usize| DiscColumns { black: black ^ 1 << square, white: white ^ 1 << square };
        let mut variants = vec![*row];
        variants.extend(squares().map(|square| Observation { discs: turned_over(square), ..*row }));

        let forecasts = forecasts_between(predictor, &variants, pairings, control)?;
        for (square, variant) in squares().zip(&forecasts[1..]) {
            let change = variant.predicted() - forecasts[0].predicted();
            effects[square].add(if row.discs.has(square) { -change } else { change });
        }
    }
    let effect = |sums: &Sums| sums.mean().filter(|_| sums.count >= FEWEST_DISCS).unwrap_or(f64::NAN);
    Ok(effects.iter().map(effect).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::generate::Settings;
    use crate::play::eval::discs::DiscWeights;

    #[test]
    fn the_effects_of_a_linear_model_are_its_weights() {
        let samples = Settings::default().play(0..50, Default::default()).unwrap().samples;
        let rows: Vec<Observation> = samples.iter().map(Observation::of_sample).collect();
        let weights = std::array::from_fn(|column| (column * column % 17) as f64);
        let predictor = Predictor::Discs(DiscWeights::new(weights));
        let effects = square_effects(&predictor, &rows, &[], &Control::default()).unwrap();
        for (square, effect) in effects.into_iter().enumerate() {
            assert_eq!(effect, weights[square] - weights[64 + square]);
        }
    }
}
