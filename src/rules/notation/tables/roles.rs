//! The roles that columns play in a table of games or positions, and the names that files give them.

use crate::base::files::table::Role;

/// The names of one colour's player. `$other` are further words for that colour.
macro_rules! player {
    ($colour:literal, $other:literal) => {
        player!($colour, $other, "playername" "name" "player" "username" "user" "agent" "engine" "program"
            "bot" "ai" "model" "policy" "strategy" "playerid" "userid" "id")
    };
    ($colour:literal, $other:literal, $($noun:literal)*) => {
        Role {
            name: $colour,
            synonyms: &[
                concat!("players", $colour),
                $(concat!($colour, $noun, " ", $noun, $colour, " players", $colour, $noun),)*
                $other,
            ],
        }
    };
}

/// The names of one colour's final discs.
macro_rules! discs {
    ($colour:literal, $($noun:literal)*) => {
        Role {
            name: concat!($colour, "_score"),
            synonyms: &[$(concat!($colour, $noun, " ", $noun, $colour),)* $colour],
        }
    };
}

/// A game's transcript.
pub const MOVES: Role = Role {
    name: "moves",
    synonyms: &["transcript gamemoves movelist movesequence movestring sequence kifu actions tokens"],
};
/// One move of a game that has a row for each.
pub const MOVE: Role = Role { name: "move", synonyms: &["action square played playedmove moveplayed", "m"] };
pub const ROW: Role = Role { name: "row", synonyms: &["moverow", "r", "rank", "y"] };
pub const COLUMN: Role = Role { name: "column", synonyms: &["col", "movecol movecolumn", "c", "file", "x"] };
pub const BOARD: Role =
    Role { name: "board", synonyms: &["position fen obf state boardstate boardstring squares"] };
/// The board or the opening from which the moves are played.
pub const START: Role = Role {
    name: "start",
    synonyms: &["startpos startposition startboard startingposition initialposition initialboard"],
};
pub const TO_MOVE: Role = Role {
    name: "to_move",
    synonyms: &[
        "sidetomove playertomove colortomove colourtomove toplay stm mover currentplayer nextplayer \
         activeplayer activecolor whoseturn playerturn",
        "side player color colour turn next",
    ],
};
pub const BLACK_TO_MOVE: Role =
    Role { name: "black_to_move", synonyms: &["isblack isblackturn blackturn blacksturn isblacktomove"] };
/// What the rows of one game share.
pub const GAME: Role = Role {
    name: "game",
    synonyms: &[
        "gameid",
        "gameno gamenum gamenumber gameindex gameidx gid",
        "matchid",
        "match",
        "episode episodeid",
        "id",
    ],
};
/// What orders the rows of one game.
pub const PLY: Role = Role {
    name: "ply",
    synonyms: &[
        "plynumber plyno plyindex",
        "movenumber moveno movenum moveindex moveidx moveid",
        "step timestep",
        "turn turnnumber turnno",
        "move",
        "n number no seq order",
    ],
};
/// The name of whoever made a row's move.
pub const PLAYER: Role = Role { name: "player", synonyms: &["playername", "agent", "engine"] };
pub const BLACK: Role = player!("black", "pb dark darkplayer noir schwarz nero 黒");
pub const WHITE: Role = player!("white", "pw light lightplayer blanc weiss weiß bianco 白");
pub const RESULT: Role = Role { name: "result", synonyms: &["finalscore", "score"] };
pub const LAST_SCORE: Role = Role::new("last_score");
pub const BLACK_SCORE: Role = discs!("black", "score" "discs" "disks" "count" "stones" "pieces");
pub const WHITE_SCORE: Role = discs!("white", "score" "discs" "disks" "count" "stones" "pieces");
pub const WINNER: Role = Role::new("winner");
pub const VARIANT: Role = Role {
    name: "variant",
    synonyms: &["gamevariant", "rules ruleset", "gametype gtype", "gamemode", "mode", "type", "ty"],
};
/// Whether a game is played to lose.
pub const ANTI: Role = Role { name: "anti", synonyms: &["isanti antigame antireversi antiothello misere"] };
pub const SIZE: Role = Role { name: "size", synonyms: &["boardsize"] };
/// A year, or a date.
pub const YEAR: Role = Role { name: "year", synonyms: &["gameyear", "date", "gamedate dateplayed playedat"] };
pub const EVENT: Role = Role { name: "event", synonyms: &["eventname", "tournament", "tournamentname"] };

pub const ALL: [Role; 23] = [
    MOVES,
    MOVE,
    ROW,
    COLUMN,
    BOARD,
    START,
    TO_MOVE,
    BLACK_TO_MOVE,
    GAME,
    PLY,
    PLAYER,
    BLACK,
    WHITE,
    RESULT,
    LAST_SCORE,
    BLACK_SCORE,
    WHITE_SCORE,
    WINNER,
    VARIANT,
    ANTI,
    SIZE,
    YEAR,
    EVENT,
];
