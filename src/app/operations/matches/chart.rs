//! The chart of a match's ratings. `no_chart.rs` stands in for it in a build that cannot draw.

use std::path::{Path, PathBuf};

use super::{MatchRequest, PlayerRating};
use crate::base::error::Result;
use crate::play::arena::Match;
use crate::report::draw::Picture;
use crate::report::pages::games::{self, RatingBar};
use crate::rules::game::Side;

pub struct RatingsChart(Picture);

impl RatingsChart {
    pub fn check_name(out: &Path) -> Result<()> {
        Picture::check_name(out)
    }

    /// Claims the chart's file before any game is played, if the request has a chart.
    pub fn open(request: &MatchRequest, terms: &Match) -> Result<Option<Self>> {
        let picture = match &request.out {
            Some(out) => Picture::create(out, request.force)?,
            None if request.default_chart && request.is_round_robin() => {
                let colour = terms.colour.map(Side::name);
                let settings = (&request.players, terms.games, terms.opening_moves, &terms.openings, colour);
                games::default_picture(&format!("match-{}", request.rules), request.seed, &settings)?
            }
            None => return Ok(None),
        };
        Ok(Some(Self(picture)))
    }

    pub fn save(self, rules: &str, ratings: &[PlayerRating]) -> Result<PathBuf> {
        let bars = ratings.iter().map(|rating| RatingBar {
            player: &rating.player,
            elo: rating.elo,
            margin: rating.margin,
        });
        self.0.save(&games::ratings(rules, bars))
    }
}
