//! Plays games, trains a model on them, saves it, loads it, and sets its guesses beside the solver's
//! exact scores.

use selfplay::Control;
use selfplay::eval::Model;
use selfplay::operations::{
    GenerateRequest, PredictRequest, SolveRequest, TrainRequest, generate, predict, solve, train,
};
use selfplay::othello::Board;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let control = Control::default();
    let folder = tempfile::tempdir()?;
    let data = folder.path().join("games");
    let model_file = folder.path().join("patterns.model");

    generate(&GenerateRequest::new(2000, &data), &control)?;

    let mut training = TrainRequest::new([&data]);
    training.models = vec!["patterns".into()];
    let trained = train(&training, &control)?;
    trained.models["patterns"].save(&model_file)?;
    let model = Model::load(&model_file)?;

    // Black is to move, so both scores are Black's.
    let boards: [Board; 1] = ["--OX-OO---OOOO-X-OOOO-OX-OOOOOXXXOOXXOXX-OOOOOOXXOXX-O-XO--XXXXX X".parse()?];
    let guess = &predict(&PredictRequest::new(&model, &boards), &control)?[0];
    let exact = &solve(&SolveRequest::new(boards), &control)?[0];
    println!("The model expects {:+.1}, and perfect play gives {:+}", guess.black_score, exact.score);
    Ok(())
}
