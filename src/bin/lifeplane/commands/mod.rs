//! The subcommands. Each module has a struct of options, whose `run` method does the work.

mod collide;
mod combine;
mod completions;
mod convert;
mod find;
mod identify;
mod info;
mod render;
mod run;
mod search;
mod settle;
mod ships;
mod soup;
mod transform;
mod view;

use anyhow::Result;
use clap::Subcommand;

use crate::Status;

#[derive(Subcommand)]
pub(crate) enum Command {
    Run(run::RunCommand),
    Info(info::InfoCommand),
    Convert(convert::ConvertCommand),
    Transform(transform::TransformCommand),
    Combine(combine::CombineCommand),
    Find(find::FindCommand),
    Ships(ships::ShipsCommand),
    Collide(collide::CollideCommand),
    Identify(identify::IdentifyCommand),
    Settle(settle::SettleCommand),
    Render(render::RenderCommand),
    View(view::ViewCommand),
    Soup(soup::SoupCommand),
    Search(search::SearchCommand),
    Completions(completions::CompletionsCommand),
}

impl Command {
    pub(crate) fn run(&self) -> Result<Status> {
        match self {
            Self::Run(command) => command.run(),
            Self::Info(command) => command.run(),
            Self::Convert(command) => command.run(),
            Self::Transform(command) => command.run(),
            Self::Combine(command) => command.run(),
            Self::Find(command) => command.run(),
            Self::Ships(command) => command.run(),
            Self::Collide(command) => command.run(),
            Self::Identify(command) => command.run(),
            Self::Settle(command) => command.run(),
            Self::Render(command) => command.run(),
            Self::View(command) => command.run(),
            Self::Soup(command) => command.run(),
            Self::Search(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
