//! The parameters of Multi-ProbCut (Buro, 1997): how well a shallow search, the probe, foretells a
//! deep one. Where the probe lies far enough outside the window, the deep search is left out.

use crate::rules::othello::MAX_TURNS;

/// How sure a probe must be before it is believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Confidence(pub u8);

/// For each confidence but the last: the margin, in sixteenths of the probe's standard deviation.
const MARGINS: [i32; 3] = [18, 26, 38];

impl Confidence {
    /// That of every search which stops short of the end.
    pub const USUAL: Self = Self(0);
    /// No probe is believed, so nothing that could matter is left out.
    pub const CERTAIN: Self = Self(MARGINS.len() as u8);

    pub fn rising() -> impl Iterator<Item = Self> {
        (0..=Self::CERTAIN.0).map(Self)
    }
}

/// A measured relation between two searches. Values are in 256ths of a disc.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    /// The typical number of empty squares where it was measured.
    pub empties: u8,
    /// Of the deep search. It equals `empties` if that reached the end of the game.
    pub depth: u8,
    pub probe_depth: u8,
    /// The mean and the standard deviation of the deep value less the probe's.
    pub bias: i16,
    pub deviation: i16,
}

/// A probe, made ready for one depth and confidence.
#[derive(Clone, Copy)]
pub struct Probe {
    pub depth: u8,
    pub bias: i32,
    pub margin: i32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ProbCut {
    cuts: Vec<Cut>,
    /// By the empty squares and then the depth: the nearest cut, moved to that depth.
    nearest: Vec<[Option<Cut>; MAX_TURNS + 1]>,
}

impl ProbCut {
    /// Far more than `improve` measures.
    const MOST_CUTS: usize = 1000;

    /// `None` unless every probe is shallower than its search. With no cuts, nothing is pruned.
    pub fn new(cuts: Vec<Cut>) -> Option<Self> {
        let is_sound = |cut: &Cut| cut.probe_depth < cut.depth && cut.deviation >= 0;
        if cuts.len() > Self::MOST_CUTS || !cuts.iter().all(is_sound) {
            return None;
        }
        let by_depth = |empties| std::array::from_fn(|depth| nearest(&cuts, empties, depth as u8));
        Some(Self { nearest: (0..=MAX_TURNS as u8).map(by_depth).collect(), cuts })
    }

    pub fn cuts(&self) -> &[Cut] {
        &self.cuts
    }

    /// The probe for a search of this depth, unless there is to be none.
    #[inline(always)]
    pub fn probe(&self, empties: u32, depth: u8, confidence: Confidence) -> Option<Probe> {
        let sixteenths = MARGINS.get(usize::from(confidence.0))?;
        let cut = self.nearest[empties as usize][usize::from(depth)]?;
        let margin = i32::from(cut.deviation) * sixteenths / 16;
        Some(Probe { depth: cut.probe_depth, bias: cut.bias.into(), margin })
    }
}

/// Past the depths that were measured, a probe is a ply deeper for every two of its search, and is
/// taken to be as good as the last one. Both keep their parity, on which the bias depends.
fn nearest(cuts: &[Cut], empties: u8, depth: u8) -> Option<Cut> {
    let reaches_end = depth == empties;
    let is_alike = |cut: &&Cut| (cut.depth == cut.empties) == reaches_end && cut.depth % 2 == depth % 2;
    let candidates = cuts.iter().filter(is_alike).filter(|cut| cut.depth <= depth);
    let cut = candidates.min_by_key(|cut| (cut.empties.abs_diff(empties), depth - cut.depth))?;
    Some(Cut { probe_depth: cut.probe_depth + (depth - cut.depth) / 4 * 2, ..*cut })
}
