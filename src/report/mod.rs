//! Turns a preview into a report.

pub mod compare;

mod mask;

pub mod config;

pub mod ignore;

pub mod plan;
