mod accounting;
mod binary;
mod positions;
mod tables;
pub mod written;

use std::io::Write;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};

use self::written::*;
use super::imported::RecordCounts;
use super::input::Input;
use super::{ImportFormat, ImportOptions, ImportedData, Importer};
use crate::base::control::{Control, Progress};
use crate::base::error::Result;
use crate::base::simd::Simd;
use crate::data::record::{self, GameRecord, Sample};
use crate::rules::game::{Square, symmetry};

static CONTROL: LazyLock<Control> = LazyLock::new(Control::default);

const SHORTEST: &str = "f5d6c5f6e7f4g5e6e3";

#[track_caller]
fn import(bytes: impl AsRef<[u8]>) -> ImportedData {
    try_import(bytes.as_ref(), None, &CONTROL).unwrap()
}

/// Imports one file with `--skip-bad`.
fn try_import(bytes: &[u8], format: Option<ImportFormat>, control: &Control) -> Result<ImportedData> {
    import_with(bytes, &ImportOptions { format, skip_bad: true, ..ImportOptions::default() }, control)
}

fn import_with(bytes: &[u8], options: &ImportOptions, control: &Control) -> Result<ImportedData> {
    let mut importer = Importer::new(options, control);
    let input = Input { path: "absent/in".into(), bytes: bytes.to_vec() };
    importer.read(&input, &input.path)?.required().map(|()| importer.finish())
}

#[derive(Default)]
struct Notes(Mutex<Vec<String>>);

impl Progress for Notes {
    fn note(&self, message: &str) {
        self.0.lock().unwrap().push(message.into());
    }
}

/// What `work` gives, and the notes that it makes.
fn with_notes<T>(work: impl FnOnce(&Control) -> T) -> (T, Vec<String>) {
    let notes = Arc::new(Notes::default());
    let result = work(&Control::default().with_progress(notes.clone()));
    (result, notes.0.lock().unwrap().clone())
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
    let clean = RecordCounts { read: 300, imported: 300, ..RecordCounts::default() };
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
        let data = import(&bytes);
        assert_eq!(
            (&data.counts, data.roster.players(299)),
            (&clean, ["Zoé \"Z\"", "b"]),
            "{:.200}",
            String::from_utf8_lossy(&bytes)
        );
        assert!(data.records == games);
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
        let data = import(&bytes);
        assert!(
            data.counts == clean && data.records == games,
            "{:?} {:.200}",
            data.counts,
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn sgf_json_and_every_layout_of_moves_read_back_the_same() {
    let games = games(6);
    let clean = RecordCounts { read: 6, imported: 6, ..RecordCounts::default() };
    let tables = table_dialects(&games);
    let tabbed = tables.iter().map(|table| table.replace(',', "\t")).collect();
    let named = [sgf_dialects(&games).into(), json_dialects(&games).into(), tabbed, tables].concat();
    for (texts, players) in [(named, ["Zoé \"Z\"", "b"]), (line_dialects(&games), ["", ""])] {
        for bytes in texts.iter().flat_map(|text| as_saved(text)) {
            let shown = format!("{:.600}", String::from_utf8_lossy(&bytes));
            let data = try_import(&bytes, None, &CONTROL).expect(&shown);
            assert_eq!(data.counts, clean, "{shown}");
            assert_eq!(data.roster.players(5), players, "{shown}");
            assert!(data.records == games, "{shown}");
        }
    }
}

#[test]
fn a_table_of_samples_reads_back_as_pandas_and_spreadsheets_write_it() {
    let games = games(40);
    let (clean, expected) =
        (sample_table(&games), record::replay(0, games, 10, Simd::default()).unwrap().samples);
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
    let board = |sample: &Sample| {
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
fn the_eight_spellings_of_a_game_are_duplicates() {
    let turned = |image: usize| {
        let turn = |square: Square| symmetry::images(square.bit())[image].trailing_zeros() as u8;
        games(1)[0].moves().map(|square| Square::new(turn(square)).unwrap().to_string()).collect::<String>()
            + "\n"
    };
    let counts = import((0..8).map(turned).collect::<String>()).counts;
    assert_eq!((counts.imported, counts.duplicates, counts.bad), (1, 7, 0));
}

#[test]
fn the_board_decides_what_is_finished_and_a_wrong_result_is_counted() {
    let moves = "B[f5]W[d6]B[c5]W[f6]B[e7]W[f4]B[g5]W[e6]B[e3]";
    let pgn = |tag: &str, moves: &str| format!("[Event \"\"]\n[{tag}]\n{moves}\n");
    let one = |change: fn(&mut RecordCounts)| {
        let mut counts = RecordCounts { read: 1, ..RecordCounts::default() };
        change(&mut counts);
        counts
    };
    let (agrees, disagrees) =
        (one(|counts| counts.imported = 1), one(|counts| (counts.imported, counts.disagreeing) = (1, 1)));
    for (text, expected) in [
        (pgn("Result \"13-0\"", SHORTEST), &agrees),
        (pgn("Result \"64-0\"", SHORTEST), &agrees),
        (pgn("Result \"*\"", SHORTEST), &agrees),
        (pgn("Result \"1-0\"", "1. f5 ?! d6 2. c5 ! f6 ?? 3. e7 f4 4. g5 e6 5. e3 !!"), &agrees),
        (pgn("FEN \"8/8/8/3pP3/3Pp3/8/8/8 b - - 0 1\"", SHORTEST), &agrees),
        (pgn("Result \"0-1\"", SHORTEST), &disagrees),
        (pgn("Result \"40-24\"", SHORTEST), &disagrees),
        (
            pgn("Result \"0-1\"", "1. f5 f6 2. d3 g5 3. h5 h4 4. f7 h6 0-1"),
            &one(|counts| counts.unfinished = 1),
        ),
        (pgn("FEN \"8/8/8/3pp3/3pP3/8/8/8 b - - 0 1\"", "f5"), &one(|counts| counts.other_start = 1)),
        (format!("(;RE[+64]{moves};)"), &agrees),
        (format!("(;RE[-64:t]{moves};)"), &agrees),
        (format!("(;RE[+2]{moves};)"), &disagrees),
        ("(;RE[+64:r]B[f5];)".into(), &one(|counts| counts.unfinished = 1)),
        (format!("(;TY[s8a]{moves};)"), &one(|counts| counts.anti = 1)),
        ("(;TY[10]BO[10 -- *]B[j9];)".into(), &one(|counts| counts.other_size = 1)),
        (format!("(;TY[8r4]BO[{}];)", START.replace("O*", "**")), &one(|counts| counts.other_start = 1)),
        (format!("winner,moves\n-1,{SHORTEST}\n"), &disagrees),
        (format!("black_score,moves\n13,{SHORTEST}\n"), &agrees),
        (format!("black_score,white_score,moves\n64,0,{SHORTEST}\n"), &agrees),
        (format!("black_score,white_score,moves\n1,0,{SHORTEST}\n"), &agrees),
        (format!("black_score,white_score,moves\n0,1,{SHORTEST}\n"), &disagrees),
        (format!("{SHORTEST}: +64 10"), &agrees),
        (format!("{SHORTEST}: -36 10"), &disagrees),
        (format!("{SHORTEST} 40-24"), &disagrees),
        (format!("(;GM[2]RE[W+13]{moves})"), &disagrees),
        (format!("(;GM[2]RE[W+R]{moves})"), &agrees),
        ("(;GM[2]SZ[10];B[fe])".into(), &one(|counts| counts.other_size = 1)),
        ("(;GM[2]AB[dd][ee][aa]AW[de][ed];B[ec])".into(), &one(|counts| counts.other_start = 1)),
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
        ("e3 f5".into(), "move 1: e3 is a first move of the mirrored start"),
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
        ("GM[Othello]B[f5];)\n(;B[f5];)".into(), "line 1: game 1: has moves outside of a game"),
        ("(;GM[2];B[f5]\n(;GM[2];B[f5])".into(), "line 1: game 1: is cut short"),
        ("(;GM[1]SZ[19];B[dd])".into(), "is not a game of Othello"),
        (
            "{\"moves\":\"f5\"}\n{\"moves\":\"f5\n{\"moves\":\"c4\"}".into(),
            "line 2: game 2: is not valid JSON",
        ),
        ("[{\"moves\":\"f5\"},\n{\"id\":2}]".into(), "line 2: game 2: '{\"id\":2}' has no moves"),
        ("[{\"moves\":\"f5\"},\n".into(), "line 1: game 2: is cut short"),
        (
            "37 43 18 19\n37 43 65 19".into(),
            "line 2: game 2: move 3: '65' is not a square number from 0 to 63",
        ),
        ("1. f5 d6\n2. c3 d3\n3. cx f4\n4. f6 f3".into(), "line 3: game 1: move 5: 'cx'"),
        ("game,move\n1,f5\n1,d6\n1,c3\n1,d3\n1,a1\n1,f4".into(), "line 6: game 1: move 5: a1 is not a legal"),
        (format!("NA\n{SHORTEST}").into(), "line 1: game 1: move 1: 'NA'"),
        (format!("noir,blanc,coups\nAnn,Bob,oops\nCy,Dan,{SHORTEST}").into(), "line 2: game 1: move 1: 'oo'"),
        (format!("Ann,Bob,NA\nCy,Dan,{SHORTEST}").into(), "line 1: game 1: move 1: 'NA'"),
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
        let error = try_import(text.as_bytes(), None, &CONTROL).err().unwrap();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn the_public_files_have_their_published_counts() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data");
    if !data.exists() {
        // The harness hides what a test prints, but not what it writes.
        return writeln!(std::io::stderr(), "skipped: the public game records are not in ../shared/data")
            .unwrap();
    }
    let counts = |files: &[&str]| {
        let options = ImportOptions::default();
        let mut importer = Importer::new(&options, &CONTROL);
        importer
            .read_all(&files.iter().map(|file| data.join(file)).collect::<Vec<_>>(), Path::new(""))
            .unwrap();
        let data = importer.finish();
        let RecordCounts { read, imported, duplicates, unfinished, .. } = data.counts;
        ([read, imported, duplicates, unfinished], data.roster.players(0).map(str::to_owned))
    };
    let (as_both, as_pgn) =
        (counts(&["wthor/WTH_1981.wtb", "pgn/WTH_1981.pgn"]), counts(&["pgn/WTH_1981.pgn"]));
    assert_eq!((as_both.0, as_both.1), ([306, 150, 150, 6], as_pgn.1));
    assert_eq!(counts(&["wthor/WTH_2001.wtb"]).0[..3], [5575, 5570, 5]);
    assert_eq!(counts(&["wthor"]).0[0], 52_743);
    assert_eq!(counts(&["ggf"]).0[0], 12);
}
