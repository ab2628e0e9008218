use std::path::Path;

use std::sync::LazyLock;

use super::*;
use crate::base::simd::Simd;
use crate::data::generate::Settings;
use crate::data::record::GameRecord;
use crate::rules::game::{Game, Next, Side, Square};
use crate::rules::othello::naive::NaiveBoard;

static CONTROL: LazyLock<Control> = LazyLock::new(Control::default);

const SHORTEST: &str = "f5d6c5f6e7f4g5e6e3";
const START: &str = "8 ---------------------------O*------*O--------------------------- *";

pub fn games(count: u64) -> Vec<GameRecord> {
    Settings { opening_moves: 8, ..Settings::default() }.play(0..count, Simd::default()).unwrap().records
}

/// Each ply's side and square, with `pass` as the forced passes, by the naive board.
fn plies(game: &GameRecord, pass: &str) -> Vec<(Side, String)> {
    let (mut board, mut plies) = (NaiveBoard::from(Board::START), Vec::new());
    for square in game.moves() {
        if board.next() == Next::Pass {
            plies.push((board.to_move(), pass.to_owned()));
            board = board.pass();
        }
        plies.push((board.to_move(), square.to_string()));
        board = board.place(square);
    }
    plies.retain(|ply| !ply.1.is_empty());
    plies
}

fn numbered(game: &GameRecord, pass: &str) -> String {
    let moves: Vec<String> = plies(game, pass).into_iter().map(|ply| ply.1).collect();
    (1..).zip(moves.chunks(2)).map(|(number, pair)| format!("{number}. {}\n", pair.join(" "))).collect()
}

/// Black's discs, with the empty squares given to the winner.
fn awarded(game: &GameRecord) -> u8 {
    match game.last_score() {
        0 => 32,
        1.. => 64 - game.discs(Side::White),
        _ => game.discs(Side::Black),
    }
}

pub fn wthor(games: &[GameRecord]) -> Vec<u8> {
    let mut bytes =
        [&[20, 26, 1, 31][..], &(games.len() as u32).to_le_bytes(), &[0, 0, 0xea, 7, 8, 0, 22, 0]].concat();
    for game in games {
        bytes.extend([0, 0, 0, 0, 1, 0, awarded(game), 32]);
        let codes = game.moves().map(|square| 11 + 10 * (square.index() / 8) + square.index() % 8);
        bytes.extend(codes.chain([0; 60]).take(60));
    }
    bytes
}

pub fn pgn_dialects(games: &[GameRecord]) -> [String; 4] {
    let names = "[Black \"Zoé \\\"Z\\\"\"]\n[White \"b\"]";
    let dialects = |game: &GameRecord| {
        let counted = format!("{}-{}", game.discs(Side::Black), game.discs(Side::White));
        let winner = ["0-1", "1/2-1/2", "1-0"][(game.last_score().signum() + 1) as usize];
        [
            format!(
                "{names}\n[Result \"{}-{}\"]\n{}\n",
                awarded(game),
                64 - awarded(game),
                numbered(game, "").to_uppercase()
            ),
            format!(
                "{names}\n[Result \"{counted}\"]\n\n{} {counted}\n\n",
                numbered(game, "--").replace('\n', " ").replace("8. ", "8.\n")
            ),
            format!(
                "[White \"b\"]\n[Black \"Zoé \\\"Z\\\"\"]\n[Result \"{winner}\"]\n\n{} {winner}\n",
                numbered(game, "")
            ),
            format!(
                "{names}\n\n{}{winner}\n",
                numbered(game, "pass").replace('\n', " {a1: (-2); [%clk\n1]} (2. b2) ; h8\n")
            ),
        ]
    };
    [0, 1, 2, 3].map(|dialect| games.iter().map(|game| dialects(game)[dialect].clone()).collect())
}

pub fn ggf(games: &[GameRecord]) -> String {
    let record = |game: &GameRecord| {
        let ply =
            |(side, square): (Side, String)| format!("{}[{square}/-1.5/0.01]", ["B", "W"][side as usize]);
        let moves: String = plies(game, "PA").into_iter().map(ply).collect();
        let margin = f64::from(game.last_score()) - 0.5;
        format!(
            "1 (;GM[Othello]PB[Zoé \"Z\"]PW[b]RB[1900]KB[1]TY[8k]KM[0.5]RE[{margin:+}]BO[{START}]{moves};)\n"
        )
    };
    games.iter().map(record).collect()
}

pub fn list(games: &[GameRecord]) -> String {
    games.iter().map(|game| format!("{game}\n")).collect()
}

pub fn csv(games: &[GameRecord]) -> String {
    let row = |(id, game): (usize, &GameRecord)| {
        format!("g{id},{},{game},\"Zoé \"\"Z\"\" \",b\n", game.last_score().signum())
    };
    format!(
        "id,winner,game_moves,Black player,white\n{}",
        games.iter().enumerate().map(row).collect::<String>()
    )
}

pub fn sample_table(games: &[GameRecord]) -> String {
    let discs: String = (0..64).map(|square| format!("b{square},w{square},")).collect();
    let samples = crate::data::record::replay(0, games.to_vec(), 10, Simd::default()).unwrap().samples;
    let row = |sample: &crate::data::record::Sample| {
        let cells = |square: u8| {
            format!("{},{},", sample.black_board >> square & 1, sample.white_board >> square & 1)
        };
        format!("{},{}{}\n", sample.turn, (0..64).map(cells).collect::<String>(), sample.last_score)
    };
    format!("turn,{discs}last_score\n{}", samples.iter().map(row).collect::<String>())
}

#[track_caller]
fn import(bytes: impl AsRef<[u8]>) -> Haul {
    let mut importer = Importer::new(None, true, false, &CONTROL);
    assert!(importer.read(bytes.as_ref(), Path::new("absent/in")).unwrap().is_none());
    importer.haul
}

/// The same text in the encodings and line endings that people save.
fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    vec![
        text.into(),
        format!("\u{feff}My games, 2024\n# saved \"today\n\n{text}\n\n").replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.chars().map(|c| c as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ]
}

#[test]
fn games_written_in_any_format_read_back_the_same() {
    let games = games(300);
    let clean = Counts { read: 300, imported: 300, ..Counts::default() };
    let table = csv(&games);
    let named = [
        &pgn_dialects(&games)[..],
        &[
            ggf(&games),
            ggf(&games).replace("]B[", "]\nB["),
            table.replace(',', "\t"),
            table.replace(',', ";"),
            table,
        ],
    ]
    .concat();
    for bytes in named.iter().flat_map(|text| as_saved(text)) {
        let haul = import(&bytes);
        assert_eq!(
            (&haul.counts, haul.roster.players(299)),
            (&clean, ["Zoé \"Z\"", "b"]),
            "{:.200}",
            String::from_utf8_lossy(&bytes)
        );
        assert!(haul.records == games);
    }
    let each =
        |line: fn(&GameRecord) -> String| games.iter().map(|game| line(game) + "\n").collect::<String>();
    let lists = [
        list(&games),
        format!("300\n{}", list(&games).to_uppercase()),
        each(|game| numbered(game, "--").replace('\n', " ")),
        each(|game| plies(game, "pass").into_iter().map(|ply| ply.1 + ",").collect()),
        each(|game| plies(game, "").into_iter().map(|ply| ply.1 + "-").collect()),
        each(|game| format!("{game} Parallel opening, 34-30")),
        each(|game| format!("\"{game}\";;")),
    ];
    for bytes in lists.iter().flat_map(|text| as_saved(text)).chain([wthor(&games)]) {
        let haul = import(&bytes);
        assert!(
            haul.counts == clean && haul.records == games,
            "{:?} {:.200}",
            haul.counts,
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn a_table_of_samples_reads_back_as_pandas_and_spreadsheets_write_it() {
    let games = games(40);
    let (clean, expected) =
        (sample_table(&games), crate::data::record::replay(0, games, 10, Simd::default()).unwrap().samples);
    let cells = |change: fn(usize, &str) -> String, delimiter: &str| {
        let row = |line: &str| {
            line.split(',')
                .enumerate()
                .map(|(column, cell)| change(column, cell))
                .collect::<Vec<_>>()
                .join(delimiter)
        };
        clean.lines().map(|line| row(line) + "\n").collect::<String>()
    };
    let forms = [
        clean
            .lines()
            .enumerate()
            .map(|(index, line)| {
                format!("{},{line}\n", if index == 0 { String::new() } else { index.to_string() })
            })
            .collect(),
        cells(
            |column, cell| {
                if (1..129).contains(&column) && cell.len() == 1 {
                    ["False", "True"][usize::from(cell == "1")]
                } else {
                    cell
                }
                .into()
            },
            ",",
        ),
        cells(
            |_, cell| if cell.parse::<i8>().is_ok() { format!("{cell},0") } else { cell.to_uppercase() },
            ";",
        ),
        cells(|_, cell| format!("\"{cell}\""), ", "),
        format!("# {}", cells(|_, cell| cell.into(), " ")),
    ];
    let board = |sample: &crate::data::record::Sample| {
        (sample.game, sample.turn, sample.black_board, sample.white_board, sample.last_score)
    };
    for bytes in forms.iter().flat_map(|text| as_saved(text)) {
        assert!(
            import(&bytes).samples.iter().map(board).eq(expected.iter().map(board)),
            "{:.900}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn the_four_spellings_of_a_game_are_duplicates() {
    let turned = |image: usize| {
        let turn =
            |square: Square| crate::rules::game::symmetry::images(square.bit())[image].trailing_zeros() as u8;
        games(1)[0].moves().map(|square| Square::new(turn(square)).unwrap().to_string()).collect::<String>()
            + "\n"
    };
    let counts = import((0..8).map(turned).collect::<String>()).counts;
    assert_eq!((counts.imported, counts.duplicates, counts.bad), (1, 3, 4));
    assert!(counts.faults.iter().all(|fault| fault.contains("move 1:") && fault.contains("mirrored start")));
}

#[test]
fn the_board_decides_what_is_finished_and_a_wrong_result_is_counted() {
    let moves = "B[f5]W[d6]B[c5]W[f6]B[e7]W[f4]B[g5]W[e6]B[e3]";
    let pgn = |tag: &str, moves: &str| format!("[Event \"\"]\n[{tag}]\n{moves}\n");
    let one = |change: fn(&mut Counts)| {
        let mut counts = Counts { read: 1, ..Counts::default() };
        change(&mut counts);
        counts
    };
    let (agrees, disagrees) =
        (one(|counts| counts.imported = 1), one(|counts| (counts.imported, counts.disagreeing) = (1, 1)));
    for (text, expected) in [
        (pgn("Result \"13-0\"", SHORTEST), &agrees),
        (pgn("Result \"64-0\"", SHORTEST), &agrees),
        (pgn("Result \"*\"", SHORTEST), &agrees),
        (pgn("FEN \"8/8/8/3pP3/3Pp3/8/8/8 b - - 0 1\"", SHORTEST), &agrees),
        (pgn("Result \"0-1\"", SHORTEST), &disagrees),
        (pgn("Result \"40-24\"", SHORTEST), &disagrees),
        (
            pgn("Result \"0-1\"", "1. f5 f6 2. d3 g5 3. h5 h4 4. f7 h6 0-1"),
            &one(|counts| counts.unfinished = 1),
        ),
        (pgn("FEN \"8/8/8/3Pp3/3pP3/8/8/8 b - - 0 1\"", "e3"), &one(|counts| counts.other_start = 1)),
        (format!("(;RE[+64]{moves};)"), &agrees),
        (format!("(;RE[-64:t]{moves};)"), &agrees),
        (format!("(;RE[+2]{moves};)"), &disagrees),
        ("(;RE[+64:r]B[f5];)".into(), &one(|counts| counts.unfinished = 1)),
        (format!("(;TY[s8a]{moves};)"), &one(|counts| counts.anti = 1)),
        ("(;TY[10]BO[10 -- *]B[j9];)".into(), &one(|counts| counts.other_size = 1)),
        (format!("(;TY[8r4]BO[{}];)", START.replace("O*", "**")), &one(|counts| counts.other_start = 1)),
        (format!("winner,moves\n-1,{SHORTEST}\n"), &disagrees),
    ] {
        assert_eq!(&import(&text).counts, expected, "{text}");
    }
}

#[test]
fn a_fault_names_its_game_line_and_move() {
    let three = wthor(&games(3));
    let edited = |at: usize, byte: u8| [&three[..at], &[byte], &three[at + 1..]].concat();
    for (bytes, expected) in [
        (format!("{SHORTEST}\n\nf5d3").into(), "line 3: game 2: move 2: d3 is not a legal move for white"),
        ("f5d6??c3".into(), "line 1: game 1: move 3: '??' is not a square"),
        ("f5 d6 xx c3".into(), "move 3: 'xx' is not a square"),
        ("f5 i6".into(), "move 2: 'i6' is not a square"),
        ("f5 pass".into(), "move 2: white has a move, so cannot pass"),
        (format!("{SHORTEST} a1").into(), "move 10: a1 comes after the end of the game"),
        (format!("id,moves\n\n1,{SHORTEST}\n2,oops\n").into(), "line 4: game 2: move 1: 'oo'"),
        ("[A \"\"]\n1. f5 d6\n2. ?? c3".into(), "line 3: game 1: move 3: '??'"),
        (
            "[A \"\"]\n1. f5 {open\n[A \"\"]\n1. f5".into(),
            "line 2: game 1: has a comment or variation that is not closed",
        ),
        ("(;B[f5]\nB[d6];)".into(), "line 2: game 1: move 2: it is not black's turn"),
        ("(;GM[Othello]B[f\n(;GM[Othello];)".into(), "line 1: game 1: is cut short"),
        (format!("(;C[{}];)", "long\n".repeat(300_000)).into(), "line 1: game 1: is longer than the limit"),
        (
            format!("[A \"\"]\n{}", "{long}\n".repeat(300_000)).into(),
            "line 1: game 1: is longer than the limit",
        ),
        (edited(16 + 68 + 9, 11), "game 2: move 2: a1 is not a legal move"),
        (edited(16 + 9, 19), "game 1: move 2: the code 19 is not a square"),
        (
            three[..200].to_vec(),
            "is cut short, or its header is wrong about its size: the header says 3 games, and the file holds 2 and 48",
        ),
        (three[..9].to_vec(), "is cut short"),
        (edited(7, 255), "the header says 4278190083 games"),
        (edited(4, 2), "has a header that is wrong about its size"),
    ] {
        let faults = import(&bytes).counts.faults;
        assert!(faults.len() == 1 && faults[0].contains(expected), "{expected}: {faults:?}");
    }
}

#[test]
fn a_file_that_could_lose_games_in_silence_is_refused() {
    for (text, expected) in [
        (
            format!("name,moves\na,{SHORTEST}\n\"b,{SHORTEST}\nc,{SHORTEST}\n"),
            "line 3: has a quote that is not closed",
        ),
        (format!("{SHORTEST}\n{}", "f5".repeat(600_000)), "line 2: is longer than the limit"),
    ] {
        let error =
            Importer::new(None, true, false, &CONTROL).read(text.as_bytes(), Path::new("in")).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn the_public_files_have_their_published_counts() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data");
    if !data.exists() {
        return eprintln!("skipped: the public game records are absent");
    }
    let counts = |files: &[&str]| {
        let mut importer = Importer::new(None, false, false, &CONTROL);
        importer
            .read_all(&files.iter().map(|file| data.join(file)).collect::<Vec<_>>(), Path::new(""))
            .unwrap();
        let Counts { read, imported, duplicates, unfinished, .. } = importer.haul.counts;
        ([read, imported, duplicates, unfinished], importer.haul.roster.players(0).map(str::to_owned))
    };
    let (as_both, as_pgn) =
        (counts(&["wthor/WTH_1981.wtb", "pgn/WTH_1981.pgn"]), counts(&["pgn/WTH_1981.pgn"]));
    assert_eq!((as_both.0, as_both.1), ([306, 150, 150, 6], as_pgn.1));
    assert_eq!(counts(&["wthor/WTH_2001.wtb"]).0[..3], [5575, 5570, 5]);
    assert_eq!(counts(&["wthor"]).0[0], 52_743);
    assert_eq!(counts(&["ggf"]).0[0], 12);
}
