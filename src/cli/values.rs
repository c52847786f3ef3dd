//! The arguments of `values`.

use super::chart::{ChartSourceArgs, ValuesArgs};
use crate::object::FieldPath;
use crate::values::ListRule;
use clap::{Args, ValueEnum};
use std::path::PathBuf;

#[derive(Debug, Args)]
pub struct ValuesCommand {
    /// A folder, an archive, a URL or a name in a repository
    #[arg(required_unless_present = "release")]
    pub chart: Option<String>,
    /// Show this release's deployed values, or with a chart those of its upgrade. Only this needs a
    /// cluster
    #[arg(long, value_name = "NAME")]
    pub release: Option<String>,
    /// Show every layer that sets this path, which one wins, and why
    #[arg(long, value_name = "PATH")]
    pub explain: Vec<FieldPath>,
    /// text is YAML with each value's origin; yaml and json are the bare values
    #[arg(short, long, value_name = "FORMAT", default_value = "text", overrides_with = "output")]
    pub output: ValuesFormat,
    /// Do not mask credentials
    #[arg(long, overrides_with = "show_secrets")]
    pub show_secrets: bool,
    /// Do not check the values against the chart's values.schema.json
    #[arg(long)]
    pub skip_schema_validation: bool,
    /// Exit with 3 if the chart does not read a given value
    #[arg(long, value_name = "CONDITION", value_parser = ["unread-value"])]
    pub fail_on: Option<String>,
    /// Settings file [default: .rdiff.yaml, if there is one]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub merging: MergingArgs,
    #[command(flatten)]
    pub values: ValuesArgs,
    #[command(flatten)]
    pub source: ChartSourceArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum ValuesFormat {
    Text,
    Yaml,
    Json,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Merging that Helm lacks")]
pub struct MergingArgs {
    /// Merge the lists at PATH by replace, append, index, sparse or key:FIELD. SOURCE is set, files
    /// or a file's name
    #[arg(long, value_name = "PATH=STRATEGY[@SOURCE]")]
    pub merge_lists: Vec<ListRule>,
    /// Let imported values override the parent chart's defaults
    #[arg(long, overrides_with = "imports_win")]
    pub imports_win: bool,
    /// Write one unmasked file that gives Helm these values in place of all -f and --set flags.
    /// Without FILE, or with -, it goes to standard output, which needs --show-secrets
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    pub overrides: Option<PathBuf>,
}
