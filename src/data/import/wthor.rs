//! WTHOR, the binary format of the French federation's base: a header, then fixed-size games.

use std::cmp::Ordering;
use std::path::Path;

use super::header::GameHeader;
use super::parsed::{LeftOut, ParsedGame, Sink};
use super::recorded::Recorded;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::rules::game::Square;
use crate::rules::notation::Replay;
use crate::rules::othello::Board;

const HEADER: usize = 16;
const GAME: usize = 68;
const GAME_ON_10X10: usize = 104;
/// What follows the last move of a short game: 0, or in Edax's files its code for no move.
const PADDING: [u8; 2] = [0, 92];

/// A kind of file that holds the names which games give by number.
#[derive(Clone, Copy)]
pub struct NameList {
    extension: &'static str,
    name_bytes: usize,
}

pub const PLAYERS: NameList = NameList { extension: ".jou", name_bytes: 20 };
pub const TOURNAMENTS: NameList = NameList { extension: ".trn", name_bytes: 26 };

/// Either is empty if its file is absent.
#[derive(Clone, Default)]
pub struct NameLists {
    pub players: Vec<String>,
    pub tournaments: Vec<String>,
}

/// The format has no magic number, but it starts with a date, which no text does. Some programs
/// leave the century out, and then only a zero byte tells the date from blank lines.
pub fn detect(bytes: &[u8]) -> bool {
    let has_zero = bytes.iter().take(HEADER).any(|&byte| byte == 0);
    matches!(bytes, [19..=21, ..]) || has_zero && matches!(bytes, [0..=21, 0..=99, 0..=12, 0..=31, ..])
}

/// A list of players or tournaments counts its names, and no games.
pub fn is_name_file(bytes: &[u8]) -> bool {
    matches!(bytes.get(4..14), Some([0, 0, 0, 0, low, high, _, _, _, 0]) if low | high != 0) && detect(bytes)
}

/// The year in which a file's games were played, if it is a WTHOR file that says so.
pub fn year(bytes: &[u8]) -> Option<u16> {
    let year = u16::from_le_bytes(bytes.get(10..12)?.try_into().ok()?);
    (detect(bytes) && year > 0).then_some(year)
}

/// The lists that lie beside `games`. None lies beside `-`.
pub fn names_beside(games: &Path) -> Result<NameLists> {
    Ok(NameLists { players: PLAYERS.read_beside(games)?, tournaments: TOURNAMENTS.read_beside(games)? })
}

impl NameList {
    pub(super) fn is_named(self, file: &str) -> bool {
        file.to_lowercase().ends_with(self.extension)
    }

    fn read_beside(self, games: &Path) -> Result<Vec<String>> {
        let folder = Path::new(".").join(games.parent().unwrap_or(games));
        let names = files::list(&folder).unwrap_or_default();
        // macOS puts a hidden `._WTH.JOU` beside the real one.
        let is_list = |name: &&String| self.is_named(name) && !name.starts_with('.');
        let Some(file) = names.iter().find(is_list).filter(|_| games.as_os_str() != "-") else {
            return Ok(Vec::new());
        };
        let path = games.with_file_name(file);
        let most_bytes = HEADER + (self.name_bytes << u16::BITS);
        self.parse(&files::read_bytes(&path, most_bytes as u64)?, &path)
    }

    pub fn parse(self, bytes: &[u8], path: &Path) -> Result<Vec<String>> {
        let count = bytes.get(8..10).map(|count| usize::from(u16::from_le_bytes([count[0], count[1]])));
        let names = count.and_then(|count| bytes.get(HEADER..HEADER + count * self.name_bytes));
        let names = names
            .ok_or_else(|| Error::file(path, "is cut short: it has fewer names than its header says"))?;
        let name = |field: &[u8]| {
            let text = field.split(|&byte| byte == 0).next().unwrap_or(field);
            encoding_rs::WINDOWS_1252.decode_without_bom_handling(text).0.into_owned()
        };
        Ok(names.chunks(self.name_bytes).map(name).collect())
    }
}

/// The size of each game, unless the header shows a file that holds none.
fn game_size(header: &[u8; HEADER]) -> Result<usize, String> {
    match (header[12], header[13]) {
        (_, 1) => Err("is a WTHOR solitaire file, which holds positions and not games".into()),
        (0 | 8, _) => Ok(GAME),
        (10, _) => Ok(GAME_ON_10X10),
        (size, _) => {
            Err(format!("is not a WTHOR file, or its header is damaged: it gives the board size as {size}"))
        }
    }
}

/// What is wrong with the file as a whole, if anything.
pub fn fault(bytes: &[u8]) -> Option<String> {
    let Some((header, games)) = bytes.split_first_chunk::<HEADER>() else {
        return Some(format!("is cut short: a WTHOR header has {HEADER} bytes, and it has {}", bytes.len()));
    };
    let size = match game_size(header) {
        Ok(size) => size,
        Err(cause) => return Some(cause),
    };
    let claimed = u32::from_le_bytes([header[4], header[5], header[6], header[7]]) as usize;
    let whole = games.len() / size;
    let rest = games.len() % size;
    let problem = match whole.cmp(&claimed) {
        Ordering::Equal if rest == 0 => return None,
        Ordering::Less => "is cut short, or its header is wrong about its size",
        _ => "has a header that is wrong about its size",
    };
    let extra = if rest == 0 { String::new() } else { format!(" and {rest} more bytes") };
    Some(format!("{problem}: the header says {claimed} games, and the file holds {whole}{extra}"))
}

/// Reads every whole game, whatever the header's count.
pub fn read(bytes: &[u8], names: &NameLists, sink: Sink) -> Result<()> {
    let Some((header, games)) = bytes.split_first_chunk::<HEADER>() else { return Ok(()) };
    match game_size(header) {
        Ok(GAME) => games.chunks_exact(GAME).try_for_each(|game| sink(parse(game, year(bytes), names))),
        Ok(size) => games.chunks_exact(size).try_for_each(|_| sink(ParsedGame::left_out(LeftOut::OtherSize))),
        Err(_) => Ok(()),
    }
}

/// A move is 10 x row + column, each counted from 1.
fn square_of(code: u8) -> Option<Square> {
    let row = (code / 10).wrapping_sub(1);
    let column = (code % 10).wrapping_sub(1);
    if row < 8 && column < 8 { Square::new(8 * row + column) } else { None }
}

fn parse(game: &[u8], year: Option<u16>, names: &NameLists) -> ParsedGame {
    let mut replay = Replay::new(Board::START);
    let codes = &game[8..];
    let played = codes.iter().rposition(|code| !PADDING.contains(code)).map_or(0, |last| last + 1);
    for &code in &codes[..played] {
        let placed = match square_of(code) {
            Some(square) => replay.place(square),
            None => Err(replay.fault(format_args!("the code {code} is not a square"))),
        };
        if let Err(cause) = placed {
            return ParsedGame::Bad { line: None, cause };
        }
    }
    let name = |list: &[String], at: usize| {
        let index = u16::from_le_bytes([game[at], game[at + 1]]);
        list.get(usize::from(index)).cloned().unwrap_or_default()
    };
    let header = GameHeader::new(&name(&names.players, 2), &name(&names.players, 4));
    let header = header.played_at(year, &name(&names.tournaments, 0));
    ParsedGame::of(&replay, header, Recorded::AwardedToBlack(game[6]))
}
