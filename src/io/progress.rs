//! Tells a waiting person what is going on: a spinner on a terminal, or each stage with its time
//! under `--debug`.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::cell::Cell;
use std::io::{IsTerminal, Write};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// A run shorter than this shows nothing.
const TIMEOUT: Duration = Duration::from_millis(700);
const BETWEEN_LINES: Duration = Duration::from_secs(10);

enum Display {
    Spinner(ProgressBar),
    Log(Instant),
}

/// Like the standard error that it draws on, there is one for the process.
static DISPLAY: OnceLock<Display> = OnceLock::new();

pub fn start(debug: bool) {
    if debug {
        DISPLAY.get_or_init(|| Display::Log(Instant::now()));
    } else if std::io::stderr().is_terminal() {
        DISPLAY.get_or_init(|| {
            let style = ProgressStyle::with_template("{spinner} {prefix}{wide_msg}");
            Display::Spinner(
                ProgressBar::hidden().with_style(style.unwrap_or(ProgressStyle::default_spinner())),
            )
        });
    }
}

pub fn stage(what: impl Into<String>) {
    match DISPLAY.get() {
        Some(Display::Log(start)) => drop(writeln!(
            std::io::stderr(),
            "[{:7.3} s] {}",
            start.elapsed().as_secs_f64(),
            what.into()
        )),
        Some(Display::Spinner(spinner)) => {
            // The clock starts with the first stage, so that it cannot draw over a credential
            // plugin's prompt.
            if spinner.message().is_empty() {
                std::thread::spawn(move || {
                    std::thread::sleep(TIMEOUT);
                    spinner.set_draw_target(ProgressDrawTarget::stderr());
                    while !spinner.is_finished() {
                        spinner.tick();
                        std::thread::sleep(Duration::from_millis(100));
                    }
                });
            }
            spinner.set_message(what.into());
        }
        None => {}
    }
}

/// Counts the parts of a long run: beside the spinner, or else in a line now and then, for a log.
pub struct Tally {
    total: usize,
    noun: &'static str,
    done: Cell<usize>,
    last_told: Cell<Instant>,
}

impl Tally {
    pub fn of(total: usize, noun: &'static str) -> Self {
        Self { total, noun, done: Cell::new(0), last_told: Cell::new(Instant::now()) }
    }

    pub fn add_one(&self) {
        self.done.set(self.done.get() + 1);
        let count = format!("{} of {} {} done", self.done.get(), self.total, self.noun);
        match DISPLAY.get() {
            Some(Display::Spinner(spinner)) => spinner.set_prefix(count + "; "),
            Some(Display::Log(_)) => stage(count),
            None if self.last_told.get().elapsed() > BETWEEN_LINES => {
                self.last_told.set(Instant::now());
                super::files::tell(&format!("helm rdiff: {count}\n"));
            }
            None => {}
        }
    }
}

/// Makes room for a report or an error.
pub fn clear() {
    if let Some(Display::Spinner(spinner)) = DISPLAY.get() {
        spinner.finish_and_clear();
    }
}
