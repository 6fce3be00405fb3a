//! Graphs of the Stanford Network Analysis Project (J. Leskovec and A. Krevl, SNAP Datasets, 2014),
//! with the facts that its pages give.

use crate::{Error, Graph, Hint, IdKind, Orientation, ReadOptions, Result};
use std::sync::LazyLock;

/// A graph that SNAP publishes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dataset {
    /// SNAP's name for it.
    pub name: &'static str,
    /// What it shows, in a few words.
    pub description: &'static str,
    /// The paper that SNAP asks its users to cite.
    pub citation: &'static str,
    /// Whether its edges have a direction. The file's own comments are no guide.
    pub orientation: Orientation,
    /// The columns to read, as [`Columns`](crate::Columns) parses them.
    pub columns: &'static str,
    /// The published number of vertices.
    pub vertices: u64,
    /// The published number of edges.
    pub edges: u64,
    /// The file's SHA-256 in hexadecimal, where it is known.
    pub sha256: Option<&'static str>,
    /// Its address within SNAP's folder of data.
    pub(super) file: &'static str,
}

/// The datasets that `snap:NAME` can load.
pub fn catalogue() -> &'static [Dataset] {
    static ALL: LazyLock<Vec<Dataset>> = LazyLock::new(|| {
        let rows = include_str!("catalogue.tsv").lines().skip(1);
        rows.map(|row| Dataset::parse(row).expect("a test reads this table")).collect()
    });
    &ALL
}

impl Dataset {
    fn parse(row: &'static str) -> Option<Self> {
        let cells: [_; 9] = row.split('\t').collect::<Vec<_>>().try_into().ok()?;
        let [name, file, direction, columns, vertices, edges, sha256, description, citation] =
            cells;
        let orientation = match direction {
            "directed" => Orientation::Directed,
            "undirected" => Orientation::Undirected,
            _ => return None,
        };
        let vertices = vertices.parse().ok()?;
        let edges = edges.parse().ok()?;
        let sha256 = Some(sha256).filter(|digits| !digits.is_empty());
        Some(Self {
            name,
            description,
            citation,
            orientation,
            columns,
            vertices,
            edges,
            sha256,
            file,
        })
    }

    pub(super) fn file_name(&self) -> &'static str {
        self.file.rsplit_once('/').map_or(self.file, |(_, name)| name)
    }

    /// In lower case: its own name, and its file's with and without the extensions.
    fn spellings(&self) -> [String; 3] {
        let file = self.file_name();
        let stem = file.split_once('.').map_or(file, |(stem, _)| stem);
        [self.name, stem, file].map(str::to_lowercase)
    }

    /// Finds a dataset by its name or by its file's, in any case.
    ///
    /// # Errors
    /// [`Error::UnknownDataset`], with the nearest names.
    pub fn named(name: &str) -> Result<&'static Self> {
        let wanted = name.to_lowercase();
        if let Some(found) = catalogue().iter().find(|known| known.spellings().contains(&wanted)) {
            return Ok(found);
        }
        let likeness = |spelling: String| {
            let is_part = wanted.len() > 2 && spelling.contains(&wanted);
            strsim::normalized_damerau_levenshtein(&spelling, &wanted) + f64::from(is_part) / 2.0
        };
        let best = |known: &Self| known.spellings().map(likeness).into_iter().fold(0.0, f64::max);
        let mut near: Vec<_> = catalogue().iter().map(|known| (best(known), known.name)).collect();
        near.retain(|&(likeness, _)| likeness > 0.6);
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        let near = near.iter().take(3).map(|&(_, name)| name.into()).collect();
        Err(Error::UnknownDataset { name: name.into(), near })
    }

    /// Reads the graph from the cache, after downloading it if it is not there. What `options`
    /// leave open comes from the catalogue.
    ///
    /// # Errors
    /// [`Error::Download`], or as for [`Graph::read`].
    pub fn load(&self, options: &ReadOptions) -> Result<Graph> {
        let mut options = options.clone();
        options.orientation.get_or_insert(self.orientation);
        options.ids.get_or_insert(IdKind::Numbers);
        options.columns.get_or_insert(self.columns.parse()?);
        let mut graph = Graph::read_with(self.fetch(&options)?, &options)?;
        if graph.vertex_count() as u64 != self.vertices {
            let hint = Hint::UnlikePublished { vertices: self.vertices };
            graph.read_report_mut().into_iter().for_each(|report| report.hints.push(hint.clone()));
        }
        Ok(graph)
    }
}
