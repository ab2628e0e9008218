//! Values that the options of several commands take.

pub fn test_fraction(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&share| share > 0.0 && share < 1.0).ok_or("it must be above 0 and below 1")
}

/// An amount of time, in any unit.
pub fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&time| time > 0.0 && time <= 1e7).ok_or("it must be above 0, and at most 1e7")
}
