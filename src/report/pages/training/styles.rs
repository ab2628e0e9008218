//! The colour and marker that each model keeps in every chart of its report.

use super::TrainingReport;
use crate::learn::spec::kinds::ModelKind;
use crate::learn::spec::model::ModelSpec;
use crate::report::draw::chart::Style;

/// Besides those of the kinds.
const SPARE_COLOURS: [&str; 2] = ["#a6d000", "#14532d"];

impl TrainingReport {
    /// The first model of a kind has the kind's colour. Later ones take those that no model here has.
    pub(super) fn style_of(&self, model: &ModelSpec) -> Style {
        let is_first_of_kind = |model: &ModelSpec| {
            self.baseline_and_models().find(|first| first.kind == model.kind) == Some(model)
        };
        let free_kinds =
            ModelKind::ALL.into_iter().filter(|&kind| kind.is_contender() && !self.has_kind(kind));
        let free: Vec<&str> = free_kinds.map(ModelKind::colour).chain(SPARE_COLOURS).collect();
        let place_among_later =
            self.models().filter(|other| !is_first_of_kind(other)).position(|other| other == model);
        let colour = place_among_later.map_or(model.kind.colour(), |place| free[place % free.len()]);

        let style = Style::new(colour, self.models().position(|other| other == model).unwrap_or(0));
        let is_repeated = place_among_later.is_some_and(|place| place >= free.len());
        match model.kind {
            _ if is_repeated => style.dotted(),
            ModelKind::Mean | ModelKind::Floor => style.dashed(),
            _ => style,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A colour in the space CIELAB, in which a distance of 20 is plain to see.
    fn lab(colour: &str) -> [f64; 3] {
        let linear = [1, 3, 5].map(|at| {
            let channel = f64::from(u8::from_str_radix(&colour[at..at + 2], 16).unwrap()) / 255.0;
            ((channel + 0.055) / 1.055).powf(2.4)
        });
        let rows = [[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]];
        let [x, y, z] = rows.map(|row| row.iter().zip(linear).map(|(a, b)| a * b).sum::<f64>().cbrt());
        [116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z)]
    }

    #[test]
    fn no_two_colours_are_nearly_alike() {
        let colours: Vec<&str> =
            ModelKind::ALL.map(ModelKind::colour).into_iter().chain(SPARE_COLOURS).collect();
        for (index, one) in colours.iter().enumerate() {
            for other in &colours[..index] {
                let squares: f64 = lab(one).iter().zip(lab(other)).map(|(a, b)| (a - b).powi(2)).sum();
                assert!(squares.sqrt() > 25.0, "{one} and {other}: {}", squares.sqrt());
            }
        }
    }
}
