//! A report's content, written once and rendered as one HTML file and as Markdown.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Files;
use super::chart::Figure;
use super::table::{Table, escape_markdown};
use crate::base::error::Result;

pub enum Block {
    Heading(&'static str),
    /// The answer, set apart.
    Lead(String),
    Warning(String),
    Text(String),
    Table(Table),
    Figures(Vec<Figure>),
    /// Shell commands, one a line.
    Commands(Vec<String>),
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
    /// `index.html`, `report.md`, and every figure under `charts/`.
    pub fn files(&self, png: bool) -> Result<Files> {
        let markdown = format!("# {}\n{}", escape_markdown(&self.title), markdown(&self.blocks));
        let mut files =
            vec![("index.html".into(), self.html().0.into()), ("report.md".into(), markdown.into())];
        let figures: Vec<&Figure> = figures(&self.blocks).into_iter().chain(&self.loose_figures).collect();
        files.extend(
            figures.iter().map(|figure| (format!("charts/{}.svg", figure.name), figure.svg.clone().into())),
        );
        if png {
            files.extend(
                figures
                    .iter()
                    .map(|figure| format!("charts/{}.png", figure.name))
                    .zip(super::png::render(&figures)?),
            );
        }
        Ok(files)
    }

    fn html(&self) -> Markup {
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
                body { main { h1 { (self.title) } (blocks_html(&self.blocks)) } }
            }
        }
    }
}

fn figures(blocks: &[Block]) -> Vec<&Figure> {
    fn of(block: &Block) -> Vec<&Figure> {
        match block {
            Block::Figures(figures) => figures.iter().collect(),
            Block::More(_, blocks) => figures(blocks),
            _ => Vec::new(),
        }
    }
    blocks.iter().flat_map(of).collect()
}

fn blocks_html(blocks: &[Block]) -> Markup {
    html! {
        @for block in blocks {
            @match block {
                Block::Heading(text) => h2 { (text) },
                Block::Lead(text) => p.lead { (text) },
                Block::Warning(text) => p.warning { (text) },
                Block::Text(text) => p { (text) },
                Block::Table(table) => (table.html()),
                Block::Commands(lines) => pre { code { (lines.join("\n")) } },
                Block::More(summary, blocks) => details { summary { (summary) } (blocks_html(blocks)) },
                // As images, the charts keep their ids and styles to themselves.
                Block::Figures(figures) => div.figures.small[figures.len() > 2] {
                    @for figure in figures {
                        img alt=(figure.title) src={ "data:image/svg+xml;base64," (BASE64_STANDARD.encode(&figure.svg)) };
                    }
                },
            }
            "\n"
        }
    }
}

fn markdown(blocks: &[Block]) -> String {
    let image =
        |figure: &Figure| format!("![{}](charts/{}.svg)\n", escape_markdown(&figure.title), figure.name);
    let of = |block: &Block| match block {
        Block::Heading(text) => format!("\n## {text}\n"),
        Block::Lead(text) | Block::Warning(text) => format!("\n**{}**\n", escape_markdown(text)),
        Block::Text(text) => format!("\n{}\n", escape_markdown(text)),
        Block::Table(table) => format!("\n{}", table.markdown()),
        Block::Figures(figures) => format!("\n{}", figures.iter().map(image).collect::<String>()),
        // Indented, as no text can end an indented block the way that backticks end a fence.
        Block::Commands(lines) => format!("\n    {}\n", lines.join("\n").replace(['\n', '\r'], "\n    ")),
        Block::More(summary, blocks) => format!("\n### {summary}\n{}", markdown(blocks)),
    };
    blocks.iter().map(of).collect()
}
