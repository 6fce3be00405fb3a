//! GML (Himsolt, 1997): lists in brackets, of keys with their values.

mod parser;

use super::ReadOptions;
use super::dealer::Dealer;
use super::described::{Described, are_distinct};
use super::lines::{Lines, quoted};
use super::numbers::Number;
use crate::graph::{BothWays, EdgeList};
use crate::{IdKind, Result};
use foldhash::HashMap;
use parser::{Parser, Token, text_of};

/// A node, which an edge may name before it is declared.
struct Node {
    first_mention: Token,
    is_declared: bool,
    label: Option<String>,
}

struct Contents<'a, 'g> {
    is_directed: bool,
    numbers: HashMap<String, u32>,
    nodes: Vec<Node>,
    /// The second gives the weights if no edge has the first.
    weight_keys: [Option<&'a str>; 2],
    has_first_key: bool,
    edges: Described<'a, 'g>,
}

impl Contents<'_, '_> {
    fn number(&mut self, id: Token) -> u32 {
        *self.numbers.entry(text_of(&id)).or_insert_with(|| {
            self.nodes.push(Node { first_mention: id, is_declared: false, label: None });
            self.nodes.len() as u32 - 1
        })
    }

    /// Reads the rest of the list `graph`.
    fn read_graph(&mut self, parser: &mut Parser) -> Result<()> {
        while let Some((key, value)) = parser.pair()? {
            match (&*key, &*value.text) {
                ("directed", "0" | "1") => self.is_directed = value.text == "1",
                ("directed", _) => {
                    return Err(parser.error(value.line, "`directed` must be 0 or 1"));
                }
                ("node", "[") => self.read_node(parser, value.line)?,
                ("edge", "[") => self.read_edge(parser, value.line)?,
                _ => parser.skip(&value)?,
            }
        }
        Ok(())
    }

    fn read_node(&mut self, parser: &mut Parser, line: u64) -> Result<()> {
        // igraph calls the label a name.
        let [id, label, name] = parser.values(["id", "label", "name"].map(Some))?;
        let id = id.ok_or_else(|| parser.error(line, "the node has no id"))?;
        let number = self.number(id.clone());
        let node = &mut self.nodes[number as usize];
        if node.is_declared {
            let cause = format!("a second node has the id {}", quoted(&id.text));
            return Err(parser.error(id.line, cause));
        }
        node.is_declared = true;
        node.label = label.or(name).as_ref().map(text_of);
        Ok(())
    }

    fn read_edge(&mut self, parser: &mut Parser, line: u64) -> Result<()> {
        let [first_key, second_key] = self.weight_keys;
        let [source, target, first, second] =
            parser.values([Some("source"), Some("target"), first_key, second_key])?;
        let source = source.ok_or_else(|| parser.error(line, "the edge has no source"))?;
        let target = target.ok_or_else(|| parser.error(line, "the edge has no target"))?;
        if first.is_some() && !self.has_first_key {
            self.has_first_key = true;
            self.edges.reset_weights()?;
        }
        let weight = if self.has_first_key { first } else { second }.map(|weight| {
            Number::weight(Some(weight.text.trim_matches('"')))
                .map_err(|cause| parser.place(weight.line).flaw(cause))
        });
        let ends = [self.number(source), self.number(target)];
        // The key `directed` may follow the edges, so it is heeded only at the end.
        self.edges.push(ends, true, weight)
    }

    fn into_edges(self, parser: &Parser, options: &ReadOptions) -> Result<EdgeList> {
        let Self { is_directed, nodes, edges, .. } = self;
        if let Some(Node { first_mention: id, .. }) = nodes.iter().find(|node| !node.is_declared) {
            return Err(parser.error(id.line, format!("no node has the id {}", quoted(&id.text))));
        }
        let labels: Option<Vec<_>> = nodes.iter().map(|node| node.label.clone()).collect();
        let names = labels
            .filter(|labels| are_distinct(labels) && options.ids != Some(IdKind::Numbers))
            .unwrap_or_else(|| nodes.iter().map(|node| text_of(&node.first_mention)).collect());
        let edges = edges.into_edges(&names, is_directed, options)?;
        Ok(EdgeList { both_ways: BothWays::all_if(!is_directed), ..edges })
    }
}

pub fn read(lines: Lines, options: &ReadOptions, dealer: Option<&mut Dealer>) -> Result<EdgeList> {
    let chosen = options.columns.as_ref().map(|columns| columns.weight_attribute()).transpose()?;
    let mut contents = Contents {
        is_directed: false,
        numbers: HashMap::default(),
        nodes: Vec::new(),
        weight_keys: chosen.map_or([Some("weight"), Some("value")], |name| [name, None]),
        has_first_key: false,
        edges: Described::new(dealer),
    };
    let mut parser = Parser::new(lines);
    let mut has_graph = false;
    while let Some(key) = parser.token()? {
        let value = parser.value_of(&key)?;
        match (&*key.text, &*value.text) {
            ("graph", "[") if has_graph => {
                let cause = "a second graph starts here; save each by itself";
                return Err(parser.error(key.line, cause));
            }
            ("graph", "[") => {
                has_graph = true;
                contents.read_graph(&mut parser)?;
            }
            _ => parser.skip(&value)?,
        }
    }
    if !has_graph {
        return Err(parser.error(1, "the file has no list `graph [`"));
    }
    if let Some(Some(name)) = chosen
        && !contents.has_first_key
    {
        return Err(parser.error(1, format!("no edge has the key {}", quoted(name))));
    }
    contents.into_edges(&parser, options)
}
