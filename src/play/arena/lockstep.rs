//! Plays many games of a match a move at a time, so that a policy is asked for whole batches.
//!
//! Each game has its own random stream, so it goes as it would if it were played alone.

use rayon::prelude::*;

use super::game::{GameInPlay, GameResult};
use crate::base::control::Control;
use crate::base::cpu_time::Stopwatch;
use crate::base::error::Result;
use crate::play::player::{Decision, Player, Turn};
use crate::rules::game::Rules;
use crate::rules::othello::{Board, as_othello};

/// The games of some openings against one opponent.
pub struct Fixture<'a, G> {
    pub opponent: &'a Player,
    pub openings: Vec<Vec<GameInPlay<G>>>,
}

impl<G: Rules> Fixture<'_, G> {
    fn waiting_for(&mut self, seat: usize) -> impl Iterator<Item = &mut GameInPlay<G>> {
        self.openings.iter_mut().flatten().filter(move |game| game.seat_to_move() == Some(seat))
    }

    /// Those of each opening, once it is played.
    pub fn results(self) -> Vec<Vec<GameResult>> {
        self.openings.into_iter().map(|games| games.into_iter().map(GameInPlay::result).collect()).collect()
    }
}

/// Plays the games of one player. A policy is called on this thread alone.
pub fn play<G: Rules>(player: &Player, fixtures: &mut [Fixture<G>], control: &Control) -> Result<()> {
    let mut unreported: usize = fixtures.iter().flat_map(|fixture| &fixture.openings).map(Vec::len).sum();
    while unreported > 0 {
        play_a_move(
            fixtures.iter_mut().flat_map(|fixture| fixture.waiting_for(0)).collect(),
            0,
            player,
            control,
        )?;
        for fixture in fixtures.iter_mut() {
            let opponent = fixture.opponent;
            play_a_move(fixture.waiting_for(1).collect(), 1, opponent, control)?;
        }
        let games = fixtures.iter().flat_map(|fixture| fixture.openings.iter().flatten());
        let unfinished = games.filter(|game| game.seat_to_move().is_some()).count();
        control.advance((unreported - unfinished) as u64);
        unreported = unfinished;
    }
    Ok(())
}

fn play_a_move<G: Rules>(
    mut games: Vec<&mut GameInPlay<G>>,
    seat: usize,
    player: &Player,
    control: &Control,
) -> Result<()> {
    if !player.chooses_together() {
        let stopwatch = super::stopwatch_for(&[player], &Board::START);
        return games.par_iter_mut().try_for_each(|game| {
            let before = stopwatch.read();
            game.play_move(player, control)?;
            game.thinking[seat] += stopwatch.read() - before;
            // Thousands of games are open at once, and a search's table may take megabytes.
            game.forget();
            Ok(())
        });
    }
    for game in games.extract_if(.., |game| game.explores(player)) {
        game.play_one_of(game.position.legal_moves());
    }
    let turns = games.iter_mut().map(|game| {
        let board = as_othello(&game.position).expect("a policy plays only Othello");
        Turn {
            decision: Decision::new(game.number as usize, *board),
            tree: &mut game.trees[seat],
            noise: None,
        }
    });
    // A policy may work on other threads, as Python's do, and nothing else of the match runs meanwhile.
    let before = Stopwatch::Process.read();
    let all_candidates = player.choose_together(turns.collect(), &mut Vec::new(), control)?;
    let share = (Stopwatch::Process.read() - before) / games.len().max(1) as u32;
    for (game, candidates) in games.iter_mut().zip(all_candidates) {
        game.play_one_of(candidates);
        game.thinking[seat] += share;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::base::error::Error;
    use crate::play::arena::Match;
    use crate::rules::game::Side;

    fn lowest_square(board: &Board) -> u8 {
        board.moves().next().unwrap().index()
    }

    #[test]
    fn a_policy_has_the_match_that_it_would_have_one_board_at_a_time() {
        let calls = Arc::new(AtomicUsize::new(0));
        let counter = calls.clone();
        let policy = Player::from_policy("lowest", move |boards| {
            counter.fetch_add(1, Ordering::Relaxed);
            Ok(boards.iter().map(lowest_square).collect())
        });
        let alone = Player::from_fn("lowest", |_, square| -f64::from(square.index()));
        let other: Player = "nhand:epsilon=0.3".parse().unwrap();
        let as_white = Match { colour: Some(Side::White), opening_moves: Some(58), ..Match::new(40) };
        for terms in [Match::new(301), as_white] {
            let play = |first, second| {
                let outcome = terms.play(first, second).unwrap();
                (format!("{:?}", outcome.tally), outcome.distinct_games)
            };
            calls.store(0, Ordering::Relaxed);
            assert_eq!(play(&policy, &other), play(&alone, &other));
            assert!((1..=60).contains(&calls.load(Ordering::Relaxed)));
            assert_eq!(play(&other, &policy), play(&other, &alone));
            assert_eq!(play(&policy, &policy), play(&alone, &alone));
        }
    }

    #[test]
    fn a_policy_that_goes_wrong_ends_the_match() {
        let error_of = |policy: fn(&[Board]) -> Result<Vec<u8>>| {
            Match::new(6).play(&"random".parse().unwrap(), &Player::from_policy("mine", policy)).unwrap_err()
        };
        let own = error_of(|_| Err(Error::Failed("out of memory".into())));
        assert!(matches!(own, Error::Failed(message) if message.to_string() == "out of memory"));

        let short = error_of(|_| Ok(vec![0])).to_string();
        assert_eq!(short, "mine must give an action for each of 6 boards, and gave 1");

        let illegal = error_of(|boards| {
            let mut actions: Vec<u8> = boards.iter().map(lowest_square).collect();
            actions[4] = 27;
            Ok(actions)
        });
        assert!(illegal.to_string().starts_with("mine, in game 4: action 27 (d4) is not legal"), "{illegal}");
    }
}
