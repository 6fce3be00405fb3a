//! Graphs, ids and results through serde. `docs/serde.md` has the forms.

use super::ids::Ids;
use super::{
    BothWays, EdgeList, Graph, Orientation, Repeats, SortedIds, VertexValues, WeightColumn,
};
use crate::base::checks::{check_index, check_len, check_shape};
use crate::{Error, Result, VertexId};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a vertex id is a whole number from 0, or a string")]
enum Bare {
    Number(u64),
    Label(String),
}

/// For a format that cannot tell a number from a string.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Bare")]
enum Tagged {
    Number(u64),
    Label(String),
}

impl Serialize for VertexId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let number = self.as_number().filter(|_| self.side().is_none());
        let id = number.map_or_else(|| Bare::Label(self.to_string()), Bare::Number);
        if serializer.is_human_readable() {
            id.serialize(serializer)
        } else {
            Tagged::serialize(&id, serializer)
        }
    }
}

impl<'de> Deserialize<'de> for VertexId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = match deserializer.is_human_readable() {
            true => Bare::deserialize(deserializer),
            false => Tagged::deserialize(deserializer),
        };
        Ok(match id? {
            Bare::Number(number) => number.into(),
            Bare::Label(label) => label.into(),
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Vertices {
    Numbers(Vec<u64>),
    Labels(Vec<Arc<str>>),
    NumbersBySide([Vec<u64>; 2]),
    LabelsBySide([Vec<Arc<str>>; 2]),
}

impl Vertices {
    fn of(ids: &SortedIds) -> Self {
        match ids {
            SortedIds::Labels(labels) => Self::Labels(labels.clone()),
            SortedIds::Sides(sides) => match sides.each_ref().map(Self::of) {
                [Self::Labels(sources), Self::Labels(targets)] => {
                    Self::LabelsBySide([sources, targets])
                }
                [Self::Numbers(sources), Self::Numbers(targets)] => {
                    Self::NumbersBySide([sources, targets])
                }
                _ => unreachable!("both sides are of one kind"),
            },
            _ => Self::Numbers((0..ids.count()).filter_map(|at| ids.at(at).as_number()).collect()),
        }
    }

    fn checked(self) -> Result<SortedIds> {
        let sides = |[sources, targets]: [Self; 2]| {
            Result::Ok(SortedIds::Sides([sources.checked()?, targets.checked()?].into()))
        };
        let ids = match self {
            Self::NumbersBySide(both) => sides(both.map(Self::Numbers))?,
            Self::LabelsBySide(both) => sides(both.map(Self::Labels))?,
            Self::Numbers(ids) if ids.is_sorted_by(|a, b| a < b) => SortedIds::of(ids),
            Self::Labels(labels) if labels.is_sorted_by(|a, b| a < b) => SortedIds::Labels(labels),
            _ => return Err(Error::invalid("vertices", "they must ascend strictly")),
        };
        check_len("vertices", ids.count()).map(|()| ids)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum WeightList {
    Integer(Vec<i64>),
    Real(Vec<f64>),
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Graph", deny_unknown_fields)]
struct GraphForm {
    directed: bool,
    vertices: Vertices,
    /// Positions in `vertices`.
    edges: Vec<[u32; 2]>,
    weights: Option<WeightList>,
}

impl GraphForm {
    fn of(graph: &Graph) -> Result<Self> {
        let directed = graph.is_directed();
        graph.weight_range()?;
        graph.adjacency.check_is_local("serialising a graph")?;
        let (edges, entries): (_, Vec<_>) =
            graph.sorted_edges().map(|edge| (edge.ends.map(|end| end as u32), edge.entry)).unzip();
        let weights = match graph.weights.at_entries(&entries)? {
            WeightColumn::Small(all) => {
                Some(WeightList::Integer(all.into_iter().map(i64::from).collect()))
            }
            WeightColumn::Integer(all) => Some(WeightList::Integer(all)),
            WeightColumn::Real(all) => Some(WeightList::Real(all)),
            WeightColumn::None | WeightColumn::Unreadable(_) => None,
        };
        Ok(Self { directed, vertices: Vertices::of(&graph.ids.sorted), edges, weights })
    }

    fn build(self) -> Result<Graph> {
        let ids = self.vertices.checked()?;
        let ends = self.edges;
        ends.iter().flatten().try_for_each(|&end| check_index(end, ids.count()))?;
        let (count, weights) = match self.weights {
            Some(WeightList::Integer(all)) => (all.len(), WeightColumn::of(&all)?),
            Some(WeightList::Real(all)) => (all.len(), WeightColumn::of(&all)?),
            None => (ends.len(), WeightColumn::None),
        };
        check_shape("the number of weights", ends.len(), count)?;
        let orientation =
            if self.directed { Orientation::Directed } else { Orientation::Undirected };
        EdgeList { ids, ends, weights, both_ways: BothWays::None }
            .build(Some(orientation), Repeats::Least)
    }
}

impl Serialize for Graph {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        GraphForm::of(self).map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Graph {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        GraphForm::deserialize(deserializer)?.build().map_err(de::Error::custom)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "VertexValues", deny_unknown_fields)]
struct ValuesForm<V> {
    vertices: Vertices,
    values: Vec<Option<V>>,
}

impl<V: Serialize> Serialize for VertexValues<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let values = self.ids.ascending().map(&*self.at_row).collect();
        ValuesForm { vertices: Vertices::of(&self.ids.sorted), values }.serialize(serializer)
    }
}

impl<'de, V: Deserialize<'de> + Clone + Send + Sync + 'static> Deserialize<'de>
    for VertexValues<V>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let ValuesForm::<V> { vertices, values } = ValuesForm::deserialize(deserializer)?;
        let sorted = vertices.checked().map_err(de::Error::custom)?;
        check_shape("the number of values", sorted.count(), values.len())
            .map_err(de::Error::custom)?;
        let ids = Arc::new(Ids { sorted, renumbering: None });
        Ok(Self {
            ids,
            few: None,
            lent: Arc::default(),
            at_row: Arc::new(move |row| values[row as usize].clone()),
        })
    }
}
