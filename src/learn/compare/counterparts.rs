//! Which of the first report's models each later model is set against.

use super::errors::TestError;
use crate::learn::spec::model::ModelSpec;

pub struct Counterparts {
    /// In the order of their kinds.
    models: Vec<ModelSpec>,
    stand_ins: Vec<StandIn>,
}

/// A later report's model that is set against one of another name.
struct StandIn {
    report: usize,
    name: String,
    stands_for: ModelSpec,
}

impl Counterparts {
    pub fn new(reports: usize, errors: &[TestError]) -> Self {
        let contenders = |report: usize| {
            let models = errors.iter().filter(|error| error.report == report).map(|error| &error.model);
            distinct(models.filter(|model| model.kind.is_contender()))
        };
        let first = contenders(0);
        let mut stand_ins = Vec::new();
        for report in 1..reports {
            let later = contenders(report);
            for model in &later {
                if let Some(other) = counterpart(model, &later, &first) {
                    stand_ins.push(StandIn { report, name: model.name().into(), stands_for: other.clone() });
                }
            }
        }
        let mut counterparts = Self { models: Vec::new(), stand_ins };
        counterparts.models = distinct(errors.iter().map(|error| counterparts.model_of(error)));
        counterparts.models.sort_by_key(|model| model.kind);
        counterparts
    }

    fn model_of<'a>(&'a self, error: &'a TestError) -> &'a ModelSpec {
        let is_it =
            |stand_in: &&StandIn| stand_in.report == error.report && stand_in.name == error.model.name();
        self.stand_ins.iter().find(is_it).map_or(&error.model, |stand_in| &stand_in.stands_for)
    }

    pub fn index_of(&self, error: &TestError) -> usize {
        let name = self.model_of(error).name();
        self.models.iter().position(|model| model.name() == name).expect("every error's model is listed")
    }

    pub fn into_models(self) -> Vec<ModelSpec> {
        self.models
    }
}

fn has_name(models: &[ModelSpec], name: &str) -> bool {
    models.iter().any(|model| model.name() == name)
}

fn distinct<'a>(models: impl Iterator<Item = &'a ModelSpec>) -> Vec<ModelSpec> {
    let mut distinct = Vec::new();
    for model in models {
        if !has_name(&distinct, model.name()) {
            distinct.push(model.clone());
        }
    }
    distinct
}

/// For a model with no namesake in the first report, the one there that it can only be meant to
/// replace: each is its report's only model, or its only one of that kind with no namesake.
fn counterpart<'a>(model: &ModelSpec, later: &[ModelSpec], first: &'a [ModelSpec]) -> Option<&'a ModelSpec> {
    if has_name(first, model.name()) {
        return None;
    }
    if let ([_], [only]) = (later, first) {
        return Some(only);
    }
    let is_spare = |other: &ModelSpec, across| other.kind == model.kind && !has_name(across, other.name());
    let rivals = later.iter().filter(|other| is_spare(other, first)).count();
    match first.iter().filter(|other| is_spare(other, later)).collect::<Vec<_>>()[..] {
        [only] if rivals == 1 => Some(only),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_gets_a_counterpart_only_where_there_is_no_doubt() {
        for (first, later, expected) in [
            ("ridge", "patterns", Some("ridge")),
            ("ridge,tree", "ridge:alpha=9,tree", Some("ridge")),
            ("ridge,ridge:alpha=2", "ridge:alpha=9,ridge", Some("ridge:alpha=2")),
            ("ridge", "ridge", None),
            ("ridge", "tree,ridge", None),
            ("ridge", "ridge:alpha=9,ridge", None),
            ("ridge", "ridge:alpha=9,ridge:alpha=2", None),
            ("ridge,ridge:alpha=2", "ridge:alpha=9", None),
        ] {
            let parse =
                |list: &str| list.split(',').map(|text| text.parse().unwrap()).collect::<Vec<ModelSpec>>();
            let [first, later] = [first, later].map(parse);
            assert_eq!(counterpart(&later[0], &later, &first).map(ModelSpec::name), expected, "{later:?}");
        }
    }
}
