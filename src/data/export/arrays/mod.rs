//! Games as the arrays that networks train on.
//!
//! A layout replays games into compact rows, and says how each of its arrays is expanded from them.
//! [`Dataset::arrays`], [`Dataset::batches`] and an export differ only in what they do with the rows.

mod array;
mod batches;
mod chunks;
mod cursor;
mod options;
mod planes;
mod pool;
mod rows;
mod selection;
#[cfg(test)]
mod tests;
mod tokens;

pub use array::{Array, Elements};
pub use batches::{Batching, ShuffledBatches};
pub(super) use chunks::{GameChunk, GameSource, Joined, KeptGame, legal_records};
pub(crate) use options::RowOptions;
pub(super) use planes::PlayedPosition;
pub(super) use rows::{CompactRow, Image, Rows, each};
pub use selection::{ArrayLayout, Selection, Split};
pub(super) use tokens::WholeGame;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::data::store::Dataset;

impl Dataset {
    /// The arrays that an export of this selection holds, all in memory.
    ///
    /// ```
    /// use selfplay::Control;
    /// use selfplay::dataset::{ArrayLayout, Dataset, Selection};
    ///
    /// let dataset = Dataset::open("data/example")?;
    /// let arrays = dataset.arrays(&Selection::new(ArrayLayout::Tokens), &Control::default())?;
    /// assert_eq!(arrays[0].name, "tokens");
    /// assert_eq!(arrays[0].shape, [dataset.game_count() as usize, 60]);
    /// # Ok::<(), selfplay::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an option does not apply to the layout, the dataset is damaged or has no moves, or the
    /// system refuses the memory.
    pub fn arrays(&self, selection: &Selection, control: &Control) -> Result<Vec<Array>> {
        self.check_selection(selection)?;
        self.note_surprises(Some(selection.layout), selection.options(), control);
        match selection.layout {
            ArrayLayout::Planes => self.collect_arrays::<PlayedPosition>(selection, control),
            ArrayLayout::Tokens => self.collect_arrays::<WholeGame>(selection, control),
        }
    }

    /// The rows of [`arrays`](Self::arrays), each once, in shuffled batches and in bounded memory.
    /// All the work is done on the thread that asks for a batch.
    ///
    /// ```
    /// use selfplay::dataset::{ArrayLayout, Batching, Dataset, Selection};
    ///
    /// let mut selection = Selection::new(ArrayLayout::Planes);
    /// selection.augment = true;
    /// let mut batches = Dataset::open("data/example")?.batches(&selection, &Batching::new(512))?;
    /// let batch = batches.next().unwrap()?;
    /// assert_eq!(batch[0].name, "observation");
    /// assert_eq!(batch[0].shape, [512, 8, 8, 2]);
    /// # Ok::<(), selfplay::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an option is out of range or does not apply, or the dataset has no moves. A damaged file is
    /// an error of the batch that reaches it.
    pub fn batches(&self, selection: &Selection, batching: &Batching) -> Result<ShuffledBatches> {
        self.check_selection(selection)?;
        match selection.layout {
            ArrayLayout::Planes => ShuffledBatches::new::<PlayedPosition>(self, selection, batching),
            ArrayLayout::Tokens => ShuffledBatches::new::<WholeGame>(self, selection, batching),
        }
    }

    fn check_selection(&self, selection: &Selection) -> Result<()> {
        selection.layout.check(selection.options(), &selection.with)?;
        self.check_has_layout(selection.layout)
    }

    pub(super) fn check_has_layout(&self, layout: ArrayLayout) -> Result<()> {
        self.check_has_moves(format!("so it has no {layout} layout"))
    }

    /// Says where the rows may not be what the options lead one to expect.
    pub(super) fn note_surprises(&self, layout: Option<ArrayLayout>, options: RowOptions, control: &Control) {
        if options.skip_opening && self.run().opening_turns() == 0 {
            control.note("The dataset records no opening moves, so --skip-opening leaves nothing out");
        }
        if let Some(labelled) = self.label_interval()
            && layout == Some(ArrayLayout::Planes)
            && !options.every.unwrap_or(1).is_multiple_of(labelled)
        {
            control.note(&format!(
                "Only one turn in {labelled} is labelled, so the other rows have no move values; \
                 --every {labelled} leaves them out"
            ));
        }
    }

    pub(super) fn count_rows<R: CompactRow>(&self, options: RowOptions, control: &Control) -> Result<u64> {
        control.start("Counting", self.game_count());
        let mut rows = 0;
        for chunk in GameSource::new(self, options, Joined::Nothing, control).chunks(self.parts()) {
            let chunk = chunk?;
            rows += chunk.rows(R::count) as u64;
            control.advance(chunk.span);
        }
        Ok(rows * u64::from(options.symmetries()))
    }

    fn collect_arrays<R: CompactRow>(&self, selection: &Selection, control: &Control) -> Result<Vec<Array>> {
        let options = selection.options();
        let wanted = R::arrays(self, options, &selection.with);
        let count = self.count_rows::<R>(options, control)?;
        let mut arrays: Vec<Array> = wanted.iter().map(|array| array.of(&[], &[])).collect();
        for array in &mut arrays {
            array.reserve_rows(count.try_into().unwrap_or(usize::MAX)).map_err(|_| {
                Error::failed(format!(
                    "{count} rows do not fit in memory; take them in batches, or take fewer"
                ))
            })?;
        }
        control.start("Replaying", self.game_count());
        let mut rows = Rows::default();
        for chunk in GameSource::new(self, options, Joined::of(&wanted), control).chunks(self.parts()) {
            control.stop_if_cancelled()?;
            let chunk = chunk?;
            rows.fill(&chunk, options.symmetries())?;
            for (array, wanted) in arrays.iter_mut().zip(&wanted) {
                for piece in wanted.pieces(&rows) {
                    array.append(piece);
                }
            }
            control.advance(chunk.span);
        }
        Ok(arrays)
    }
}
