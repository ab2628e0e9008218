//! Every parser of ours behind one signature, for the fuzzer and for the tests. None may panic.

use std::io::{Cursor, sink};
use std::path::{Path, PathBuf};

use crate::app::cli;
use crate::app::pipeline::Pipeline;
use crate::app::protocol::Protocol;
use crate::base::control::Control;
use crate::base::files::{self, FileFormat, Stored};
use crate::base::simd::Simd;
use crate::data::import::{ImportFormat, ImportOptions, Importer, Input, parse_positions, wthor};
use crate::data::record;
use crate::learn::improve::{LoopState, RoundGamesV1};
use crate::learn::train::predictions::{PredictionColumns, PredictionTable};
use crate::learn::train::shards::{self, RunSums};
use crate::play::model::Model;
use crate::play::model::tabular::StudyTable;
use crate::play::player::{Player, Searcher};
use crate::play::search::any_game::Book;
use crate::rules::othello::Board;
use crate::rules::small::knights::Knights;
use crate::rules::small::tictactoe::TicTacToe;

/// A parser's name, and the function that feeds it.
pub type Parser = (&'static str, fn(&[u8]));

/// Every parser.
pub const PARSERS: &[Parser] = &[
    ("wthor", |bytes| {
        let _ = wthor::PLAYERS.parse(bytes, path());
        import(Some(ImportFormat::Wthor), bytes);
    }),
    ("pgn", |bytes| import(Some(ImportFormat::Pgn), bytes)),
    ("ggf", |bytes| import(Some(ImportFormat::Ggf), bytes)),
    ("sgf", |bytes| import(Some(ImportFormat::Sgf), bytes)),
    ("json", |bytes| import(Some(ImportFormat::Json), bytes)),
    ("wrapped", |bytes| import(Some(ImportFormat::Wrapped), bytes)),
    ("transcripts", |bytes| import(None, bytes)),
    ("tables", |bytes| import(Some(ImportFormat::Transcripts), bytes)),
    ("packed", |bytes| import(None, bytes)),
    ("tokens", |bytes| import(None, bytes)),
    ("parquet", |bytes| import(None, bytes)),
    ("samples", |bytes| import(Some(ImportFormat::Table), bytes)),
    ("positions", |bytes| {
        let _ = parse_positions(Board::START, bytes, path(), &Default::default(), &Control::default());
        let _ = parse_positions(TicTacToe::START, bytes, path(), &Default::default(), &Control::default());
    }),
    ("grid", |bytes| drop(files::decode(bytes, path()).and_then(|text| files::parse_grid(&text, path())))),
    ("players", |bytes| drop(Player::relocate(&String::from_utf8_lossy(bytes), |_| String::new()))),
    ("model", model),
    ("study", |body| {
        let table = StudyTable::decode(StudyTable::FORMAT.version, body);
        let _ = table.map(|table| table.best_moves(&TicTacToe::START));
    }),
    ("book", |body| {
        let book = Book::decode(Book::FORMAT.version, body);
        let _ = book.map(|book| book.replies(&Knights::start(5)));
    }),
    ("pipeline", pipeline),
    ("predictions", predictions),
    ("sums", sums),
    ("errors", errors),
    ("state", |body| {
        let _ = LoopState::decode(1, body).map(|state| state.history.rows());
    }),
    ("round", |body| {
        let games = RoundGamesV1::decode(1, body).map(RoundGamesV1::restore);
        let _ = games.map(|games| games.training_examples(0..60).count());
    }),
    ("gtp", |bytes| converse(Protocol::Gtp, bytes)),
    ("nboard", |bytes| converse(Protocol::NBoard, bytes)),
];

fn path() -> &'static Path {
    Path::new("absent/input")
}

/// Whatever is imported must also pass the replay on the lanes, which shares no code with it.
fn import(format: Option<ImportFormat>, bytes: &[u8]) {
    let control = Control::default();
    let options = ImportOptions { format, skip_bad: true, ..ImportOptions::default() };
    let mut importer = Importer::new(&options, &control);
    let _ = importer.read(&Input { path: path().into(), bytes: bytes.to_vec() }, path());
    let records = importer.finish().records;
    if !records.is_empty() {
        record::replay(0, records, 10, Simd::default()).expect("imported games are legal");
    }
}

fn model(body: &[u8]) {
    let Some(model) = Model::decode(Model::FORMAT.version, body) else { return };
    let board = Board::from_moves("f5d6c3").expect("legal moves");
    for depth in [1, 2] {
        let _ = Searcher::new(Some(model.clone()), depth, 0).best_moves(&board, &Control::default());
    }
}

fn pipeline(bytes: &[u8]) {
    let Ok(pipeline) = Pipeline::parse(&String::from_utf8_lossy(bytes), path()) else { return };
    let mut definition = cli::definition();
    definition.build();
    let _ = pipeline.plan(&definition, |_| Ok(()));
}

fn predictions(bytes: &[u8]) {
    with_file(bytes, |file| {
        let columns = PredictionColumns::read(&file, &Default::default(), &Control::default());
        let _ = columns.and_then(|columns| PredictionTable::new("mine", columns));
    });
}

/// The checksum is made right, or no edit would get past it.
fn sums(body: &[u8]) {
    with_file(&FileFormat { name: "selfplay sums", version: 2 }.frame(body), |file| {
        let _ = RunSums::load(&file);
        let _ = shards::add_sums(&[file], &Control::default());
    });
}

fn errors(body: &[u8]) {
    let sums = RunSums::load(Path::new("tests/fixtures/ranges-v2.sums")).expect("a sound fixture");
    with_file(&FileFormat { name: "selfplay errors", version: 2 }.frame(body), |file| {
        let _ = sums.train(&[file], false, &Control::default());
    });
}

/// For the readers that take only a path.
fn with_file(bytes: &[u8], read: impl FnOnce(PathBuf)) {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    std::fs::write(&file, bytes).expect("room for it");
    read(file.path().to_owned());
}

fn converse(protocol: Protocol, bytes: &[u8]) {
    // A deep search is slow, and no fault.
    let shallow = String::from_utf8_lossy(bytes).replace("depth", "depth 0").into_bytes();
    let player = "random".parse().expect("a built-in name");
    protocol.serve(&player, 0, Cursor::new(shallow), sink(), &Control::default()).expect("nothing fails");
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;
    use crate::data::import::tests::written;

    /// Sound input for each parser.
    fn seeds(parser: &str) -> Vec<Vec<u8>> {
        let games = written::games(2);
        let body = |file: &str| {
            let bytes = std::fs::read(Path::new("tests/fixtures").join(file)).unwrap();
            bytes[bytes.iter().position(|&byte| byte == b'\n').unwrap() + 13..].to_vec()
        };
        let case = |file: &str| std::fs::read_to_string(Path::new("tests/cases").join(file)).unwrap();
        let texts = match parser {
            "wthor" => return vec![written::wthor(&games)],
            "packed" => return written::packings(written::list(&games).as_bytes()),
            "tokens" => {
                return vec![written::npy(&games), written::zip(&[("tokens.npy", &written::npy(&games))])];
            }
            "parquet" => {
                return vec![std::fs::read("tests/fixtures/dataset-v1/games/part-00000.parquet").unwrap()];
            }
            "model" => {
                return ["mean", "ridge", "tree", "knn", "features"]
                    .map(|name| body(&format!("report-v1/models/{name}.model")))
                    .into();
            }
            "study" => return vec![body("tictactoe-v1.study")],
            "book" => return vec![body("knights5-v1.book")],
            "sums" => return vec![body("ranges-v2.sums")],
            "errors" => return vec![body("ranges-v2.errors")],
            "round" => return vec![body("improved-v1.model.rounds/games-00001")],
            "state" => {
                let mut state = LoopState::decode(1, &body("improved-v1.model.rounds/state")).unwrap();
                state.best.truncate(16);
                return vec![state.encode()];
            }
            "pipeline" => vec![std::fs::read_to_string("tests/fixtures/pipeline-v1.toml").unwrap()],
            "predictions" => vec!["game,turn,prediction\n0,10,1.5\n0,20,-3e1\n".into()],
            "pgn" => written::pgn_dialects(&games).into(),
            "ggf" => vec![written::ggf(&games)],
            "sgf" => written::sgf_dialects(&games).into(),
            "json" => [written::json_dialects(&games).into(), vec![case("players-colour.json")]].concat(),
            "wrapped" => vec![written::wrapped(&games)],
            "transcripts" => {
                let cases = ["numpy-numbers.txt", "gpt-tokens.txt", "mirrored-start.txt"].map(case);
                [written::line_dialects(&games), cases.into()].concat()
            }
            "tables" => {
                [written::table_dialects(&games), vec![case("row-column.csv"), case("anti-column.csv")]]
                    .concat()
            }
            "samples" => vec![written::sample_table(&games)],
            "positions" => vec![
                format!("% two\n{0}; F5:+0;\nf5 d6 Tiger\nRose = f5d6c5\n[8 {0}] f5\n", Board::START),
                "b2 a1\nOX------- O\n4 0\n".into(),
                case("side-after-number.csv"),
                case("board-on-lines.txt"),
            ],
            "grid" => vec![format!("Title\n{}", "1;2,5;3;4;5;6;7;\"8\"\n".repeat(8))],
            "players" => vec!["model:depth=2:file=a:b,gtp:timeout=1:cmd=go 'a b',nleast:epsilon=.5".into()],
            "gtp" => vec![
                "1 boardsize 8\nplay b f5\ngenmove w\nundo\nshowboard\nplay w pass\nfinal_score\n".into(),
            ],
            _ => vec![format!(
                "nboard 2\nset game {}\ngo\nset game (;B[f5];)\nmove d6/1/2\nhint 2\nping 1\n",
                written::ggf(&games[..1])
            )],
        };
        texts.into_iter().map(String::into_bytes).collect()
    }

    /// With `FUZZ_CORPUS` set, this also saves the seeds there for the fuzzer to start from.
    #[test]
    fn no_edit_of_a_sound_file_makes_a_parser_panic() {
        const PIECES: [&str; 16] =
            ["\n", "\"", ",", ";", "[", "]", "(;", ";)", "{", "é", "--", "pass", "\0", "9", "f5", "#"];
        for &(name, parse) in PARSERS {
            for (index, seed) in (0..).zip(seeds(name)) {
                if let Some(folder) =
                    std::env::var_os("FUZZ_CORPUS").map(|corpus| Path::new(&corpus).join(name))
                {
                    std::fs::create_dir_all(&folder).unwrap();
                    std::fs::write(folder.join(index.to_string()), &seed).unwrap();
                }
                let mut stream = Stream::for_test(index);
                for _ in 0..100 {
                    let mut bytes = seed.clone();
                    for _ in 0..=stream.below(3) {
                        let at = stream.below(bytes.len() as u64) as usize;
                        let end = bytes.len().min(at + stream.below(4).pow(4) as usize);
                        let (piece, byte) =
                            (stream.pick(PIECES.iter()).unwrap().as_bytes(), [stream.draw() as u8]);
                        bytes
                            .splice(at..end, if stream.happens(0.5) { piece } else { &byte }.iter().copied());
                    }
                    parse(&bytes);
                    parse(&bytes[..stream.below(bytes.len() as u64) as usize]);
                }
            }
        }
    }
}
