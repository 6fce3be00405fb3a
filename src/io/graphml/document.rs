//! Walking through the elements of an XML file as it is read.
//!
//! Only XML's five entities and numbered characters are known. No other is expanded or fetched.

use crate::io::lines::{Line, Lines, NOT_UTF8, quoted};
use crate::{Error, Result};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use std::io::{self, BufRead, Read};
use std::sync::Arc;

/// Elements nest at most this deep. A drawing in yEd's groups takes some dozens.
const DEEPEST: usize = 256;

/// A file's bytes, of which it counts the line ends that have been taken.
struct Counted<'a>(Lines<'a>);

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}

impl BufRead for Counted<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.0.source.fill_buf()
    }

    fn consume(&mut self, len: usize) {
        let Lines { source, number, .. } = &mut self.0;
        *number += source.buffer()[..len].iter().filter(|&&byte| byte == b'\n').count() as u64;
        source.consume(len);
    }
}

pub struct Document<'a> {
    reader: Reader<Counted<'a>>,
    /// The bytes of the last event.
    buffer: Vec<u8>,
    depth: usize,
}

impl<'a> Document<'a> {
    pub fn new(lines: Lines<'a>) -> Self {
        let mut reader = Reader::from_reader(Counted(lines));
        reader.config_mut().expand_empty_elements = true;
        Self { reader, buffer: Vec::new(), depth: 0 }
    }

    pub fn line(&self) -> Line<'a> {
        let Counted(lines) = self.reader.get_ref();
        Line::blank(lines.number + 1, lines.path)
    }

    pub fn error(&self, cause: impl Into<String>) -> Error {
        self.line().error(cause)
    }

    /// quick-xml's own message is only a kind, and its source has the rest.
    fn failure(&self, cause: &dyn std::error::Error) -> Error {
        self.error(cause.source().map_or(cause.to_string(), |detail| format!("{cause}: {detail}")))
    }

    fn event(&mut self) -> Result<Event<'static>> {
        self.buffer.clear();
        let event = self.reader.read_event_into(&mut self.buffer).map(Event::into_owned);
        let event = event.map_err(|cause| match cause {
            quick_xml::Error::Encoding(_) => self.error(NOT_UTF8),
            quick_xml::Error::Io(cause) => {
                let cause = Arc::into_inner(cause).expect("quick-xml keeps no copy of an error");
                self.reader.get_ref().0.failure(cause, &[])
            }
            _ => self.failure(&cause),
        })?;
        match event {
            Event::Start(_) if self.depth == DEEPEST => {
                return Err(self.error(format!("elements nest deeper than the limit of {DEEPEST}")));
            }
            Event::Start(_) => self.depth += 1,
            Event::End(_) => self.depth -= 1,
            Event::Eof if self.depth > 0 => {
                return Err(self.error("the file ends inside an element; is it whole?"));
            }
            _ => {}
        }
        Ok(event)
    }

    /// The next element within the one that is open, or none at the end of that.
    pub fn child(&mut self) -> Result<Option<BytesStart<'static>>> {
        loop {
            match self.event()? {
                Event::Start(element) => return Ok(Some(element)),
                Event::End(_) | Event::Eof => return Ok(None),
                _ => {}
            }
        }
    }

    /// Passes over the rest of the element that is open.
    pub fn skip(&mut self) -> Result<()> {
        let depth = self.depth;
        while self.depth >= depth {
            self.event()?;
        }
        Ok(())
    }

    /// The same, and gives its text.
    pub fn text(&mut self) -> Result<String> {
        let depth = self.depth;
        let mut text = String::new();
        while self.depth >= depth {
            match self.event()? {
                Event::Text(part) => text.push_str(&part),
                Event::CData(part) => text.push_str(&part),
                Event::GeneralRef(name) => {
                    let reference = format!("&{};", &*name);
                    text.push_str(
                        &quick_xml::escape::unescape(&reference)
                            .map_err(|cause| self.failure(&cause))?,
                    );
                }
                _ => {}
            }
        }
        Ok(text)
    }

    pub fn attribute(&self, element: &BytesStart, name: &str) -> Result<Option<String>> {
        let found = element.try_get_attribute(name).map_err(|cause| self.failure(&cause))?;
        let value = found.map(|found| found.normalized_value(XmlVersion::Implicit1_0)).transpose();
        Ok(value.map_err(|cause| self.failure(&cause))?.map(Into::into))
    }

    pub fn required(&self, element: &BytesStart, name: &str) -> Result<String> {
        let missing = || self.error(format!("the {} has no {name}", element.local_name()));
        self.attribute(element, name)?.ok_or_else(missing)
    }

    /// Whether an attribute has the first of two sets of values rather than the second.
    pub fn choice(
        &self,
        element: &BytesStart,
        name: &str,
        [yes, no]: [&[&str]; 2],
    ) -> Result<Option<bool>> {
        match self.attribute(element, name)?.as_deref() {
            None => Ok(None),
            Some(value) if yes.contains(&value) || no.contains(&value) => {
                Ok(Some(yes.contains(&value)))
            }
            Some(value) => {
                Err(self.error(format!("{name} is {}, not {} or {}", quoted(value), yes[0], no[0])))
            }
        }
    }
}
