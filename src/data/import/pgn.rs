//! PGN: tags as in chess, then numbered moves. Othello has no standard for it, so this takes what
//! the WTHOR conversions, PlayOK, FlyOrDie and Edax write.

use super::reading::{LeftOut, Recorded, Sink, Verdict};
use crate::base::error::Result;
use crate::base::files::LINE_LIMIT;
use crate::base::files::table::is_comment;
use crate::rules::game::notation::{Replay, tokens};
use crate::rules::game::transcripts::looks_like_moves;
use crate::rules::othello::Board;

const STANDARD_FEN: &str = "8/8/8/3pP3/3Pp3/8/8/8 b";

/// A tag's name and value, and what follows it on its line.
fn split_tag(text: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = text.trim_start().strip_prefix('[')?.trim_start().split_once(['"', '“'])?;
    let closes = |(at, quote): (usize, &str)| {
        let after = rest[at + quote.len()..].trim_start().strip_prefix(']')?;
        (after.is_empty() || !rest[..at].ends_with('\\') || rest[..at].ends_with("\\\\"))
            .then_some((&rest[..at], after))
    };
    let (value, after) = rest.match_indices(['"', '”']).find_map(closes)?;
    name.starts_with(|c: char| c.is_ascii_alphabetic()).then_some((name.trim(), value, after))
}

pub fn detect(text: &str) -> bool {
    text.lines().any(|line| split_tag(line).is_some())
}

/// The game being read.
struct Draft<'a> {
    line: usize,
    bytes: usize,
    /// With their names in lower case.
    tags: Vec<(String, &'a str)>,
    replay: Replay<Board>,
    has_moves: bool,
    /// The result after the moves, which ends the game.
    ending: Option<&'a str>,
    fault: Option<Verdict>,
}

impl<'a> Draft<'a> {
    fn new(line: usize) -> Self {
        let replay = Replay::new(Board::START);
        Self { line, bytes: 0, tags: Vec::new(), replay, has_moves: false, ending: None, fault: None }
    }

    fn tag(&self, name: &str) -> Option<&'a str> {
        self.tags.iter().find(|tag| tag.0 == name).map(|tag| tag.1.trim())
    }

    fn add_word(&mut self, word: &'a str, line: usize) {
        if word == "*" || !matches!(Recorded::from_pair(word), Recorded::Nothing) {
            self.ending = Some(word);
        } else if !word.starts_with('$') && self.fault.is_none() {
            // Marks of praise or blame may follow a move, but never stand for one.
            let moves =
                Some(word.trim_end_matches(['!', '?'])).filter(|moves| tokens(moves).next().is_some());
            self.fault =
                self.replay.extend(moves.unwrap_or(word)).err().map(|cause| Verdict::bad(line, cause));
        }
        self.has_moves = true;
    }

    fn left_out(&self) -> Option<LeftOut> {
        let variant = self.tag("variant").unwrap_or("").to_lowercase();
        let size = self.tag("boardsize").or(self.tag("size"));
        let is_standard = |fen: &str| {
            fen.starts_with(STANDARD_FEN) || fen.parse().is_ok_and(|board: Board| board == Board::START)
        };
        if size.is_some_and(|size| !["8", "8x8"].contains(&size))
            || ["4x4", "6x6", "10x10"].iter().any(|size| variant.contains(size))
        {
            Some(LeftOut::OtherSize)
        } else if variant.contains("anti") {
            Some(LeftOut::Anti)
        } else {
            self.tag("fen").filter(|fen| !is_standard(fen)).map(|_| LeftOut::OtherStart)
        }
    }

    fn verdict(mut self) -> Verdict {
        if self.bytes > LINE_LIMIT {
            return Verdict::bad(self.line, "is longer than the limit of 1 MiB");
        }
        self.left_out().map(Verdict::LeftOut).or(self.fault.take()).unwrap_or_else(|| {
            let [black, white] = ["black", "white"]
                .map(|side| self.tag(side).unwrap_or("").replace("\\\"", "\"").replace("\\\\", "\\"));
            Verdict::of(
                &self.replay,
                [&black, &white],
                Recorded::from_pair(self.tag("result").or(self.ending).unwrap_or("")),
            )
        })
    }
}

/// What is open across words and lines: a `{comment}`, or `(variations)`.
#[derive(Default)]
struct Aside {
    in_comment: bool,
    variations: usize,
    line: usize,
}

impl Aside {
    fn is_open(&self) -> bool {
        self.in_comment || self.variations > 0
    }

    /// The words of a line that are part of the game itself.
    fn words<'a>(&mut self, text: &'a str, line: usize) -> Vec<&'a str> {
        let mut words = Vec::new();
        for piece in text.split_inclusive(['{', '}', '(', ')', ';']) {
            if !self.is_open() {
                words.extend(piece.trim_end_matches(['{', '(', ';']).split_whitespace());
                self.line = line;
            }
            match (piece.chars().next_back(), self.in_comment) {
                (Some('}'), true) | (Some('{'), false) => self.in_comment = !self.in_comment,
                (Some('('), false) => self.variations += 1,
                (Some(')'), false) => self.variations = self.variations.saturating_sub(1),
                (Some(';'), false) => break,
                _ => {}
            }
        }
        words
    }
}

pub fn read(text: &str, sink: Sink) -> Result<()> {
    let (mut game, mut aside): (Option<Draft>, _) = (None, Aside::default());
    let mut finish = |game: Option<Draft>, aside: &mut Aside| match game {
        Some(_) if aside.is_open() => {
            sink(Verdict::bad(std::mem::take(aside).line, "has a comment or variation that is not closed"))
        }
        Some(game) => sink(game.verdict()),
        None => {
            *aside = Aside::default();
            Ok(())
        }
    };
    for (line, whole) in (1..).zip(text.lines()).filter(|(_, line)| !is_comment(line)) {
        let mut rest = whole;
        while let Some((name, value, after)) = split_tag(rest) {
            let name = name.to_lowercase();
            // A game with no moves ends where its first tag comes again.
            if game
                .as_ref()
                .is_none_or(|game| game.has_moves || game.tags.first().is_none_or(|first| first.0 == name))
            {
                finish(game.take(), &mut aside)?;
            }
            game.get_or_insert_with(|| Draft::new(line)).tags.push((name, value));
            rest = after;
        }
        // Text between games is a title, unless it is another game with no tags.
        let is_between = game.as_ref().is_none_or(|game| game.ending.is_some()) && !aside.is_open();
        let words = aside.words(rest, line);
        if is_between && looks_like_moves(&words.join(" ")) {
            finish(game.replace(Draft::new(line)), &mut Aside::default())?;
        } else if is_between {
            continue;
        }
        if let Some(game) = &mut game {
            game.bytes += whole.len();
            words.into_iter().for_each(|word| game.add_word(word, line));
        }
    }
    finish(game, &mut aside)
}
