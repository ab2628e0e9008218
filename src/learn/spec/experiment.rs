//! What tells one training run from another.

use super::options::TrainingOptions;
use crate::base::error::Message;
use crate::base::files;
use crate::data::store::Run;

/// The data and the options of one training run.
#[derive(Clone, Debug, PartialEq)]
pub struct Experiment {
    pub datasets: Vec<Run>,
    pub options: TrainingOptions,
}

impl Experiment {
    /// Each setting's name and value.
    pub fn settings(&self) -> Vec<(String, String)> {
        let mut settings = vec![("datasets".to_owned(), self.datasets.len().to_string())];
        for (number, run) in (1..).zip(&self.datasets) {
            let data = if number == 1 { "data".to_owned() } else { format!("data {number}") };
            settings.extend(run.flags().into_iter().map(|(flag, value)| (format!("{data} {flag}"), value)));
        }
        for (flag, value) in self.options.flags() {
            settings.push((format!("train {flag}"), value));
        }
        for model in self.options.own_models() {
            settings.push((format!("train --predictions {model}"), format!("(content {})", model.text())));
        }
        settings
    }

    /// How `next` is another run than this. A run may grow to more games.
    pub fn differences(&self, next: &Self) -> Option<Message> {
        let mut grown = self.clone();
        for (run, next_run) in grown.datasets.iter_mut().zip(&next.datasets) {
            run.games = run.games.max(next_run.games);
        }
        files::differences(&grown.settings(), &next.settings())
    }
}
