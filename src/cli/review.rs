//! The flags for reviewing a change, which every source of upgrades shares.

use super::environment::parse_bool;
use clap::Args;

#[derive(Clone, Debug, Args)]
pub struct ReviewArgs {
    /// Set apart what this git revision already left pending; only the rest counts for exit codes
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// Name the value, or the chart, that causes each change
    #[arg(long)]
    pub why: bool,
    /// Bare, or =client: use no cluster. Everything shows as new, or is compared with --base
    #[arg(long, value_name = "MODE", num_args = 0..=1, require_equals = true, default_missing_value = "client", value_parser = is_offline)]
    pub dry_run: Option<bool>,
}

impl ReviewArgs {
    pub fn is_offline(&self) -> bool {
        self.dry_run == Some(true)
    }
}

fn is_offline(mode: &str) -> Result<bool, &'static str> {
    match mode {
        "client" | "unset" => Ok(true),
        "server" | "none" => Ok(false),
        _ => parse_bool(mode).ok_or("expected client, server or none"),
    }
}
