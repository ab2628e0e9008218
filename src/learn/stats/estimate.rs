//! A figure with its interval.

/// A mean, and the half-width of its 95% interval where there are rows enough for one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub margin: Option<f64>,
}

impl Estimate {
    pub fn exact(value: f64) -> Self {
        Self { value, margin: None }
    }

    /// The value, and the two ends of its interval.
    pub fn bounds(estimate: Option<Self>) -> [Option<f64>; 3] {
        let end = |side: f64| estimate.and_then(|estimate| Some(estimate.value + side * estimate.margin?));
        [estimate.map(|estimate| estimate.value), end(-1.0), end(1.0)]
    }

    /// As [`bounds`](Self::bounds) for an error, which cannot be below zero.
    pub fn error_bounds(estimate: Option<Self>) -> [Option<f64>; 3] {
        Self::bounds(estimate).map(|bound| bound.map(|bound| bound.max(0.0)))
    }

    /// With an interval that is `factor` times as wide.
    pub fn widened(self, factor: f64) -> Self {
        Self { margin: self.margin.map(|margin| margin * factor), ..self }
    }

    /// Whether the interval leaves out zero.
    pub fn is_clear(self) -> bool {
        self.margin.is_some_and(|margin| self.value.abs() > margin)
    }
}
