//! Work that takes hours is announced, and work that takes years is refused.

use super::control::Control;
use super::error::{Error, Message, Result};

const HOUR: f64 = 3600.0;
const YEAR: f64 = 365.0 * 24.0 * HOUR;
const ANNOUNCED_FROM: f64 = 2.0 * HOUR;

/// A rough estimate of some work, made before it starts.
pub struct Workload {
    /// What takes the time, such as `these games`.
    pub subject: &'static str,
    pub cpu_seconds: f64,
    /// How to make it shorter, such as `lower --games`.
    pub advice: Message,
}

impl Workload {
    pub fn refuse_years(&self) -> Result<()> {
        if self.cpu_seconds <= YEAR {
            return Ok(());
        }
        let Self { subject, advice, .. } = self;
        let years = self.cpu_seconds / YEAR;
        let years = if years < 1e9 { format!("{years:.0}") } else { format!("{years:.0e}") };
        Err(Error::invalid(format!("{subject} would take about {years} CPU years; ")).saying(advice.clone()))
    }

    pub fn announce_hours(&self, control: &Control) {
        if self.cpu_seconds > ANNOUNCED_FROM {
            let hours = self.cpu_seconds / HOUR;
            control.note(&format!("Expect roughly {hours:.0} CPU hours for {}", self.subject));
        }
    }
}
