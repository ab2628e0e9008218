//! Figures as PNG. kuva's own renderer garbles rotated labels.

use rayon::prelude::*;
use resvg::{tiny_skia, usvg};

use super::chart::Figure;
use crate::base::error::{Error, Result};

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

/// Renders at twice the size, or less for a picture so large that viewers would refuse it.
pub fn render(figures: &[&Figure]) -> Result<Vec<Vec<u8>>> {
    let render = |figure: &Figure| {
        let resolvers = usvg::Resolvers { font: &BuiltInFont, ..Default::default() };
        let tree = usvg::Tree::from_str(&figure.svg, &usvg::Options::default(), &resolvers).ok()?;
        let scale = (30_000.0 / tree.size().height()).min(2.0);
        let size = tree.size().to_int_size().scale_by(scale)?;
        let mut pixels = tiny_skia::Pixmap::new(size.width(), size.height())?;
        resvg::render(&tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixels.as_mut());
        pixels.encode_png().ok()
    };
    figures
        .par_iter()
        .map(|figure| {
            render(figure).ok_or_else(|| Error::Failed(format!("cannot draw {} as PNG", figure.name)))
        })
        .collect()
}
