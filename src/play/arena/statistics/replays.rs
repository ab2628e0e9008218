//! Telling a replayed game, which is no new evidence, from one that came again by chance.
//!
//! Replays stay in the score, as leaving out whatever came twice would bias it. They only lower the
//! number of games that the score is worth.

use rustc_hash::FxHashMap;

use super::Tally;

/// Players vary if an opening that comes again gives other games this many times as often as the same.
const VARIED_ODDS: u64 = 3;

/// What identifies one play of an opening.
#[derive(Clone, Copy)]
pub struct Fingerprint {
    /// Of the position that the players were given.
    pub opening: u64,
    /// Of the one or two games that they made of it, in any symmetry.
    pub games: u64,
}

/// A [`Tally`] that is still growing, with what it must remember to know a replay.
#[derive(Default)]
pub struct Scoresheet {
    tally: Tally,
    /// The games that each opening last gave.
    latest: FxHashMap<u64, u64>,
    /// Of the openings that came again, those that gave the same games as before, and those that did not.
    unvaried: u64,
    varied: u64,
    /// How often the same games were played.
    plays: FxHashMap<u64, u32>,
    /// The ways to choose two plays that had the same games.
    equal_pairs: u64,
}

impl Scoresheet {
    /// Adds the final scores of one opening's games. Those that are sure to be fair draws need no fingerprint.
    pub fn add(&mut self, scores: impl Iterator<Item = i32>, fingerprint: Option<Fingerprint>) {
        self.tally.add(scores);
        let Some(Fingerprint { opening, games }) = fingerprint else { return };
        match self.latest.insert(opening, games) {
            Some(before) if before == games => self.unvaried += 1,
            Some(_) => self.varied += 1,
            None => {}
        }
        let plays = self.plays.entry(games).or_default();
        self.equal_pairs += u64::from(*plays);
        *plays += 1;
        let players_vary = self.varied > VARIED_ODDS * self.unvaried;
        self.tally.replay_pairs = if players_vary { 0 } else { self.equal_pairs };
    }

    pub fn tally(&self) -> &Tally {
        &self.tally
    }
}

#[cfg(test)]
pub mod tests {
    use super::super::tests::simulate_games;
    use super::super::{Hypothesis, ScoreInterval, Sprt, expected_score};
    use super::*;
    use crate::base::random::Stream;

    /// Players who never vary, and a few openings out of all that they could have been given.
    pub struct Replayers(Vec<Vec<i32>>);

    impl Replayers {
        /// `score` is the true one over all openings.
        pub fn new(openings: usize, score: f64, stream: &mut Stream) -> Self {
            Self((0..openings).map(|_| simulate_games(score, 2, stream)).collect())
        }

        fn play(&self, opening: u64, sheet: &mut Scoresheet) {
            sheet
                .add(self.0[opening as usize].iter().copied(), Some(Fingerprint { opening, games: opening }));
        }

        pub fn play_any(&self, sheet: &mut Scoresheet, stream: &mut Stream) {
            self.play(stream.below(self.0.len() as u64), sheet);
        }

        pub fn tally(&self, plays: usize, stream: &mut Stream) -> Tally {
            let mut sheet = Scoresheet::default();
            (0..plays).for_each(|_| self.play_any(&mut sheet, stream));
            sheet.tally
        }
    }

    #[test]
    fn a_list_that_is_played_many_times_says_what_it_says_once() {
        let players = Replayers::new(40, 0.6, &mut Stream::for_test(0));
        let [once, often] = [1, 25].map(|times| {
            let mut sheet = Scoresheet::default();
            (0..40 * times).for_each(|play| players.play(play % 40, &mut sheet));
            let ScoreInterval { low, high } = sheet.tally.score_interval();
            [
                low,
                high,
                Sprt::new(0.0, 20.0).log_likelihood_ratio(&sheet.tally),
                sheet.tally.effective_games(),
            ]
        });
        assert!(
            once.iter().zip(often).all(|(once, often)| (once - often).abs() < 1e-9),
            "{once:?} {often:?}"
        );
    }

    #[test]
    fn chance_repeats_of_players_who_vary_all_count() {
        let mut stream = Stream::for_test(0);
        let mut sheet = Scoresheet::default();
        for _ in 0..1000 {
            let games = stream.below(10);
            sheet.add([games as i32 - 3].into_iter(), Some(Fingerprint { opening: 0, games }));
        }
        assert_eq!(sheet.tally.effective_games(), 1000.0);
    }

    #[test]
    fn the_interval_holds_the_true_score_however_often_openings_are_replayed() {
        let mut stream = Stream::for_test(0);
        for (openings, plays) in [(3, 100), (10, 100), (60, 30), (60, 500), (400, 200)] {
            for score in [0.5, 0.8] {
                let covers = |_: &u32| {
                    let tally = Replayers::new(openings, score, &mut stream).tally(plays, &mut stream);
                    let ScoreInterval { low, high } = tally.score_interval();
                    (low..=high).contains(&score)
                };
                let covered = (0..1000).filter(covers).count();
                println!("{plays} plays of {openings} openings at {score}: {covered} of 1,000");
                assert!(covered >= 925 && (openings < 60 || covered < 975));
            }
        }
    }

    #[test]
    fn replays_do_not_mislead_the_sequential_test() {
        let mut stream = Stream::for_test(0);
        let sprt = Sprt::new(0.0, 100.0);
        for openings in [3, 30, 300] {
            for (true_elo, wrong) in [(0.0, Hypothesis::Elo1), (100.0, Hypothesis::Elo0)] {
                let is_wrong = |_: &u32| {
                    let players = Replayers::new(openings, expected_score(true_elo), &mut stream);
                    let mut sheet = Scoresheet::default();
                    let decision = (0..150).find_map(|_| {
                        players.play_any(&mut sheet, &mut stream);
                        sprt.accepted(&sheet.tally)
                    });
                    decision == Some(wrong)
                };
                let mistakes = (0..500).filter(is_wrong).count();
                println!("0,100 at {true_elo} on {openings} openings: {mistakes} of 500 are wrong");
                // 5% is 25, with a standard deviation of 5.
                assert!(mistakes < 36);
            }
        }
    }
}
