//! The chart of a match's ratings.

use super::output::{MaybeObserver, Observer, Output};
use super::{MatchPlayed, MatchRequest, PlayerRating};
use crate::base::error::Result;
use crate::play::arena::Match;
use crate::report::draw::Picture;
use crate::report::pages::games::{self, RatingBar};
use crate::rules::game::Side;

pub const OUTPUT: Output = Output { check, open };

struct RatingsChart {
    picture: Picture,
    rules: String,
}

fn check(request: &MatchRequest) -> Result<()> {
    request.out.as_deref().map_or(Ok(()), Picture::check_name)
}

fn open(request: &MatchRequest, terms: &Match) -> Result<MaybeObserver> {
    let picture = match &request.out {
        Some(out) => Picture::create(out, request.force)?,
        None if request.default_chart && request.is_round_robin() => {
            let colour = terms.colour.map(Side::name);
            let settings = (&request.players, terms.games, terms.opening_moves, &terms.openings, colour);
            games::default_picture(&format!("match-{}", request.rules), request.seed, &settings)?
        }
        None => return Ok(None),
    };
    Ok(Some(Box::new(RatingsChart { picture, rules: request.rules.clone() })))
}

impl Observer for RatingsChart {
    fn finish(self: Box<Self>, played: Result<MatchPlayed>) -> Result<MatchPlayed> {
        let played = played?;
        let chart = self.picture.save(&games::ratings(&self.rules, played.ratings.iter().map(bar)))?;
        Ok(MatchPlayed { chart: Some(chart), ..played })
    }
}

fn bar(rating: &PlayerRating) -> RatingBar<'_> {
    RatingBar { player: &rating.player, elo: rating.elo, margin: rating.margin }
}
