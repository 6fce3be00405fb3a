//! Rows of CSV whose quotes the fast path cannot follow, as the csv crate reads them.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

fn reader_for(separator: u8) -> Reader {
    ReaderBuilder::new().delimiter(separator).build()
}

/// The cells of the rest of a row, unless a quote stays open.
pub fn cells(separator: u8, text: &str) -> Option<Vec<String>> {
    let mut reader = reader_for(separator);
    let line = format!("{text}\n");
    let mut unread = line.as_bytes();
    let mut cell = vec![0; line.len()];
    let mut cells = Vec::new();
    loop {
        let (outcome, read, written) = reader.read_field(unread, &mut cell);
        let ReadFieldResult::Field { record_end } = outcome else { return None };
        cells.push(String::from_utf8_lossy(&cell[..written]).into());
        if record_end {
            return Some(cells);
        }
        unread = &unread[read..];
    }
}

/// A row whose line has ended inside quotes.
pub struct OpenRecord(Box<Reader>);

impl OpenRecord {
    /// None if the row ends with `text`, which is the rest of its line from the start of a cell.
    pub fn after(separator: u8, text: &str) -> Option<Self> {
        let mut record = Self(reader_for(separator).into());
        record.end_in(format!("{text}\n").as_bytes()).is_none().then_some(record)
    }

    /// Goes on with some whole lines, and says after how many of their bytes the row ends, if it does.
    pub fn end_in(&mut self, lines: &[u8]) -> Option<usize> {
        let mut cell = [0; 1024];
        let mut done = 0;
        while done < lines.len() {
            let (outcome, read, _) = self.0.read_field(&lines[done..], &mut cell);
            done += read;
            if outcome == (ReadFieldResult::Field { record_end: true }) {
                // The reader stops after the CR of a CRLF.
                return Some(done + usize::from(lines[done - 1..].starts_with(b"\r\n")));
            }
        }
        None
    }
}
