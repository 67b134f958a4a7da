//! INPUT: a file, standard input, a built-in pattern or an apgcode.

use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueHint};
use lifeplane::format::Reader;
use lifeplane::{Edges, Pattern, Rule};

use crate::values;

#[derive(Args)]
pub(crate) struct Input {
    /// A pattern file, - for standard input, a built-in pattern's name, or an apgcode such as xq4_153
    #[arg(value_hint = ValueHint::FilePath)]
    input: PathBuf,

    /// Use this rule, such as B36/S23 or B3/S23:T64,64, instead of the file's
    #[arg(long, value_name = "R")]
    rule: Option<String>,

    /// Bound the board to the file's own rectangle, or unbound it [default: as the rule's suffix says]
    #[arg(long, value_parser = values::edges())]
    edges: Option<Edges>,
}

impl Input {
    pub(crate) fn load(&self) -> Result<Pattern> {
        let rule = self.rule.as_deref().map(str::parse::<Rule>).transpose().context("--rule")?;
        let reader = rule.map_or_else(Reader::new, |rule| Reader::new().rule(rule));
        let name = self.input.to_string_lossy();
        let is_file = self.input.exists() && !self.input.is_dir();
        let is_apgcode = ["xs", "xp", "xq"].iter().any(|kind| name.starts_with(kind))
            && name.contains('_')
            && !name.contains(['.', '/']);
        let pattern = match Pattern::named(&name) {
            _ if name == "-" => reader.read(io::stdin().lock()).context("standard input")?,
            // Read like a file, so that it is centred on a bounded grid like one.
            Some(built_in) if !is_file => {
                reader.read(built_in.to_string().as_bytes()).with_context(|| self.label())?
            }
            None if !is_file && is_apgcode => reader.read(name.as_bytes()).with_context(|| self.label())?,
            None if self.input.try_exists().is_ok_and(|exists| !exists) => {
                anyhow::bail!(
                    "{}: no such file, and no such built-in pattern; --help lists those",
                    self.label()
                )
            }
            _ => reader.load(&self.input)?,
        };
        match self.edges {
            Some(edges) => pattern.with_edges(edges).with_context(|| self.label()),
            None => Ok(pattern),
        }
    }

    /// The input's name, safe to print.
    pub(crate) fn label(&self) -> String {
        if self.input.as_os_str() == "-" {
            "standard input".into()
        } else {
            crate::output::label(&self.input)
        }
    }

    /// Whether the input is the file at `path`.
    pub(crate) fn is(&self, path: &std::path::Path) -> bool {
        crate::output::is_same_file(&self.input, path)
    }
}
