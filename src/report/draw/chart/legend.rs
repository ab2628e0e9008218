//! A legend under a chart. kuva's own is cut off there when it needs a third row.

use kuva::render::render::{Primitive, Scene, TextAnchor};

use super::{Series, WIDTH};

const MARGIN: f64 = 24.0;
const SWATCH_WIDTH: f64 = 26.0;
const LETTER_WIDTH: f64 = 8.2;
const ROW_HEIGHT: f64 = 21.0;

pub struct LegendEntry<'a> {
    pub name: &'a str,
    pub colour: &'static str,
    pub dashed: bool,
    pub thickness: f64,
}

impl<'a> LegendEntry<'a> {
    pub fn of_line(series: &'a Series) -> Self {
        Self { name: &series.name, colour: series.colour, dashed: series.dashed, thickness: 2.5 }
    }

    pub fn of_bars(series: &'a Series) -> Self {
        Self { thickness: 12.0, ..Self::of_line(series) }
    }

    fn width(&self) -> f64 {
        SWATCH_WIDTH + 20.0 + LETTER_WIDTH * self.name.chars().count() as f64
    }

    fn draw(&self, scene: &mut Scene, x: f64, y: f64) {
        scene.add(Primitive::Line {
            x1: x,
            y1: y,
            x2: x + SWATCH_WIDTH,
            y2: y,
            stroke: self.colour.into(),
            stroke_width: self.thickness,
            stroke_dasharray: self.dashed.then(|| "6 4".into()),
        });
        scene.add(Primitive::Text {
            x: x + SWATCH_WIDTH + 6.0,
            y: y + 5.0,
            content: self.name.to_owned(),
            size: 14,
            anchor: TextAnchor::Start,
            rotate: None,
            bold: false,
            color: None,
        });
    }
}

/// Grows the chart downwards, by as many rows as the entries need.
pub fn add_legend(scene: &mut Scene, entries: &[LegendEntry]) {
    let column_width = entries.iter().map(LegendEntry::width).fold(SWATCH_WIDTH, f64::max);
    let columns_that_fit = ((WIDTH - MARGIN) / column_width) as usize;
    let columns = columns_that_fit.min(entries.len()).max(1);
    let spare_width = (WIDTH - column_width * columns as f64).max(0.0);
    let left = spare_width / 2.0 + MARGIN;
    for row in entries.chunks(columns) {
        let y = scene.height + ROW_HEIGHT / 3.0;
        for (column, entry) in row.iter().enumerate() {
            entry.draw(scene, left + column_width * column as f64, y);
        }
        scene.height += ROW_HEIGHT;
    }
}
