//! `import`.

use super::Context;
use super::task::{Answer, Task};
use crate::app::operations::{self, ImportRequest, Imported};
use crate::base::error::{Error, Result, shown};
use crate::report::draw::{TextTable, counted, thousands};

impl Task for ImportRequest {
    fn check(&self) -> Result<()> {
        ImportRequest::check(self)
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let result = operations::import(self, &context.control)?;
        for fault in &result.faults {
            context.control.note(&format!("Skipped {fault}"));
        }
        for assumption in &result.assumptions {
            context.control.note(assumption);
        }
        let mut answer = Answer::new(&result, table(&result).to_string());
        for columns in &result.columns {
            answer.text += &format!("\nRead the columns {columns}");
        }
        if result.games > 0 {
            answer.text += &format!("\n{} in {}\n", counted(result.games, "game"), shown(&self.out));
        } else {
            let cause = "there is no finished game to import, so nothing was written";
            answer.failure = Some(Error::Failed(cause.into()));
        }
        Ok(answer)
    }
}

fn table(counts: &Imported) -> TextTable {
    let rows = [
        ("Read", counts.read),
        ("Left out: duplicates", counts.duplicates),
        ("Left out: unfinished", counts.unfinished),
        ("Left out: another board size", counts.other_size),
        ("Left out: anti games", counts.anti),
        ("Left out: a non-standard start", counts.other_start),
        ("Left out: bad", counts.bad),
        ("Imported", counts.imported),
        ("Of those, reflected from the mirrored start", counts.mirrored),
        ("Of those, with a result that disagrees with the board", counts.disagreeing),
    ];
    let rows = rows.into_iter().filter(|&(label, count)| count > 0 || label == "Imported");
    TextTable::new(
        ["", if counts.has_moves { "Games" } else { "Rows" }],
        rows.map(|(label, count)| vec![label.into(), thousands(count)]),
    )
}
