//! Keeping a file's text from acting on the terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Control characters, and those that reorder the text around them.
fn acts(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The escapes are JSON's, so a JSON text keeps its meaning.
pub fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if acts(c) { safe += &format!("\\u{:04x}", u32::from(c)) } else { safe.push(c) }
    }
    safe
}

static IS_SILENT: AtomicBool = AtomicBool::new(false);

/// Leaves all printing and writing to another process.
#[cfg(feature = "mpi")]
pub fn stay_silent() {
    IS_SILENT.store(true, Relaxed);
}

pub fn is_silent() -> bool {
    IS_SILENT.load(Relaxed)
}

/// Writes a line to standard error. If that is closed, there is nowhere left to say so.
pub fn say(kind: &str, message: impl Display) {
    if !is_silent() {
        let _ = writeln!(io::stderr(), "{kind}: {}", escaped(&message.to_string()));
    }
}

/// For rows: exact in a pipe or a file, and escaped on a terminal.
pub fn standard_output() -> Box<dyn Write> {
    if io::stdout().is_terminal() { Box::new(Terminal) } else { Box::new(io::stdout().lock()) }
}

/// Each write must be whole characters.
struct Terminal;

impl Write for Terminal {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let lines: Vec<_> = String::from_utf8_lossy(bytes).split('\n').map(escaped).collect();
        io::stdout().write_all(lines.join("\n").as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
