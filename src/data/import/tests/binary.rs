//! Packed files and arrays.

use std::path::Path;

use super::written::*;
use super::{CONTROL, import, try_import};
use crate::data::import::archive::unpack;

#[test]
fn packed_games_read_as_unpacked_ones_do() {
    let games = games(6);
    for plain in [ggf(&games).into_bytes(), csv(&games).into_bytes(), wthor(&games), npy(&games)] {
        for packed in packings(&plain) {
            assert_eq!(import(&packed).records, games);
            assert!(try_import(&packed[..packed.len() - 9], None, &CONTROL).is_err());
        }
    }
}

#[test]
fn a_zip_is_read_as_a_folder_with_its_list_of_players() {
    let games = games(4);
    let names =
        [&[20, 26, 1, 31, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0][..], b"Ada", &[0; 17], b"Ben", &[0; 17]];
    let data = import(zip(&[
        ("b/more.txt", list(&games[2..]).as_bytes()),
        ("README", b"Four games."),
        ("__MACOSX/._WTH.JOU", b"\0\x05\x16\x07"),
        ("WTH.JOU", &names.concat()),
        ("a.wtb", &wthor(&games[..2])),
    ]));
    assert_eq!((&data.records, data.roster.players(0)), (&games, ["Ada", "Ben"]));
}

#[test]
fn the_limit_is_on_what_is_unpacked() {
    let blank = vec![b'\n'; 100_000];
    let halves = zip(&[("a", &blank[..50_000]), ("b", &blank[50_000..])]);
    for packed in packings(&blank).into_iter().chain([halves]) {
        let unpacked = |limit| unpack(&packed, Path::new("in"), limit, &|_| true);
        assert!(packed.len() < 1000 && unpacked(100_000).is_ok());
        assert_eq!(
            unpacked(99_999).err().unwrap().to_string(),
            "in: is larger than the limit of 99999 bytes"
        );
    }
}
