//! Counting the rows that are wrong, to name the first.

/// Some rows that are wrong in one way.
#[derive(Clone, Copy)]
pub struct Faults<T> {
    pub count: u64,
    pub first: Option<T>,
}

impl<T> Default for Faults<T> {
    fn default() -> Self {
        Self { count: 0, first: None }
    }
}

impl<T: Ord> Faults<T> {
    pub fn of(rows: impl Iterator<Item = T>) -> Self {
        let mut faults = Self::default();
        rows.for_each(|row| faults.merge(Self { count: 1, first: Some(row) }));
        faults
    }

    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.first = self.first.take().into_iter().chain(other.first).min();
    }

    /// "1 row has" or "3 rows have".
    pub fn subject(&self, noun: &str) -> String {
        if self.count == 1 { format!("1 {noun} has") } else { format!("{} {noun}s have", self.count) }
    }
}
