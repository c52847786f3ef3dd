//! Measures wall time, peak memory and requests, beside Helm's own render and helm-diff. Run
//! `scripts/bench`.

#[path = "../../tests/support/mod.rs"]
mod support;

mod commands;
mod delay;
mod fleet;
mod flux;
mod lab;
mod table;
mod tracing;
mod upgrade;
mod workloads;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

#[derive(Parser)]
#[command(name = "scripts/bench", bin_name = "scripts/bench")]
pub struct Options {
    /// What to measure [default: all]
    parts: Vec<Part>,
    /// Chart folders for `upgrade`, each holding old/, new/ and values.yaml
    #[arg(long, num_args = 1..)]
    charts: Vec<PathBuf>,
    /// Round-trip times to the cluster, in milliseconds
    #[arg(long, value_delimiter = ',', default_value = "0,30")]
    delays: Vec<u64>,
    /// Timed runs of each command, after one that warms caches
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Helm's major version
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u8).range(3..=4))]
    helm: u8,
    /// Keep only the generated workloads that have these names
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Releases for `drift`
    #[arg(long, default_value_t = 200)]
    releases: usize,
    /// The folder of an installed helm-diff, to measure beside us
    #[arg(long, env = "HELM_DIFF")]
    helm_diff: Option<PathBuf>,
    /// The binary of another version of helm-rdiff, to measure beside this one in `tracing`
    #[arg(long)]
    earlier: Option<PathBuf>,
    #[arg(long, hide = true, default_value = ".")]
    from: PathBuf,
    /// Cargo adds this.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// `upgrade` on generated workloads, and how it scales
    Generated,
    /// `upgrade` on the charts given with --charts
    Charts,
    /// The search for unread values, and `--why` with each chart folder's changes.yaml
    Tracing,
    /// Every other command, and every format
    Commands,
    /// `helm rdiff helmfile` and `helmfile diff` over 30 releases
    Helmfile,
    /// `flux` over 60 releases
    Flux,
    /// `drift -A` against a loop of `helm get manifest | kubectl diff`
    Drift,
}

fn main() {
    let options = Options::parse();
    let cores = std::thread::available_parallelism().unwrap();
    println!(
        "Helm {}, {cores} cores, the median of {} runs.",
        options.helm().version(),
        options.runs
    );
    let parts = if options.parts.is_empty() { Part::value_variants() } else { &options.parts };
    for part in parts {
        match part {
            Part::Generated => upgrade::generated(&options),
            Part::Charts => upgrade::charts(&options),
            Part::Tracing => tracing::measure(&options),
            Part::Commands => commands::measure(&options),
            Part::Helmfile => fleet::helmfile(&options),
            Part::Flux => flux::measure(&options),
            Part::Drift => fleet::drift(&options),
        }
    }
}

impl Options {
    fn wants(&self, workload: workloads::Workload) -> bool {
        self.only.is_empty() || self.only.contains(&workload.name())
    }

    fn helm(&self) -> support::Helm {
        if self.helm == 3 { support::Helm::V3 } else { support::Helm::V4 }
    }
}
