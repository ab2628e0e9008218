//! `analyse`.

use super::Context;
use super::task::Answer;
use crate::app::operations::analyse::{AnalyseRequest, AnalysedGame, analyse_each};
use crate::base::error::{Result, printable, shown};
use crate::report::draw::PAGE;
use crate::report::pages::analysis;
use crate::rules::game::Side;

/// Prints the games while it works.
pub fn run(request: &AnalyseRequest, context: &Context) -> Result<()> {
    let mut gap = "";
    analyse_each(request, &context.control, |game| {
        let text = format!("{gap}{}", describe(game));
        gap = "\n";
        context.console.answer(Answer::new(game, text))
    })?;
    if let Some(out) = &request.out {
        context.control.note(&format!("Wrote {}", shown(&out.join(PAGE))));
    }
    Ok(())
}

fn describe(game: &AnalysedGame) -> String {
    format!(
        "{}\n\n{}\n{}\n{}\n{}\n",
        printable(&analysis::title(game)),
        analysis::table(game),
        analysis::decision(game),
        analysis::summary(game, Side::Black),
        analysis::summary(game, Side::White),
    )
}
