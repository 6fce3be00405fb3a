//! GML (Himsolt, 1997): lists in brackets, of keys with their values.

use super::ReadOptions;
use super::described::{Described, are_distinct};
use super::lines::{Line, Lines, quoted};
use super::numbers::Number;
use crate::graph::EdgeList;
use crate::{Error, IdKind, Result};
use foldhash::HashMap;
use std::path::Path;

/// A word, a bracket, or a string with its quotes.
#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    line: u64,
}

struct Parser<'a> {
    rest: &'a str,
    line: u64,
    path: &'a Path,
}

impl<'a> Parser<'a> {
    fn error(&self, line: u64, cause: impl Into<String>) -> Error {
        Line::blank(line, self.path).error(cause)
    }

    fn take(&mut self, len: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(len);
        self.line += taken.matches('\n').count() as u64;
        self.rest = rest;
        taken
    }

    fn token(&mut self) -> Result<Option<Token<'a>>> {
        loop {
            self.take(self.rest.len() - self.rest.trim_start().len());
            let line = self.line;
            let end_at = |found: Option<usize>| found.unwrap_or(self.rest.len());
            let len = match self.rest.bytes().next() {
                None => return Ok(None),
                Some(b'#') => {
                    self.take(end_at(self.rest.find('\n')));
                    continue;
                }
                Some(b'[' | b']') => 1,
                Some(b'"') => {
                    2 + self.rest[1..]
                        .find('"')
                        .ok_or_else(|| self.error(line, "a quote is not closed"))?
                }
                _ => end_at(self.rest.find(|c: char| c.is_whitespace() || "[]\"".contains(c))),
            };
            return Ok(Some(Token { text: self.take(len), line }));
        }
    }

    fn expected_token(&mut self) -> Result<Token<'a>> {
        self.token()?
            .ok_or_else(|| self.error(self.line, "the file ends inside a list; is it whole?"))
    }

    /// The next key of a list with the start of its value, or none at the list's end.
    fn pair(&mut self) -> Result<Option<(&'a str, Token<'a>)>> {
        let key = self.expected_token()?;
        (key.text != "]").then(|| self.value_of(key).map(|value| (key.text, value))).transpose()
    }

    fn value_of(&mut self, key: Token) -> Result<Token<'a>> {
        if !key.text.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return Err(
                self.error(key.line, format!("{} stands where a key should", quoted(key.text)))
            );
        }
        let value = self.expected_token()?;
        if value.text == "]" {
            return Err(self.error(key.line, format!("the key {} has no value", quoted(key.text))));
        }
        Ok(value)
    }

    /// Passes over the rest of a value. It only counts brackets, so lists may nest to any depth.
    fn skip(&mut self, value: Token) -> Result<()> {
        let mut depth = u64::from(value.text == "[");
        while depth > 0 {
            match self.expected_token()?.text {
                "[" => depth += 1,
                "]" => depth -= 1,
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads the rest of a list, and gives the values of some of its keys.
    fn values<const N: usize>(
        &mut self,
        keys: [Option<&str>; N],
    ) -> Result<[Option<Token<'a>>; N]> {
        let mut found = [None; N];
        while let Some((key, value)) = self.pair()? {
            if let Some(index) = keys
                .iter()
                .position(|wanted| wanted.is_some_and(|wanted| wanted.eq_ignore_ascii_case(key)))
            {
                found[index] = Some(value);
            }
            self.skip(value)?;
        }
        Ok(found)
    }
}

/// A value without its quotes, and with the characters that `&amp;` or `&#233;` stand for.
fn text_of(token: Token) -> String {
    const LONGEST_ENTITY: usize = "#x10FFFF;".len();

    let character = |name: &str| match name {
        "amp" => Some('&'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        "lt" => Some('<'),
        "gt" => Some('>'),
        _ => match name.strip_prefix("#x") {
            Some(digits) => char::from_u32(u32::from_str_radix(digits, 16).ok()?),
            None => char::from_u32(name.strip_prefix('#')?.parse().ok()?),
        },
    };
    let mut parts = token.text.trim_matches('"').split('&');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let entity = part.split_once(';').filter(|(name, _)| name.len() < LONGEST_ENTITY);
        let (first, rest) =
            entity.and_then(|(name, rest)| Some((character(name)?, rest))).unwrap_or(('&', part));
        text.push(first);
        text.push_str(rest);
    }
    text
}

#[derive(Default)]
struct Contents<'a> {
    is_directed: bool,
    ids: Vec<Token<'a>>,
    labels: Vec<Option<String>>,
    /// Each edge's two ends, and its value for each key that may be the weight.
    edges: Vec<([Token<'a>; 2], [Option<Token<'a>>; 2])>,
}

impl<'a> Contents<'a> {
    /// Reads the rest of the list `graph`.
    fn read(parser: &mut Parser<'a>, weight_keys: [Option<&str>; 2]) -> Result<Self> {
        let mut contents = Self::default();
        while let Some((key, value)) = parser.pair()? {
            let path = parser.path;
            let lacks =
                |what| Line::blank(value.line, path).error(format!("the {key} has no {what}"));
            match (key, value.text) {
                ("directed", "0" | "1") => contents.is_directed = value.text == "1",
                ("directed", _) => {
                    return Err(parser.error(value.line, "`directed` must be 0 or 1"));
                }
                ("node", "[") => {
                    // igraph calls it a name.
                    let [id, label, name] = parser.values(["id", "label", "name"].map(Some))?;
                    contents.ids.push(id.ok_or_else(|| lacks("id"))?);
                    contents.labels.push(label.or(name).map(text_of));
                }
                ("edge", "[") => {
                    let [source, target, weight, other] = parser.values([
                        Some("source"),
                        Some("target"),
                        weight_keys[0],
                        weight_keys[1],
                    ])?;
                    let ends = [
                        source.ok_or_else(|| lacks("source"))?,
                        target.ok_or_else(|| lacks("target"))?,
                    ];
                    contents.edges.push((ends, [weight, other]));
                }
                _ => parser.skip(value)?,
            }
        }
        Ok(contents)
    }
}

pub fn read(lines: Lines, options: &ReadOptions) -> Result<EdgeList> {
    let chosen = options.columns.as_ref().map(|columns| columns.weight_attribute()).transpose()?;
    let weight_keys = chosen.map_or([Some("weight"), Some("value")], |name| [name, None]);
    let path = lines.path;
    let text = lines.into_text()?;
    let mut parser = Parser { rest: text.trim_start_matches('\u{feff}'), line: 1, path };
    let mut contents = None;
    while let Some(key) = parser.token()? {
        let value = parser.value_of(key)?;
        match (key.text, value.text) {
            ("graph", "[") if contents.is_some() => {
                return Err(
                    parser.error(key.line, "a second graph starts here; save each by itself")
                );
            }
            ("graph", "[") => contents = Some(Contents::read(&mut parser, weight_keys)?),
            _ => parser.skip(value)?,
        }
    }
    let Contents { is_directed, ids, labels, edges: listed } =
        contents.ok_or_else(|| parser.error(1, "the file has no list `graph [`"))?;
    let has_first_key = listed.iter().any(|(_, [weight, _])| weight.is_some());
    if let Some(Some(name)) = chosen
        && !has_first_key
    {
        return Err(parser.error(1, format!("no edge has the key {}", quoted(name))));
    }

    let mut numbers = HashMap::default();
    for (&id, number) in ids.iter().zip(0u32..) {
        if numbers.insert(text_of(id), number).is_some() {
            return Err(
                parser.error(id.line, format!("a second node has the id {}", quoted(id.text)))
            );
        }
    }
    let mut edges = Described::default();
    for (ends, [first, second]) in listed {
        let weight = if has_first_key { first } else { second };
        let [source, target] = ends.map(|end| {
            numbers.get(&text_of(end)).copied().ok_or_else(|| {
                parser.error(end.line, format!("no node has the id {}", quoted(end.text)))
            })
        });
        let number = |weight: Token| {
            Number::weight(Some(weight.text.trim_matches('"')))
                .map_err(|cause| Line::blank(weight.line, path).flaw(cause))
        };
        edges.push([source?, target?], is_directed, weight.map(number));
    }
    let labels: Option<Vec<_>> = labels.into_iter().collect();
    let labels =
        labels.filter(|labels| are_distinct(labels) && options.ids != Some(IdKind::Numbers));
    edges.into_edges(
        &labels.unwrap_or_else(|| ids.into_iter().map(text_of).collect()),
        is_directed,
        options,
    )
}
