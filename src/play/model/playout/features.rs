//! The facts of a move that a policy can weigh. Stored models depend on their meanings and their order.

/// The kinds of square that the board's symmetries leave, each named by one of its squares.
pub const SQUARE_KINDS: [&str; 10] = ["a1", "b1", "b2", "c1", "c2", "c3", "d1", "d2", "d3", "d4"];

/// The index of a square's kind.
pub fn kind_of(square: usize) -> usize {
    let from_edge = |line: usize| line.min(7 - line);
    let (row, column) = (from_edge(square / 8), from_edge(square % 8));
    let (near, far) = (row.min(column), row.max(column));
    far * (far + 1) / 2 + near
}

/// Each is of the position after the move, and of the side that made it. The cheapest come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    /// The kind of square that it played on.
    Square,
    /// Its discs.
    Discs,
    /// Whether it left an even number of empty squares in that quarter of the board.
    Parity,
    /// Its discs that touch an empty square.
    Frontier,
    /// Its lead in discs on each kind of square.
    Lead,
    /// The opponent's legal moves.
    Replies,
    /// Those of them that take a corner.
    CornerReplies,
    /// Its own legal moves, were it to move again.
    Moves,
    /// Its legal moves, on average over the replies.
    MovesAfterReply,
    /// Its lead on each kind of square, on average over the replies.
    LeadAfterReply,
    /// Its lead in legal moves after the worst reply, which is a corner if one can be taken.
    MobilityAtWorst,
    /// Its final lead, by the built-in model.
    ModelValue,
    /// Its lead in discs, on average over the replies and its own next moves.
    LaterDiscs,
}

impl Feature {
    pub const ALL: [Self; 13] = [
        Self::Square,
        Self::Discs,
        Self::Parity,
        Self::Frontier,
        Self::Lead,
        Self::Replies,
        Self::CornerReplies,
        Self::Moves,
        Self::MovesAfterReply,
        Self::LeadAfterReply,
        Self::MobilityAtWorst,
        Self::ModelValue,
        Self::LaterDiscs,
    ];

    /// The number of weights that it takes.
    pub fn width(self) -> usize {
        match self {
            Self::Square | Self::Lead | Self::LeadAfterReply => SQUARE_KINDS.len(),
            _ => 1,
        }
    }

    /// Whether it costs several times as much as making the move.
    pub fn is_costly(self) -> bool {
        self >= Self::MovesAfterReply
    }
}

/// A feature, and what each unit of it adds to a move's score.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub feature: Feature,
    pub weights: Vec<f32>,
}
