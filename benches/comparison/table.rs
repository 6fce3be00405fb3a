//! The results as a Markdown table.

use crate::contest::{OURS, Threads};
use std::fmt;

#[path = "../markdown/mod.rs"]
mod markdown;
use markdown::{escaped, figure};

pub struct Entry {
    pub graph: String,
    pub task: &'static str,
    pub rival: String,
    pub threads: Threads,
    /// The engine's milliseconds, or its time over a rival's.
    pub figure: f64,
}

#[derive(Default)]
pub struct Table {
    pub entries: Vec<Entry>,
}

/// The values in the order of their first appearance.
fn distinct<T: PartialEq>(values: impl Iterator<Item = T>) -> Vec<T> {
    values.fold(Vec::new(), |mut seen, value| {
        if !seen.contains(&value) {
            seen.push(value);
        }
        seen
    })
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.entries.is_empty() {
            let threads = rayon::current_num_threads();
            writeln!(
                f,
                "\nsemira's time over each rival's, on {threads} threads unless it says 1."
            )?;
        }
        for task in distinct(self.entries.iter().map(|entry| entry.task)) {
            let entries = || self.entries.iter().filter(|entry| entry.task == task);
            let rivals = distinct(entries().map(|entry| (&*entry.rival, entry.threads)));
            write!(f, "\n| {task} |")?;
            for &(rival, threads) in &rivals {
                let unit = if rival == OURS { " ms" } else { "" };
                write!(f, " {rival}{unit}{} |", if threads == Threads::One { ", 1" } else { "" })?;
            }
            writeln!(f, "\n|---|{}", "--:|".repeat(rivals.len()))?;
            for graph in distinct(entries().map(|entry| &*entry.graph)) {
                write!(f, "| {} |", escaped(graph))?;
                for &column in &rivals {
                    let is_it = |e: &&Entry| e.graph == graph && (&*e.rival, e.threads) == column;
                    match entries().find(is_it).map(|entry| entry.figure) {
                        Some(ratio) if column.0 != OURS && ratio > 1.0 => {
                            write!(f, " **{ratio:.2}** |")?
                        }
                        Some(ratio) if column.0 != OURS => write!(f, " {ratio:.2} |")?,
                        ms => write!(f, " {} |", figure(ms))?,
                    }
                }
                writeln!(f)?;
            }
        }
        Ok(())
    }
}
