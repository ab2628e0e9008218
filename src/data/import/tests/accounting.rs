//! Every record is imported, counted under a reason, failed with its line, or noted.

use super::written::*;
use super::{CONTROL, SHORTEST, import, try_import, with_notes};
use crate::base::random::Stream;
use crate::data::import::ImportFormat;
use crate::data::import::parse_positions;
use crate::rules::othello::Board;

/// Deletes or replaces a few bytes, or puts a mark that means something to some format among them.
fn damaged(bytes: &[u8], at: usize, stream: &mut Stream) -> Vec<u8> {
    const MARKS: [&str; 24] = [
        "", "", "", "\n", "\"", ",", ";", "\t", " ", "#", "%", "//", "[", "]", "(", ")", "{", "}", "\\", "x",
        "9", "NA", "—", " Tiger ",
    ];
    let end = bytes.len().min(at + stream.below(3).pow(2) as usize);
    [&bytes[..at], stream.pick(MARKS.iter()).unwrap().as_bytes(), &bytes[end..]].concat()
}

/// Damages `sound` at some 200 places in turn. `count` gives the records that were accounted for, or
/// `None` if a fault was reported. A count may fall only with a new note.
fn assert_no_silent_loss(sound: &[u8], count: impl Fn(&[u8]) -> (Option<u64>, Vec<String>)) {
    let (expected, usual_notes) = count(sound);
    assert!(expected >= Some(3), "{}", String::from_utf8_lossy(sound));
    let mut stream = Stream::for_test(sound.len() as u64);
    for at in (0..sound.len()).step_by(sound.len().div_ceil(200)) {
        let bytes = damaged(sound, at, &mut stream);
        let (found, notes) = count(&bytes);
        let is_silent_loss =
            found.is_some() && found < expected && notes.iter().all(|note| usual_notes.contains(note));
        assert!(
            !is_silent_loss,
            "byte {at}: {found:?} of {expected:?} in\n{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn damage_at_any_place_never_loses_a_game_in_silence() {
    let games = games(3);
    let texts = [
        pgn_dialects(&games).into(),
        sgf_dialects(&games).into(),
        json_dialects(&games).into(),
        line_dialects(&games),
        table_dialects(&games),
        vec![ggf(&games), sample_table(&games[..1]), csv(&games).replace(',', "\t")],
    ];
    for sound in texts.concat().into_iter().map(String::into_bytes).chain([wthor(&games)]) {
        assert_no_silent_loss(&sound, |bytes| {
            with_notes(|control| {
                let counts = try_import(bytes, None, control).ok()?.counts;
                let left_out = counts.unfinished + counts.other_size + counts.anti + counts.other_start;
                assert_eq!(counts.read, counts.imported + counts.duplicates + left_out + counts.bad);
                (counts.bad == 0).then_some(counts.read)
            })
        });
    }
}

#[test]
fn damage_at_any_place_never_loses_a_position_in_silence() {
    let openings = ["f5d6c3d3c4", "c4e3f6e6", "f5f6e6f4e3c5"];
    let boards = openings.map(|moves| Board::from_moves(moves).unwrap().to_string());
    let forms: [fn(&str, &str) -> String; 7] = [
        |moves, _| format!("{moves}\n"),
        |moves, _| format!("{moves} Tiger, early form\n"),
        |moves, _| format!("Tiger = {moves}\n"),
        |_, board| format!("{board}\n"),
        |_, board| format!("{board}; G8:+18; H1:-2;\n"),
        |_, board| format!("{} -12\n", &board[..64]),
        |_, board| format!("[8 {}]\n", board.replace('X', "*")),
    ];
    for form in forms {
        let sound: String = openings.iter().zip(&boards).map(|(moves, board)| form(moves, board)).collect();
        // The same file many times over, for more kinds of damage at each place.
        for blank_lines in 0..8 {
            assert_no_silent_loss((sound.clone() + &"\n".repeat(blank_lines)).as_bytes(), |bytes| {
                // Two short openings whose line break is lost may well be one legal opening.
                let breaks = bytes.iter().filter(|&&byte| byte == b'\n').count();
                if breaks < 3 + blank_lines && sound.starts_with("f5") {
                    return (None, Vec::new());
                }
                with_notes(|control| {
                    Some(
                        parse_positions(Board::START, bytes, "in".as_ref(), &Default::default(), control)
                            .ok()?
                            .len() as u64,
                    )
                })
            });
        }
    }
}

#[test]
fn all_that_is_passed_over_is_noted() {
    let notes = |text: String| with_notes(|control| try_import(text.as_bytes(), None, control).unwrap()).1;
    assert_eq!(
        notes(format!("My games\n# one\n{SHORTEST} Wipe-out // two\n#{SHORTEST}\n")),
        [
            "absent/in: passed over 1 line as a title: line 1, 'My games'",
            "absent/in: passed over 2 comments: line 2, '# one'; line 3, '// two'",
            "absent/in: passed over 1 name: line 3, 'Wipe-out'",
            "absent/in: passed over 1 piece of text that holds moves: line 4, '#f5d6c5f6e7f4g5e6e3'",
        ]
    );
    for (text, expected) in [
        (format!("Club night\n[Event \"\"]\n{SHORTEST}"), "title: line 1, 'Club night'"),
        (format!("[Event \"\"]\n{SHORTEST} {{wow}}"), "comment: line 2, '{wow}'"),
        ("(;B[f5];)\nthe end".into(), "title: line 2, 'the end'"),
        ("(;GM[2];B[f5](;W[d6])\n(;W[f6]))".into(), "variation: line 2"),
        (format!("black,moves\n# see \"notes,\nAnn,{SHORTEST}"), "comment: line 2"),
        (
            format!("{}{SHORTEST}", "# a\n".repeat(5)),
            "5 comments: line 1, '# a'; line 2, '# a'; line 3, '# a'; and 2",
        ),
    ] {
        let notes = notes(text);
        assert!(notes.len() == 1 && notes[0].contains(expected), "{expected}: {notes:?}");
    }
    assert!(notes(csv(&games(3))).is_empty());
}

#[test]
fn columns_of_moves_are_played_in_the_order_of_their_headings() {
    let data = import("m9,m2,m3,id,m4,m5,m6,m7,m8,m1\ne3,d6,c5,7,f6,e7,f4,g5,e6,f5\n");
    assert_eq!(data.records[0].to_string(), SHORTEST);
}

#[test]
fn lines_that_may_be_one_unfinished_game_name_the_format_that_joins_them() {
    let text = format!("f5d6c3d3c4\nf4f6f3\n\n{SHORTEST}\n");
    let faults = import(&text).counts.faults;
    assert!(
        faults.len() == 1 && faults[0].contains("line 2") && faults[0].contains("--format wrapped"),
        "{faults:?}"
    );
    let counts = try_import(text.as_bytes(), Some(ImportFormat::Wrapped), &CONTROL).unwrap().counts;
    assert_eq!([counts.read, counts.unfinished, counts.imported], [2, 1, 1]);
}

#[test]
fn files_that_only_mention_moves_or_hold_numbers_hold_no_games() {
    for text in [
        "A game is written as: f5d6c3\nSquares run from a1 to h8.\n",
        "turn,mae\n10,21\n20,19\n26,17\n",
        "1,2,3,4,5,6,7,8,9,10\n5,3,8,1,9,2,7,7,4,60\n",
        "{\n  \"format\": \"selfplay dataset\",\n  \"hash\": \"a1b2c3d4e5f6\"\n}\n",
    ] {
        let message = try_import(text.as_bytes(), None, &CONTROL).err().expect(text).to_string();
        assert!(message.contains("holds no games"), "{message}");
    }
}

#[test]
fn names_keep_their_letters_in_old_encodings() {
    let latin = ["Loïc", "Hélène", "Benoît", "Anaïs", "Søren", "Guðrún", "Çelik", "Muñoz", "Weiß", "O’Neil"];
    let others = [("山田花子", encoding_rs::SHIFT_JIS), ("Иванов", encoding_rs::WINDOWS_1251)];
    for (name, encoding) in latin.map(|name| (name, encoding_rs::WINDOWS_1252)).into_iter().chain(others) {
        let text = format!("black,white,moves\n{name},{name},{SHORTEST}\n");
        assert_eq!(import(encoding.encode(&text).0).roster.players(0), [name, name]);
    }
}
