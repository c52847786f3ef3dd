//! Holds the manual, the help and the GitHub Action to the product.
//!
//! `RDIFF_SNAPSHOTS=write` rewrites docs/commands.md.

#[path = "../support/mod.rs"]
mod support;

mod action;
mod commands;
mod github;
mod page;
mod recipes;
mod reference;
