//! Reading GraphML's nodes, its edges and their weights.
//!
//! Only XML's five entities and numbered characters are known. No other is expanded or fetched.

use crate::graph::EdgeList;
use crate::io::ReadOptions;
use crate::io::described::{Described, are_distinct};
use crate::io::lines::{Line, Lines, quoted};
use crate::io::numbers::Number;
use crate::{Error, Result};
use foldhash::HashMap;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use std::path::Path;

/// Elements nest at most this deep. A drawing in yEd's groups takes some dozens.
const DEEPEST: usize = 256;

struct Document<'a> {
    text: &'a str,
    path: &'a Path,
    reader: Reader<&'a [u8]>,
    depth: usize,
}

impl<'a> Document<'a> {
    fn line(&self) -> Line<'a> {
        let read = self.text.bytes().take(self.reader.buffer_position() as usize);
        Line::blank(1 + read.filter(|&byte| byte == b'\n').count() as u64, self.path)
    }

    fn error(&self, cause: impl Into<String>) -> Error {
        self.line().error(cause)
    }

    /// quick-xml's own message is only a kind, and its source has the rest.
    fn failure(&self, cause: &dyn std::error::Error) -> Error {
        self.error(cause.source().map_or(cause.to_string(), |detail| format!("{cause}: {detail}")))
    }

    fn event(&mut self) -> Result<Event<'a>> {
        let event = self.reader.read_event().map_err(|cause| self.failure(&cause))?;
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
    fn child(&mut self) -> Result<Option<BytesStart<'a>>> {
        loop {
            match self.event()? {
                Event::Start(element) => return Ok(Some(element)),
                Event::End(_) | Event::Eof => return Ok(None),
                _ => {}
            }
        }
    }

    /// Passes over the rest of the element that is open.
    fn skip(&mut self) -> Result<()> {
        let depth = self.depth;
        while self.depth >= depth {
            self.event()?;
        }
        Ok(())
    }

    /// The same, and gives its text.
    fn text(&mut self) -> Result<String> {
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

    fn attribute(&self, element: &BytesStart, name: &str) -> Result<Option<String>> {
        let found = element.try_get_attribute(name).map_err(|cause| self.failure(&cause))?;
        let value = found.map(|found| found.normalized_value(XmlVersion::Implicit1_0)).transpose();
        Ok(value.map_err(|cause| self.failure(&cause))?.map(Into::into))
    }

    fn required(&self, element: &BytesStart, name: &str) -> Result<String> {
        let missing = || self.error(format!("the {} has no {name}", element.local_name()));
        self.attribute(element, name)?.ok_or_else(missing)
    }

    /// Whether an attribute has the first of two sets of values rather than the second.
    fn choice(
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

#[derive(Default)]
struct Contents {
    /// The ids of the keys that hold a weight. NetworkX writes one for each type.
    weight_keys: Vec<String>,
    default_weight: Option<String>,
    /// The id of the nodes' key `name`, and its values in the order of the nodes that have one.
    name_key: Option<String>,
    own_names: Vec<(u32, String)>,
    numbers: HashMap<String, u32>,
    names: Vec<String>,
    edges: Described,
    has_bad_weight: bool,
}

impl Contents {
    fn number(&mut self, name: String) -> u32 {
        *self.numbers.entry(name).or_insert_with_key(|name| {
            self.names.push(name.clone());
            self.names.len() as u32 - 1
        })
    }

    fn read_key(
        &mut self,
        document: &mut Document,
        key: &BytesStart,
        weight_name: Option<&str>,
    ) -> Result<()> {
        let is_for_edges =
            matches!(document.attribute(key, "for")?.as_deref(), None | Some("edge" | "all"));
        let id = document.required(key, "id")?;
        let name = document.attribute(key, "attr.name")?.unwrap_or_else(|| id.clone());
        if name == "name" && document.attribute(key, "for")?.as_deref() == Some("node") {
            self.name_key = Some(id.clone());
        }
        if !is_for_edges || !weight_name.is_some_and(|wanted| name.eq_ignore_ascii_case(wanted)) {
            return document.skip();
        }
        self.weight_keys.push(id);
        while let Some(child) = document.child()? {
            match child.local_name().as_ref() {
                "default" => self.default_weight = Some(document.text()?),
                _ => document.skip()?,
            }
        }
        Ok(())
    }

    /// Says whether its edges are directed by default. A graph within a node is read as part of the whole.
    fn read_graph(&mut self, document: &mut Document, graph: &BytesStart) -> Result<bool> {
        let is_directed = document
            .choice(graph, "edgedefault", [&["directed"], &["undirected"]])?
            .unwrap_or(false);
        while let Some(child) = document.child()? {
            match child.local_name().as_ref() {
                "node" => {
                    let number = self.number(document.required(&child, "id")?);
                    let name =
                        self.read_inside(document, |own, key| own.name_key.as_ref() == Some(key))?;
                    self.own_names.extend(name.map(|name| (number, name)));
                }
                "edge" => self.read_edge(document, &child, is_directed)?,
                kind @ ("hyperedge" | "locator") => {
                    return Err(document
                        .error(format!("a {kind} cannot be read; list each edge in this file")));
                }
                _ => document.skip()?,
            }
        }
        Ok(is_directed)
    }

    /// Reads the rest of a node or of an edge, and gives its value for a key that is wanted.
    fn read_inside(
        &mut self,
        document: &mut Document,
        is_wanted: fn(&Self, &String) -> bool,
    ) -> Result<Option<String>> {
        let mut value = None;
        while let Some(child) = document.child()? {
            match child.local_name().as_ref() {
                "graph" => _ = self.read_graph(document, &child)?,
                "data" if is_wanted(self, &document.required(&child, "key")?) => {
                    value = Some(document.text()?)
                }
                _ => document.skip()?,
            }
        }
        Ok(value)
    }

    /// igraph's ids only count the nodes, as `n0`, `n1` and so on, and the user's names are under a key.
    fn take_own_names(&mut self) {
        let only_count = (0..).zip(&self.names).all(|(number, id)| *id == format!("n{number}"));
        let (numbers, names): (Vec<_>, Vec<_>) = self.own_names.drain(..).unzip();
        if only_count && numbers.into_iter().eq(0..self.names.len() as u32) && are_distinct(&names)
        {
            self.names = names;
        }
    }

    fn read_edge(
        &mut self,
        document: &mut Document,
        edge: &BytesStart,
        by_default: bool,
    ) -> Result<()> {
        let source = self.number(document.required(edge, "source")?);
        let target = self.number(document.required(edge, "target")?);
        let is_directed = document
            .choice(edge, "directed", [&["true", "1"], &["false", "0"]])?
            .unwrap_or(by_default);
        let own = self.read_inside(document, |own, key| own.weight_keys.contains(key))?;
        // Finding a line takes a pass over the text, so only the first flaw gets one.
        let text = own.as_ref().or(self.default_weight.as_ref()).filter(|_| !self.has_bad_weight);
        let weight = text.map(|text| {
            Number::weight(Some(text.trim())).map_err(|cause| document.line().flaw(cause))
        });
        self.has_bad_weight |= matches!(weight, Some(Err(_)));
        self.edges.push([source, target], is_directed, weight);
        Ok(())
    }
}

pub fn read(lines: Lines, options: &ReadOptions) -> Result<EdgeList> {
    let chosen = options.columns.as_ref().map(|columns| columns.weight_attribute()).transpose()?;
    let path = lines.path;
    let text = lines.into_text()?;
    let mut document = Document { text: &text, path, reader: Reader::from_str(&text), depth: 0 };
    document.reader.config_mut().expand_empty_elements = true;
    if document.child()?.is_none_or(|root| root.local_name().as_ref() != "graphml") {
        return Err(document.error("a GraphML file starts with the element graphml"));
    }
    let mut contents = Contents::default();
    let mut is_directed = None;
    while let Some(child) = document.child()? {
        match child.local_name().as_ref() {
            "key" if is_directed.is_some() => {
                return Err(document.error("a key must come before the graph"));
            }
            "key" => contents.read_key(&mut document, &child, chosen.unwrap_or(Some("weight")))?,
            "graph" if is_directed.is_some() => {
                return Err(document.error("a second graph starts here; save each by itself"));
            }
            "graph" => is_directed = Some(contents.read_graph(&mut document, &child)?),
            _ => document.skip()?,
        }
    }
    if document.child()?.is_some() {
        return Err(document.error("more follows the element graphml"));
    }
    let is_directed = is_directed.ok_or_else(|| document.error("the file has no graph"))?;
    if let Some(Some(name)) = chosen
        && contents.weight_keys.is_empty()
    {
        return Err(
            Line::blank(1, path).error(format!("no key for edges is named {}", quoted(name)))
        );
    }
    contents.take_own_names();
    contents.edges.into_edges(&contents.names, is_directed, options)
}
