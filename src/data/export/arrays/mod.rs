//! The arrays that networks train on, in memory: all at once, or in shuffled batches.

pub mod batches;
mod pool;
#[cfg(test)]
mod tests;

use self::batches::{Batching, ShuffledBatches};
use super::layouts::array::{Array, ArrayOf, ArrayRow};
use super::layouts::extra::ExportColumn;
use super::layouts::planes::PlayedPosition;
use super::layouts::selection::{ArrayLayout, Selection};
use super::layouts::tokens::WholeGame;
use super::rows::chunks::Joined;
use super::rows::image::Rows;
use super::rows::options::RowOptions;
use super::rows::sides::Sides;
use super::rows::stream::{Blocking, RowStream};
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
        let options = self.options_of(selection)?;
        options.note_if_no_opening(self.run(), control);
        let sides = Sides::new(self, options, ExportColumn::asked_of_split(&selection.with), control)?;
        match selection.layout {
            ArrayLayout::Planes => collect::<PlayedPosition>(
                &RowStream::replayed(self, options, sides, control),
                &selection.with,
            ),
            ArrayLayout::Tokens => {
                collect::<WholeGame>(&RowStream::replayed(self, options, sides, control), &selection.with)
            }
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
        let options = self.options_of(selection)?;
        match selection.layout {
            ArrayLayout::Planes => {
                ShuffledBatches::new::<PlayedPosition>(self, options, &selection.with, batching)
            }
            ArrayLayout::Tokens => {
                ShuffledBatches::new::<WholeGame>(self, options, &selection.with, batching)
            }
        }
    }

    fn options_of(&self, selection: &Selection) -> Result<RowOptions> {
        selection.layout.check(selection.options(), &selection.with)?;
        selection.layout.options_for(self, selection.options())
    }
}

fn collect<R: ArrayRow>(stream: &RowStream<R>, with: &[ExportColumn]) -> Result<Vec<Array>> {
    let wanted = R::arrays(stream.dataset, stream.options, &stream.sides, with);
    let count = stream.count()?;
    let too_many =
        |_| Error::failed(format!("{count} rows do not fit in memory; take them in batches, or take fewer"));
    let mut arrays: Vec<Array> = wanted.iter().map(|array| array.of(&[], &[])).collect();
    for array in &mut arrays {
        array.reserve_rows(count.try_into().unwrap_or(usize::MAX)).map_err(too_many)?;
    }

    stream.start("Replaying", 1);
    let expand = |rows: &Rows<R>, block: &mut Vec<Array>| {
        block.extend(wanted.iter().map(|array| array.of(&rows.images, &rows.values)));
        Ok(())
    };
    let mut append = |block: &mut Vec<Array>| {
        for (array, more) in arrays.iter_mut().zip(block.drain(..)) {
            array.append(more);
        }
        Ok(())
    };
    let joined = Joined::of(wanted.iter().map(|array| array.joined));
    let blocking = Blocking::of_row_bytes(wanted.iter().map(ArrayOf::row_bytes).sum(), joined);
    stream.for_each_block(blocking, &expand, &mut append)?;
    Ok(arrays)
}
