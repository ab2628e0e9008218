//! Figures as PNG.

use rayon::prelude::*;
use resvg::{tiny_skia, usvg};

use super::chart::Figure;
use crate::base::control::Control;
use crate::base::error::{Error, Result};

/// Pixels to one unit of the SVG.
const SCALE: f32 = 2.0;
/// In pixels. Viewers refuse a taller picture, so it is scaled down.
const TALLEST: f32 = 30_000.0;

/// The one font of every PNG, built in so that no system font is needed.
struct BuiltInFont;

impl usvg::FontResolver for BuiltInFont {
    fn select_font(&self, _: &usvg::Font) -> Option<usvg::FontKey> {
        Some(usvg::FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[usvg::FontKey]) -> Option<usvg::FontKey> {
        None
    }

    fn load(&self, _: usvg::FontKey) -> Option<usvg::FontData> {
        Some(usvg::FontData::new(dejavu::sans::regular(), 0))
    }
}

/// Renders each figure, in parallel.
pub fn render_all(figures: &[&Figure], control: &Control) -> Result<Vec<Vec<u8>>> {
    let render_one = |figure: &&Figure| {
        control.stop_if_cancelled()?;
        render(figure)
    };
    figures.par_iter().map(render_one).collect()
}

pub fn render(figure: &Figure) -> Result<Vec<u8>> {
    rasterise(&figure.svg).ok_or_else(|| Error::failed(format!("cannot draw {} as PNG", figure.name)))
}

fn rasterise(svg: &str) -> Option<Vec<u8>> {
    let resolvers = usvg::Resolvers { font: &BuiltInFont, ..Default::default() };
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers).ok()?;
    let scale = SCALE.min(TALLEST / tree.size().height());
    let size = tree.size().to_int_size().scale_by(scale)?;
    let mut pixels = tiny_skia::Pixmap::new(size.width(), size.height())?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixels.as_mut());
    pixels.encode_png().ok()
}
