//! A report's content, written once and rendered as one HTML file and as Markdown.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::chart::Figure;
use super::folder::{MARKDOWN, PAGE};
use super::png;
use super::text::{escape_markdown, visible};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::report::draw::{CommandLine, ReportFile, TextTable};

pub enum Block {
    Heading(&'static str),
    /// A heading that holds a user's text.
    Section(String),
    /// The answer, set apart.
    Lead(String),
    Warning(String),
    Text(String),
    Table(TextTable),
    Figures(Vec<Figure>),
    /// Small figures, each with its title under it.
    Gallery(Vec<Figure>),
    Commands(Vec<CommandLine>),
    /// Folded away in the page until it is asked for.
    More(&'static str, Vec<Block>),
}

pub struct Document {
    pub title: String,
    pub blocks: Vec<Block>,
    /// Figures that are saved as files, and left out of the page.
    pub loose_figures: Vec<Figure>,
}

impl Document {
    /// The page, its Markdown, and every figure under `charts/`.
    pub fn files(self, with_png: bool, control: &Control) -> Result<Vec<ReportFile>> {
        let markdown = format!("# {}\n{}", escape_markdown(&self.title), blocks_markdown(&self.blocks));
        let mut files =
            vec![ReportFile::new(PAGE, self.html().into_string()), ReportFile::new(MARKDOWN, markdown)];

        let figures = self.figures();
        for figure in &figures {
            files.push(ReportFile::new(format!("charts/{}.svg", figure.name), figure.svg.as_str()));
        }
        if with_png {
            for (figure, picture) in figures.iter().zip(png::render_all(&figures, control)?) {
                files.push(ReportFile::new(format!("charts/{}.png", figure.name), picture));
            }
        }
        Ok(files)
    }

    /// Those of the page in order, and then the loose ones.
    fn figures(&self) -> Vec<&Figure> {
        let mut figures = figures_in(&self.blocks);
        figures.extend(&self.loose_figures);
        figures
    }

    pub fn html(&self) -> Markup {
        html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    link rel="icon" href="data:,";
                    title { (self.title) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    main { h1 { (self.title) } (blocks_html(&self.blocks)) }
                    script { (PreEscaped(include_str!("charts.js"))) }
                }
            }
        }
    }
}

fn figures_in(blocks: &[Block]) -> Vec<&Figure> {
    let mut found = Vec::new();
    for block in blocks {
        match block {
            Block::Figures(figures) | Block::Gallery(figures) => found.extend(figures),
            Block::More(_, inner) => found.extend(figures_in(inner)),
            _ => {}
        }
    }
    found
}

fn joined(commands: &[CommandLine], separator: &str) -> String {
    let lines: Vec<String> = commands.iter().map(CommandLine::to_string).collect();
    lines.join(separator)
}

fn blocks_html(blocks: &[Block]) -> Markup {
    html! {
        @for block in blocks {
            @match block {
                Block::Heading(text) => h2 { (text) },
                Block::Section(text) => h2 { (visible(text)) },
                Block::Lead(text) => p.lead { (visible(text)) },
                Block::Warning(text) => p.warning { (visible(text)) },
                Block::Text(text) => p { (visible(text)) },
                Block::Table(table) => (table.html()),
                Block::Commands(commands) => pre { code { (joined(commands, "\n")) } },
                Block::More(summary, inner) => details { summary { (summary) } (blocks_html(inner)) },
                Block::Figures(figures) => div.figures.small[figures.len() > 2] {
                    @for figure in figures { figure aria-label=(figure.title) { (inline_svg(figure)) } }
                },
                Block::Gallery(figures) => div.figures.gallery {
                    @for shown in figures {
                        figure { (inline_svg(shown)) figcaption { (visible(&shown.title)) } }
                    }
                },
            }
            "\n"
        }
    }
}

/// Within the page, a figure takes its theme and its script. HTML needs no namespace.
fn inline_svg(figure: &Figure) -> Markup {
    PreEscaped(figure.svg.replacen(r#" xmlns="http://www.w3.org/2000/svg""#, "", 1))
}

fn blocks_markdown(blocks: &[Block]) -> String {
    blocks.iter().map(|block| format!("\n{}", block_markdown(block))).collect()
}

fn block_markdown(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("## {text}\n"),
        Block::Section(text) => format!("## {}\n", escape_markdown(text)),
        Block::Lead(text) | Block::Warning(text) => format!("**{}**\n", escape_markdown(text)),
        Block::Text(text) => format!("{}\n", escape_markdown(text)),
        Block::Table(table) => table.markdown(),
        Block::Figures(figures) | Block::Gallery(figures) => figures.iter().map(image_markdown).collect(),
        // Indented, as no text can end an indented block the way that backticks end a fence.
        Block::Commands(commands) => format!("    {}\n", joined(commands, "\n    ")),
        Block::More(summary, inner) => format!("### {summary}\n{}", blocks_markdown(inner)),
    }
}

fn image_markdown(figure: &Figure) -> String {
    format!("![{}](charts/{}.svg)\n", escape_markdown(&figure.title), figure.name)
}
