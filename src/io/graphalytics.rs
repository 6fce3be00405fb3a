//! LDBC Graphalytics: `NAME.v` has a vertex a line, and `NAME.e` is an edge list.

use super::dealer::Dealer;
use super::edge_list::Share;
use super::lines::{Line, quoted};
use super::{Compression, Format, ReadOptions, ReadReport, adjacency_list, edge_list, open};
use crate::graph::{EdgeList, SortedIds, translate};
use crate::{Error, IdKind, Result, VertexId};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The file of the pair that has this extension, however it is packed.
fn twin(path: &Path, extension: &str) -> Result<PathBuf> {
    let unpacked = Compression::of_name(path).map_or(path.into(), |_| path.with_extension(""));
    let packed_alike = Compression::of_name(path).and(path.extension());
    let endings = packed_alike.into_iter().chain(["", "gz", "zst"].map(AsRef::as_ref));
    let plain = unpacked.with_extension(extension);
    let mut candidates = endings.map(|ending| plain.with_added_extension(ending));
    candidates.find(|candidate| candidate.exists()).ok_or_else(|| {
        let cause = format!(
            "it belongs beside {}; to read edges without their vertices, pass --format edges",
            path.display()
        );
        Error::Io { path: plain, cause: io::Error::new(io::ErrorKind::NotFound, cause) }
    })
}

#[derive(Clone)]
struct VertexList {
    ids: SortedIds,
    vertex_file: PathBuf,
    edge_file: PathBuf,
}

impl VertexList {
    fn position(&self, id: VertexId) -> Result<u32> {
        self.ids.position(&id).map(|position| position as u32).ok_or_else(|| {
            let id = quoted(&id.to_string());
            let edge_file = self.edge_file.display();
            Line::blank(self.ids.count().max(1) as u64, &self.vertex_file).error(format!(
                "the list ends without the vertex {id}, which {edge_file} has; \
                 to read that file alone, pass --format edges"
            ))
        })
    }
}

/// `path` names either file.
pub fn read(
    path: &Path,
    options: &ReadOptions,
    dealer: Option<&mut Dealer>,
) -> Result<(EdgeList, ReadReport)> {
    options.check_for(Format::Graphalytics)?;
    path.metadata().map_err(|cause| Error::Io { path: path.into(), cause })?;
    let (vertex_file, edge_file) = match &*super::compression::inner_extension(path) {
        "v" => (path.into(), twin(path, "e")?),
        _ => (twin(path, "v")?, path.into()),
    };
    let ids = adjacency_list::read_vertices(open(&vertex_file, options)?, options)?.ids;

    let lines = open(&edge_file, options)?;
    let mut report = ReadReport::of(Format::Graphalytics, lines.compression);
    let options = options.clone().ids(ids.kind()).header(options.header.unwrap_or(false));
    let vertices = Arc::new(VertexList { ids, vertex_file, edge_file: edge_file.clone() });
    // The format's ids are numbers. Labels, which it does not allow, are read whole.
    let share = match dealer.filter(|_| vertices.ids.kind() == IdKind::Numbers) {
        Some(dealer) => {
            let vertices = vertices.clone();
            dealer.check_ids_by(Box::new(move |id| vertices.position(id.into()).map(drop)));
            Share::Dealt(dealer)
        }
        None => Share::All,
    };
    let mut edges = edge_list::read(lines, &options, &mut report, share)?;
    let positions = (0..edges.ids.count()).map(|at| vertices.position(edges.ids.at(at)));
    let positions = positions.collect::<Result<Vec<_>>>()?;
    translate(&mut edges.ends, &positions);
    Ok((EdgeList { ids: Arc::unwrap_or_clone(vertices).ids, ..edges }, report))
}
