use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::*;
use crate::base::random::Stream;
use crate::base::simd::Simd;
use crate::play::player::naive;
use crate::rules::game::{Game, Next, Square};
use crate::rules::othello::naive::{NaiveBoard, scattered_boards};

const SEED: u64 = 7;

fn against(opponent: &str, colour: LearnerColour) -> Settings {
    Settings { opponent: Some(opponent.parse().unwrap()), colour, ..Settings::default() }
}

fn play(environment: &mut Environment, player: &str, steps: usize) {
    let control = Control::default();
    for _ in 0..steps {
        let actions = environment.act(&player.parse().unwrap(), &control).unwrap();
        environment.step(&actions, &control).unwrap();
    }
}

/// One slot on the naive board, written straight from the documented behaviour.
struct NaiveSlot<'a> {
    settings: &'a Settings,
    board: NaiveBoard,
    learner: Side,
    action_stream: Stream,
    reply_stream: Stream,
    black_reward: i32,
    terminated: bool,
}

fn naive_action(player: &str, board: NaiveBoard, stream: &mut Stream) -> u8 {
    let explores = player.ends_with(":epsilon=0.25") && stream.happens(0.25);
    let moves = naive::best_moves(if explores { "random" } else { player }, board);
    stream.pick(moves).map_or(PASS, Square::index)
}

impl NaiveSlot<'_> {
    fn apply(&mut self, action: u8) {
        self.board = Square::new(action).map_or(self.board.pass(), |square| self.board.place(square));
    }

    fn step(&mut self, action: u8) {
        self.black_reward = 0;
        if self.settings.auto_reset || !self.terminated {
            self.terminated = false;
            self.apply(action);
            self.go_on();
        }
    }

    fn go_on(&mut self) {
        let opponent = self.settings.opponent.as_ref().map(Player::to_string);
        let is_opponents_turn = opponent.is_some() && self.board.to_move() != self.learner;
        if let Next::Over { black_score } = self.board.next() {
            self.terminated = true;
            let by_discs = self.settings.reward == Reward::Discs;
            self.black_reward = if by_discs { black_score } else { black_score.signum() };
            if self.settings.auto_reset {
                self.board = Board::START.into();
                self.go_on();
            } else if is_opponents_turn {
                self.board = self.board.pass();
            }
        } else if is_opponents_turn {
            let action = naive_action(&opponent.unwrap(), self.board, &mut self.reply_stream);
            self.apply(action);
            self.go_on();
        }
    }
}

/// Plays both, and gives the number of passes and endings that they went through.
fn compare(settings: &Settings, player: &str, starts: &[Board], simd: Simd) -> [usize; 2] {
    let control = Control::default().with_simd(simd);
    let mut environment = Environment::new(starts.len(), 0, settings.clone(), &control).unwrap();
    environment.reset(starts, Some(SEED), &control).unwrap();
    let slot = |(game, &start): (usize, &Board)| NaiveSlot {
        settings,
        board: start.into(),
        learner: settings.colour.side(game, start.to_move()),
        action_stream: Stream::new(Purpose::Action, SEED, game as u64),
        reply_stream: Stream::new(Purpose::Reply, SEED, game as u64),
        black_reward: 0,
        terminated: false,
    };
    let mut slots: Vec<NaiveSlot> = starts.iter().enumerate().map(slot).collect();
    slots.iter_mut().for_each(NaiveSlot::go_on);

    let [mut passes, mut endings] = [0, 0];
    for _ in 0..40 {
        let boards: Vec<Board> = environment.boards().collect();
        assert!(environment.observations().eq(boards.iter().map(observation)));
        assert!(environment.legal_action_masks().eq(boards.iter().map(legal_action_mask)));
        let rewards: Vec<_> = environment.rewards().collect();
        let actions = environment.act(&player.parse().unwrap(), &control).unwrap();
        for (game, slot) in slots.iter_mut().enumerate() {
            assert_eq!(NaiveBoard::from(boards[game]), slot.board, "{simd}, game {game}");
            assert_eq!(rewards[game], [slot.black_reward as f32, -slot.black_reward as f32]);
            assert_eq!(environment.terminated()[game], slot.terminated);
            assert_eq!(actions[game], naive_action(player, slot.board, &mut slot.action_stream));
            passes += usize::from(slot.board.next() == Next::Pass);
            endings += usize::from(slot.black_reward != 0);
            slot.step(actions[game]);
        }
        environment.step(&actions, &control).unwrap();
    }
    [passes, endings]
}

#[test]
fn every_setting_matches_the_naive_board_on_every_instruction_set() {
    let starts = scattered_boards(43);
    let to_the_end = |settings| Settings { auto_reset: false, reward: Reward::Discs, ..settings };
    for (settings, player) in [
        (Settings::default(), "random"),
        (to_the_end(Settings::default()), "nhand:epsilon=0.25"),
        (against("random", LearnerColour::Mover), "table"),
        (against("nleast:epsilon=0.25", LearnerColour::Both), "random"),
        (to_the_end(against("table", LearnerColour::White)), "random"),
    ] {
        for simd in Simd::available() {
            let [passes, endings] = compare(&settings, player, &starts, simd);
            assert!(passes > 5 && endings > 20, "{passes} passes and {endings} endings");
        }
    }
}

#[test]
fn a_slow_player_takes_one_of_its_best_moves() {
    let control = Control::default();
    let boards = scattered_boards(90);
    let mut environment = Environment::new(90, 0, Settings::default(), &control).unwrap();
    environment.reset(&boards, None, &control).unwrap();
    for name in ["nhand:depth=5", "model:depth=4:exact=6"] {
        let player: Player = name.parse().unwrap();
        assert!(!environment.is_quick(&player));
        let actions = environment.act(&player, &control).unwrap();
        for (board, action) in environment.boards().zip(actions) {
            let best = player.best_moves(&board);
            assert!(Square::new(action).map_or(best.is_empty(), |square| best.contains(square)), "{board}");
        }
    }
}

#[test]
fn the_perfect_player_passes_in_a_game_that_ended_early() {
    let control = Control::default();
    let settings = Settings { auto_reset: false, ..Settings::default() };
    let mut environment = Environment::new(1, 0, settings, &control).unwrap();
    environment.reset(&[Board::from_moves("f5d6c5f6e7f4g5e6e3").unwrap()], None, &control).unwrap();
    assert_eq!(environment.act(&"perfect".parse().unwrap(), &control).unwrap(), [PASS]);
}

#[test]
fn a_call_that_fails_changes_nothing() {
    let control = Control::default();
    let is_broken = Arc::new(AtomicBool::new(false));
    let flag = is_broken.clone();
    let policy = Player::from_policy("mine", move |boards| {
        if flag.load(Ordering::Relaxed) {
            return Err(Error::Failed("broken".into()));
        }
        Ok(boards.iter().map(|board| board.moves().next().unwrap().index()).collect())
    });
    let settings =
        Settings { opponent: Some(policy.clone()), colour: LearnerColour::Both, ..Settings::default() };
    let mut environment = Environment::new(3, 0, settings, &control).unwrap();
    let legal = environment.act(&policy, &control).unwrap();
    let before = environment.snapshot();
    is_broken.store(true, Ordering::Relaxed);

    let cancelled = Control::default();
    cancelled.cancel();
    let errors = [
        environment.step(&[legal[0], legal[1], 0], &control),
        environment.step(&[PASS, legal[1], legal[2]], &control),
        environment.step(&[legal[0], 65, legal[2]], &control),
        environment.step(&legal[..2], &control),
        environment.step(&legal, &control),
        environment.reset(&[Board::START], None, &control),
        environment.reset(&[Board::START; 3], Some(5), &control),
        environment.act(&policy, &control).map(drop),
        environment.act(&"nhand:epsilon=0.5".parse().unwrap(), &cancelled).map(drop),
    ];
    let expected = [
        "game 2: action 0 (a1) is not legal: black can play 19, 26, 37, 44",
        "game 0: action 64 (a pass) is not legal: black can play 19, 26, 37, 44",
        "game 1: action 65 is not from 0 to 64",
        "expected an action for each of 3 games, and got 2",
        "broken",
        "expected a board for each of 3 games, and got 1",
        "broken",
        "broken",
        "the work was cancelled",
    ];
    assert_eq!(errors.map(|result| result.unwrap_err().to_string()), expected);
    assert_eq!(environment.snapshot(), before);
}

#[test]
fn what_cannot_be_played_is_refused() {
    let control = Control::default();
    let new = |games, settings| Environment::new(games, 0, settings, &control);
    let refusal = |games, settings| new(games, settings).unwrap_err().to_string();
    assert!(refusal(0, Settings::default()).contains("from 1 to"));
    assert!(refusal(usize::MAX, Settings::default()).contains("from 1 to"));
    assert!(refusal(1, against("gtp:cmd=engine", LearnerColour::Mover)).contains("only whole games"));
    assert!(refusal(1, against("perfect", LearnerColour::Mover)).contains("cannot play"));
    assert!(new(1, Settings { auto_reset: false, ..against("perfect", LearnerColour::Mover) }).is_ok());
    assert!(
        refusal(1, Settings { colour: LearnerColour::White, ..Settings::default() }).contains("opponent")
    );
    assert!(refusal(1 << 20, against("model:depth=16", LearnerColour::White)).contains("CPU years"));
}

/// The environment of the fixture, which has just finished some games.
fn fixture_environment() -> Environment {
    let settings = Settings { reward: Reward::Discs, ..against("nleast:epsilon=0.1", LearnerColour::Both) };
    let mut environment = Environment::new(5, SEED, settings, &Control::default()).unwrap();
    play(&mut environment, "random", 30);
    environment
}

#[test]
fn a_version_1_snapshot_goes_on_as_the_same_seed_does_today() {
    let mut fresh = fixture_environment();
    assert!(fresh.terminated().contains(&true));
    let stored = std::fs::read("tests/fixtures/environment-v1.snapshot").unwrap();
    let opponent = fresh.settings().opponent.clone();
    let mut restored = Environment::restore(&stored, opponent.clone()).unwrap();
    for _ in 0..40 {
        assert!(restored.boards().eq(fresh.boards()) && restored.rewards().eq(fresh.rewards()));
        assert_eq!(restored.terminated(), fresh.terminated());
        play(&mut restored, "random", 1);
        play(&mut fresh, "random", 1);
    }

    let refusal = |bytes, opponent| Environment::restore(bytes, opponent).unwrap_err().to_string();
    assert_eq!(refusal(&stored, None), "the snapshot's opponent is 'nleast:epsilon=0.1', not none");
    assert_eq!(refusal(&stored[..stored.len() - 1], opponent), "the snapshot: is cut short or damaged");
}
