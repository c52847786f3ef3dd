//! Tells a waiting person what is going on: a spinner on a terminal, or each stage with its time
//! under `--debug`.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::io::{IsTerminal, Write};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// A run shorter than this shows nothing.
const TIMEOUT: Duration = Duration::from_millis(700);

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
            Display::Spinner(ProgressBar::hidden().with_style(ProgressStyle::default_spinner()))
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

/// Makes room for a report or an error.
pub fn clear() {
    if let Some(Display::Spinner(spinner)) = DISPLAY.get() {
        spinner.finish_and_clear();
    }
}
