use super::*;
use crate::base::simd::Simd;
use crate::data::generate::Settings;
use crate::play::model::playout::features::Feature;

/// What is learned from a player's games against `random`.
fn learned(player: &str) -> LearnedPlayer {
    let players = |spec: &str| vec![spec.parse().unwrap()];
    let settings = Settings { black: players(player), white: players("random"), ..Settings::default() };
    let [training, held_out] = [0..150, 150..200].map(|games| {
        let mut records = vec![Record::default(); 2];
        for record in settings.play(games, Simd::default()).unwrap().records {
            add_game(
                &TrainingGame { record, first_turn: 0, pairing: 0 },
                &[Matchup { black: 0, white: 1 }],
                &mut records,
            );
        }
        records.remove(0)
    });
    learn(None, &training, &held_out, &Control::default()).unwrap().1
}

#[test]
fn a_player_is_given_the_one_feature_that_it_plays_by_and_its_share_of_random_moves() {
    for (player, expected, random_share) in [
        ("random", None, 1.0),
        ("nhand", Some(Feature::Discs), 0.0),
        ("table", Some(Feature::Lead), 0.0),
        ("nleast:epsilon=0.2", Some(Feature::Replies), 0.2),
        ("nmost", Some(Feature::MovesAfterReply), 0.0),
        ("table:depth=2", Some(Feature::LeadAfterReply), 0.0),
    ] {
        let learned = learned(player);
        let features: Vec<Feature> = learned.terms.iter().map(|term| term.feature).collect();
        assert_eq!(features, Vec::from_iter(expected), "{player}");
        assert!((learned.random_share - random_share).abs() < 0.03, "{player}: {}", learned.random_share);
        let gain = learned.predicted.unwrap() - learned.guessed.unwrap();
        assert!(if expected.is_some() { gain > 0.3 } else { gain.abs() < 1e-6 }, "{player}: {gain}");
    }
}

#[test]
fn a_player_with_no_choices_plays_at_random() {
    let (policy, learned) = learn(None, &Record::default(), &Record::default(), &Control::default()).unwrap();
    assert!(policy.is_sound() && learned.terms.is_empty() && learned.predicted.is_none());
}
