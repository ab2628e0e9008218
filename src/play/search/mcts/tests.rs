use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;
use crate::base::random::mix;
use crate::play::solve::exact_score;
use crate::rules::game::{Game, Rules, Square};

/// Arbitrary, but the same for a board every time.
struct Hashed {
    smallest_batch: usize,
    calls: Arc<AtomicUsize>,
    rows: Arc<AtomicUsize>,
}

impl Evaluator for Hashed {
    fn evaluate(&self, boards: &[Board], _: &Control) -> Result<Evaluations> {
        self.calls.fetch_add(1, Ordering::Relaxed);
        self.rows.fetch_add(boards.len(), Ordering::Relaxed);
        let number = |board: &Board, index: usize| {
            (mix(mix(board.mover) ^ board.waiter ^ mix(index as u64)) % 2001) as f32 / 1000.0 - 1.0
        };
        Ok(Evaluations {
            logits: boards.iter().map(|board| std::array::from_fn(|action| number(board, action))).collect(),
            values: boards.iter().map(|board| 0.3 * number(board, ACTIONS)).collect(),
        })
    }

    fn smallest_batch(&self) -> usize {
        self.smallest_batch
    }
}

/// The search, and its counts of calls and of rows.
fn hashed(simulations: u32, method: Method, smallest_batch: usize) -> (Mcts, [Arc<AtomicUsize>; 2]) {
    let [calls, rows] = [(); 2].map(|()| Arc::<AtomicUsize>::default());
    let evaluator = Hashed { smallest_batch, calls: calls.clone(), rows: rows.clone() };
    (Mcts::new(evaluator, simulations, method).unwrap(), [calls, rows])
}

/// Its side to move may have to pass.
fn random_board(game: u64, turn: u8) -> Board {
    let mut stream = Stream::for_test(game);
    let mut board = Board::START;
    while board.turn() < turn {
        let Some(square) = stream.pick(board.after_forced_pass().moves()) else { break };
        board = board.after_forced_pass().place(square);
    }
    board
}

const METHODS: [Method; 2] = [Method::Gumbel, Method::Puct];

#[test]
fn guessed_leaves_save_calls_and_change_no_result() {
    let control = Control::default();
    let boards: Vec<Board> = (0..300).map(|game| random_board(game, (game % 61) as u8)).collect();
    for method in METHODS {
        let together = hashed(64, method, 1).0.search(&boards, Some(5), &control).unwrap();
        assert_eq!(hashed(64, method, 10_000).0.search(&boards, Some(5), &control).unwrap(), together);

        let (alone, [calls, _]) = hashed(64, method, 64);
        assert_eq!(alone.search(&boards[..1], Some(5), &control).unwrap()[0], together[0]);
        assert!(calls.load(Ordering::Relaxed) < 30, "{method}: {calls:?}");
    }
}

#[test]
fn with_enough_simulations_it_finds_the_wins_that_the_solver_does() {
    let control = Control::default();
    let solved = |board: &Board| exact_score(board, &control).unwrap();
    let boards = (0..150).map(|game| random_board(game, 54));
    let won: Vec<Board> = boards.filter(|board| !board.moves().is_empty() && solved(board) > 0).collect();
    assert!(won.len() > 40);
    for method in METHODS {
        let misses = |simulations| {
            let found = hashed(simulations, method, 1).0.search(&won, None, &control).unwrap();
            let after =
                won.iter().zip(found).map(|(board, found)| board.place(Square::new(found.action).unwrap()));
            after.filter(|board| solved(board) >= 0).count()
        };
        // Below the root, Gumbel search may never return to a move that began badly.
        let allowed = if method == Method::Gumbel { misses(8) / 3 } else { 0 };
        assert!(misses(8) > 5 && misses(10_000) <= allowed, "{method}: {}", misses(10_000));
    }
}

#[test]
fn a_finished_game_is_scored_by_the_rules_and_a_forced_pass_is_an_action() {
    let wiped_out = Board::from_moves("f5d6c5f6e7f4g5e6e3").unwrap();
    let must_pass = |board: &Board| board.after_forced_pass() != *board;
    let stuck = (0..).map(|game| random_board(game, 57)).find(must_pass).unwrap();
    let (search, [calls, _]) = hashed(8, Method::Gumbel, 1);
    let over = search.search(&[wiped_out, wiped_out.pass()], None, &Control::default()).unwrap();
    assert_eq!(over[0].value, wiped_out.to_move().sign() as f32);
    assert!(over[1].value == -over[0].value && over[0].action == 64 && calls.load(Ordering::Relaxed) == 0);
    let passed = &search.search(&[stuck], None, &Control::default()).unwrap()[0];
    assert_eq!((passed.action, passed.policy[64], passed.visits[64]), (64, 1.0, 8));
}

#[test]
fn puct_keeps_the_visits_of_the_move_that_was_played() {
    let (search, _) = hashed(200, Method::Puct, 1);
    let mut tree = Tree::default();
    let mut search_from = |board| {
        tree.begin(board, None, search.plan);
        search.grow(&mut [&mut tree], &Control::default()).unwrap().remove(0)
    };
    let first = search_from(Board::START);
    let second = search_from(Board::START.place(Square::new(first.action).unwrap()));
    // The first of the move's visits only evaluated the position.
    assert_eq!(second.visits.iter().sum::<u32>(), 200 + first.visits[usize::from(first.action)] - 1);
}

#[test]
fn a_bad_evaluation_is_named_by_its_row() {
    struct Spoiled(fn(&mut Evaluations));
    impl Evaluator for Spoiled {
        fn evaluate(&self, boards: &[Board], _: &Control) -> Result<Evaluations> {
            let mut all =
                Evaluations { logits: vec![[0.0; ACTIONS]; boards.len()], values: vec![0.0; boards.len()] };
            self.0(&mut all);
            Ok(all)
        }
    }
    let search = |spoil| {
        Mcts::new(Spoiled(spoil), 1, Method::Gumbel)?.search(&[Board::START; 3], None, &Control::default())
    };
    let refusal = |spoil| search(spoil).unwrap_err().to_string();
    assert!(
        refusal(|all| all.values[2] = 1.5)
            .contains("the value 1.5, which is not from -1 to 1, in row 2 of 3")
    );
    assert!(refusal(|all| all.values[0] = f32::NAN).contains("the value NaN"));
    assert!(
        refusal(|all| all.logits[1][37] = f32::NAN).contains("NaN to the legal action 37, in row 1 of 3")
    );
    assert!(refusal(|all| all.values.truncate(2)).contains("3 rows of logits and 2 values for 3 boards"));
    assert!(search(|all| all.logits[1][0] = f32::NEG_INFINITY).is_ok());
}
