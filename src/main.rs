//! Turns the outcome of a command into an exit code.

use helm_rdiff::{cli, commands};
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    let cli = <cli::Cli as clap::Parser>::parse();
    let env = cli::Environment::capture().overridden(cli.connection.variables());
    match commands::run(cli, &env).await {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            eprintln!("Error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
