//! The library through its public interface. The tests are one program, with a module for each topic.

mod answers;
mod answers_in_any_rule;
mod array;
mod border_growth;
#[cfg(feature = "render")]
mod camera;
mod collisions;
#[path = "../common/mod.rs"]
mod common;
mod fast_path;
mod files;
mod formats;
mod growth;
mod hash_set;
mod limits;
mod many;
mod matches;
mod names;
mod patterns;
#[cfg(feature = "render")]
mod pictures;
mod player;
mod rewind;
mod rule_range;
mod rules;
mod saved;
mod search;
mod search_exactness;
mod ships;
mod stacks;
mod streams;
mod universe;
