//! PGN: tags as in chess, then numbered moves. Othello has no standard for it, so this takes what
//! the WTHOR conversions, PlayOK, FlyOrDie and Edax write.

use super::header::{GameHeader, year_of};
use super::names;
use super::parsed::{LeftOut, ParsedGame, Sink, start_before};
use super::recorded::Recorded;
use crate::base::error::Result;
use crate::base::files::LINE_LIMIT;
use crate::base::files::table::is_comment;
use crate::rules::notation::{Aside, PassedOver, Replay, looks_like_moves, tokens};
use crate::rules::othello::Board;

struct Tag<'a> {
    /// In lower case.
    name: String,
    value: &'a str,
}

/// The tag at the start of a text, and what follows it.
fn split_tag(text: &str) -> Option<(Tag<'_>, &str)> {
    let (name, rest) = text.trim_start().strip_prefix('[')?.trim_start().split_once(['"', '“'])?;
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    rest.match_indices(['"', '”']).find_map(|(at, quote)| {
        let value = &rest[..at];
        let after = rest[at + quote.len()..].trim_start().strip_prefix(']')?;
        let is_escaped = value.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
        (after.is_empty() || !is_escaped).then(|| (Tag { name: name.trim().to_lowercase(), value }, after))
    })
}

pub fn detect(text: &str) -> bool {
    text.lines().any(|line| split_tag(line).is_some())
}

/// Reads a board, or Edax's FEN: rows from 8 to 1, with `p` for Black and a count for empty squares.
fn parse_fen(fen: &str) -> Option<Board> {
    let square = |c: char| match c {
        'p' => "X".into(),
        'P' => "O".into(),
        _ => c.to_digit(10).map_or("?".into(), |empties| "-".repeat(empties as usize)),
    };
    fen.parse().ok().or_else(|| {
        let mut fields = fen.split_whitespace();
        let squares: String = fields.next()?.rsplit('/').flat_map(str::chars).map(square).collect();
        format!("{squares} {}", fields.next()?).parse().ok()
    })
}

/// The game being read.
struct Draft<'a> {
    line: usize,
    bytes: usize,
    tags: Vec<Tag<'a>>,
    /// `None` until the moves begin.
    replay: Option<Replay<Board>>,
    /// The result after the moves, which ends the game.
    ending: Option<&'a str>,
    /// Whether the latest word was a move.
    follows_move: bool,
    fault: Option<ParsedGame>,
}

impl<'a> Draft<'a> {
    fn new(line: usize) -> Self {
        Self {
            line,
            bytes: 0,
            tags: Vec::new(),
            replay: None,
            ending: None,
            follows_move: false,
            fault: None,
        }
    }

    fn tag(&self, name: &str) -> Option<&'a str> {
        self.tags.iter().find(|tag| tag.name == name).map(|tag| tag.value.trim())
    }

    /// `None` if the FEN cannot be read.
    fn start(&self) -> Option<Board> {
        self.tag("fen").map_or(Some(Board::START), parse_fen)
    }

    /// Whether a tag starts the next game. A game with no moves ends where its first tag comes again.
    fn is_ended_by(&self, tag: &Tag) -> bool {
        self.replay.is_some() || self.tags.first().is_none_or(|first| first.name == tag.name)
    }

    fn take_replay(&mut self) -> Replay<Board> {
        self.replay.take().unwrap_or_else(|| Replay::new(self.start().unwrap_or(Board::START)))
    }

    fn add_word(&mut self, word: &'a str, line: usize) {
        let mut replay = self.take_replay();
        if word == "*" || Recorded::from_pair(word) != Recorded::Nothing {
            self.ending = Some(word);
        } else if !word.starts_with('$') && self.fault.is_none() {
            // Marks of praise or blame may follow a move, but never stand for one.
            let unmarked = word.trim_end_matches(['!', '?']);
            let first = tokens(unmarked).next();
            let moves =
                if first.is_some() || self.follows_move && unmarked.is_empty() { unmarked } else { word };
            self.follows_move = first.is_some();
            if let Some(first) = first.filter(|_| replay.moves.is_empty() && self.tag("fen").is_none()) {
                replay = Replay::new(start_before(first));
            }
            if let Err(cause) = replay.extend_named(moves) {
                self.fault = Some(ParsedGame::illegal(replay.start(), line, cause));
            }
        }
        self.replay = Some(replay);
    }

    fn left_out(&self) -> Option<LeftOut> {
        let size = self.tag("boardsize").or(self.tag("size")).unwrap_or("");
        let unknown_start = self.start().is_none().then_some(LeftOut::OtherStart);
        LeftOut::of_variant(self.tag("variant").unwrap_or(""), size).or(unknown_start)
    }

    fn parse(mut self) -> ParsedGame {
        if self.bytes > LINE_LIMIT {
            return ParsedGame::bad(self.line, "is longer than the limit of 1 MiB");
        } else if let Some(reason) = self.left_out() {
            return ParsedGame::left_out(reason);
        } else if let Some(fault) = self.fault {
            return fault;
        }
        let name = |side| self.tag(side).unwrap_or("").replace("\\\"", "\"").replace("\\\\", "\\");
        let decoded = |side| names::decode(&name(side), self.tag("nameencoding")).into_owned();
        let year = ["date", "utcdate", "eventdate"].into_iter().find_map(|tag| year_of(self.tag(tag)?));
        let header = GameHeader::new(&decoded("black"), &decoded("white")).played_at(year, &decoded("event"));
        let recorded = Recorded::from_pair(self.tag("result").or(self.ending).unwrap_or(""));
        ParsedGame::of(&self.take_replay(), header, recorded)
    }
}

/// What is open across words and lines: a `{comment}`, or `(variations)`.
#[derive(Default)]
struct Brackets {
    in_comment: bool,
    variations: usize,
    /// Where the outermost one opened.
    line: usize,
}

impl Brackets {
    fn is_open(&self) -> bool {
        self.in_comment || self.variations > 0
    }

    /// The words of a line that are part of the game itself.
    fn words<'a>(&mut self, text: &'a str, line: usize, passed_over: &mut PassedOver) -> Vec<&'a str> {
        let mut words = Vec::new();
        let mut end = 0;
        for piece in text.split_inclusive(['{', '}', '(', ')', ';']) {
            end += piece.len();
            let was_open = self.is_open();
            if !was_open {
                words.extend(piece.trim_end_matches(['{', '(', ';']).split_whitespace());
                self.line = line;
            }
            let up_to = |closing: char| text[end - 1..].split_inclusive(closing).next().unwrap_or("");
            match piece.chars().next_back() {
                Some('}') => self.in_comment = false,
                _ if self.in_comment => {}
                Some('{') => {
                    self.in_comment = true;
                    passed_over.add(Aside::Comment, line, up_to('}'));
                }
                Some('(') => {
                    self.variations += 1;
                    if !was_open {
                        passed_over.add(Aside::Variation, line, up_to(')'));
                    }
                }
                Some(')') => self.variations = self.variations.saturating_sub(1),
                Some(';') => {
                    passed_over.add(Aside::Comment, line, &text[end..]);
                    break;
                }
                _ => {}
            }
        }
        words
    }
}

/// Hands on a game that has ended, and closes what it left open.
fn finish(game: Option<Draft>, brackets: &mut Brackets, sink: Sink) -> Result<()> {
    let brackets = std::mem::take(brackets);
    if brackets.is_open() && game.is_some() {
        return sink(ParsedGame::bad(brackets.line, "has a comment or variation that is not closed"));
    }
    game.map_or(Ok(()), |game| sink(game.parse()))
}

pub fn read(text: &str, passed_over: &mut PassedOver, sink: Sink) -> Result<()> {
    let mut game: Option<Draft> = None;
    let mut brackets = Brackets::default();
    for (line, whole) in (1..).zip(text.lines()) {
        // Within braces, a line may start with anything, such as the `%clk` of a wrapped clock.
        if !brackets.in_comment && is_comment(whole) {
            passed_over.add(Aside::Comment, line, whole);
            continue;
        }
        let mut rest = whole;
        while let Some((tag, after)) = split_tag(rest) {
            if game.as_ref().is_none_or(|game| game.is_ended_by(&tag)) {
                finish(game.take(), &mut brackets, sink)?;
            }
            game.get_or_insert_with(|| Draft::new(line)).tags.push(tag);
            rest = after;
        }
        // Text between games is a title, unless it is another game with no tags.
        let is_between = game.as_ref().is_none_or(|game| game.ending.is_some()) && !brackets.is_open();
        let words = brackets.words(rest, line, passed_over);
        if is_between {
            let text = words.join(" ");
            if !looks_like_moves(&text) {
                passed_over.add(Aside::Title, line, &text);
                continue;
            }
            finish(game.replace(Draft::new(line)), &mut Brackets::default(), sink)?;
        }
        if let Some(game) = &mut game {
            game.bytes += whole.len();
            for word in words {
                game.add_word(word, line);
            }
        }
    }
    finish(game, &mut brackets, sink)
}
