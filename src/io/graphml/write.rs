//! Writing GraphML, with attributes.

use crate::graph::Weights;
use crate::io::numbers::Number;
use crate::{Error, Graph, Result};
use std::fmt::{self, Display, Write as _};
use std::io::{self, BufWriter, Write};

pub struct Attribute<'a> {
    pub name: String,
    /// Its `attr.type`.
    pub kind: &'static str,
    /// Its value at a vertex's position, or at an edge's entry.
    pub text_at: Box<dyn Fn(usize) -> Option<String> + 'a>,
}

#[derive(Default)]
pub struct Attributes<'a> {
    pub of_vertices: Vec<Attribute<'a>>,
    pub of_edges: Vec<Attribute<'a>>,
}

/// Text that stays the same in an element and in an attribute's value.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '<' | '>' | '&' | '"' | '\t' | '\n' | '\r' => write!(f, "&#{};", u32::from(c)),
            _ => f.write_char(c),
        })
    }
}

/// Refuses a graph that XML 1.0 cannot hold.
pub fn check(graph: &Graph) -> Result<()> {
    let is_barred = |c| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    graph.weight_range()?;
    match graph.vertices().find(|id| id.as_text().is_some_and(|label| label.contains(is_barred))) {
        Some(id) => {
            Err(Error::invalid("graph", format!("XML cannot hold the control character in {id:?}")))
        }
        None => Ok(()),
    }
}

fn weight_of(graph: &Graph) -> Option<Attribute<'_>> {
    let kind = match graph.weights {
        Weights::Small(_) | Weights::Integer(_) => "long",
        Weights::Real(_) => "double",
        Weights::None | Weights::Unreadable(_) => return None,
    };
    let text_at = Box::new(|entry| Some(Number::at(&graph.weights, entry)?.to_string()));
    Some(Attribute { name: "weight".into(), kind, text_at })
}

fn write_data(
    out: &mut impl Write,
    owner: &str,
    attributes: &[Attribute],
    index: usize,
) -> io::Result<()> {
    for (number, attribute) in attributes.iter().enumerate() {
        if let Some(text) = (attribute.text_at)(index) {
            write!(out, r#"<data key="{owner}{number}">{}</data>"#, Escaped(&text))?;
        }
    }
    writeln!(out, "</{owner}>")
}

pub fn write<'a>(
    graph: &'a Graph,
    attributes: Attributes<'a>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let Attributes { mut of_vertices, mut of_edges } = attributes;
    of_edges.extend(weight_of(graph));
    if graph.is_bipartite() {
        let text_at = Box::new(|position| Some(graph.ids.sorted.locate(position).0?.name().into()));
        of_vertices.push(Attribute { name: "side".into(), kind: "string", text_at });
    }
    let mut out = BufWriter::with_capacity(1 << 16, out);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    for (owner, attributes) in [("node", &of_vertices), ("edge", &of_edges)] {
        for (number, Attribute { name, kind, .. }) in attributes.iter().enumerate() {
            let name = Escaped(name);
            writeln!(
                out,
                r#"<key id="{owner}{number}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>"#
            )?;
        }
    }
    let orientation = if graph.is_directed() { "directed" } else { "undirected" };
    writeln!(out, r#"<graph edgedefault="{orientation}">"#)?;
    let id = |position| graph.ids.sorted.at(position).to_string();
    for position in 0..graph.vertex_count() {
        write!(out, r#"<node id="{}">"#, Escaped(&id(position)))?;
        write_data(&mut out, "node", &of_vertices, position)?;
    }
    for edge in graph.sorted_edges() {
        let [source, target] = edge.ends.map(id);
        write!(out, r#"<edge source="{}" target="{}">"#, Escaped(&source), Escaped(&target))?;
        write_data(&mut out, "edge", &of_edges, edge.entry)?;
    }
    writeln!(out, "</graph>\n</graphml>")?;
    out.flush()
}
