//! Reading GraphML's nodes, its edges and their weights.

use super::document::Document;
use crate::Result;
use crate::graph::EdgeList;
use crate::io::ReadOptions;
use crate::io::dealer::Dealer;
use crate::io::described::{Described, are_distinct};
use crate::io::lines::{Line, Lines, quoted};
use crate::io::numbers::Number;
use foldhash::HashMap;
use quick_xml::events::BytesStart;

struct Contents<'a, 'g> {
    /// The ids of the keys that hold a weight. NetworkX writes one for each type.
    weight_keys: Vec<String>,
    default_weight: Option<String>,
    /// The id of the nodes' key `name`, and its values in the order of the nodes that have one.
    name_key: Option<String>,
    own_names: Vec<(u32, String)>,
    numbers: HashMap<String, u32>,
    names: Vec<String>,
    edges: Described<'a, 'g>,
}

impl<'a, 'g> Contents<'a, 'g> {
    fn new(dealer: Option<&'a mut Dealer<'g>>) -> Self {
        Self {
            weight_keys: Vec::new(),
            default_weight: None,
            name_key: None,
            own_names: Vec::new(),
            numbers: HashMap::default(),
            names: Vec::new(),
            edges: Described::new(dealer),
        }
    }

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
        let weight = own.as_ref().or(self.default_weight.as_ref()).map(|text| {
            Number::weight(Some(text.trim())).map_err(|cause| document.line().flaw(cause))
        });
        self.edges.push([source, target], is_directed, weight)
    }
}

pub fn read(lines: Lines, options: &ReadOptions, dealer: Option<&mut Dealer>) -> Result<EdgeList> {
    let chosen = options.columns.as_ref().map(|columns| columns.weight_attribute()).transpose()?;
    let path = lines.path;
    let mut document = Document::new(lines);
    if document.child()?.is_none_or(|root| root.local_name().as_ref() != "graphml") {
        return Err(document.error("a GraphML file starts with the element graphml"));
    }
    let mut contents = Contents::new(dealer);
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
