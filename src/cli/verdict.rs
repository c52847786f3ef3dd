//! The flags that turn a report into an exit code.

use crate::report::gate::FailOn;
use crate::report::plan::Condition;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Exit code")]
pub struct VerdictArgs {
    /// Exit with 2 if the operation is worth running
    #[arg(long)]
    pub detailed_exitcode: bool,
    /// Exit with 3 if any of these holds, beside the default (blocker; drift for `drift`). `none`
    /// clears all before it
    #[arg(long, value_delimiter = ',', value_name = "CONDITION", value_parser = condition_parser())]
    pub fail_on: Vec<FailOn>,
}

pub fn condition_parser() -> impl TypedValueParser<Value = FailOn> {
    let names = Condition::all().map(|condition| condition.to_string()).chain(["none".to_owned()]);
    PossibleValuesParser::new(names).map(|name| {
        Condition::all()
            .find(|condition| condition.to_string() == name)
            .map_or(FailOn::None, FailOn::Condition)
    })
}
