//! Walking a NetworkX graph's dictionaries.

use crate::calls::call;
use crate::errors::invalid;
use crate::graph::Graph;
use crate::sources::orientation;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt};

/// Finds a node's place in the order of the dictionary.
struct Places<'py> {
    of_any: Bound<'py, PyDict>,
    /// For small integers, the usual nodes, a table saves hashing.
    of_integers: Vec<Option<u32>>,
}

fn small_integer(node: &Bound<PyAny>) -> Option<usize> {
    node.cast_exact::<PyInt>().ok()?.extract().ok()
}

impl<'py> Places<'py> {
    fn new(adjacency: &Bound<'py, PyDict>) -> PyResult<Self> {
        const SLOTS_PER_NODE: usize = 8;

        let of_any = PyDict::new(adjacency.py());
        let mut of_integers = vec![None; SLOTS_PER_NODE * adjacency.len()];
        for ((node, _), place) in adjacency.iter().zip(0u32..) {
            if let Some(slot) = small_integer(&node).and_then(|number| of_integers.get_mut(number))
            {
                *slot = Some(place);
            }
            of_any.set_item(node, place)?;
        }
        Ok(Self { of_any, of_integers })
    }

    fn of(&self, node: &Bound<PyAny>) -> PyResult<u32> {
        match small_integer(node).and_then(|number| *self.of_integers.get(number)?) {
            Some(place) => Ok(place),
            None => self.of_any.as_any().get_item(node)?.extract(),
        }
    }
}

/// Every weight is kept as a real, and also as an integer while all are.
#[derive(Default)]
struct Weights {
    reals: Vec<f64>,
    integers: Vec<i64>,
}

impl Weights {
    fn push(&mut self, weight: &Bound<PyAny>) -> PyResult<()> {
        let refusal = || {
            invalid(
                weight.py(),
                &format!("the weight {weight:?} is not an integer of 64 bits or a float"),
            )
        };
        if let Ok(real) = weight.cast::<PyFloat>() {
            self.reals.push(real.value());
        } else if let Ok(integer) = weight.extract::<i64>() {
            self.reals.push(integer as f64);
            self.integers.push(integer);
        } else if weight.hasattr("dtype")?
            && !weight.hasattr("__index__")?
            && weight.hasattr("is_integer")?
        {
            // NumPy's narrow reals. A fraction or a decimal would be rounded, and so is refused.
            self.reals.push(weight.extract()?);
        } else {
            return Err(refusal());
        }
        Ok(())
    }
}

/// A graph of a dictionary of dictionaries of attributes. Its ids are the nodes' places in that order.
/// It comes with each node's place, and with whether integers and floats are mixed among the weights.
#[pyfunction]
pub fn from_adjacency<'py>(
    adjacency: &Bound<'py, PyDict>,
    is_directed: bool,
    weight: Option<Bound<'py, PyAny>>,
    default: Bound<'py, PyAny>,
) -> PyResult<(Graph, Bound<'py, PyDict>, bool)> {
    let places = Places::new(adjacency)?;
    let mut offsets = vec![0];
    let mut targets = Vec::new();
    let mut weights = Weights::default();
    for ((_, neighbours), source) in adjacency.iter().zip(0..) {
        adjacency.py().check_signals()?;
        for (node, attributes) in neighbours.cast::<PyDict>()? {
            let target = places.of(&node)?;
            // An undirected edge is listed at both ends, and once is enough.
            if is_directed || target <= source {
                targets.push(target);
                if let Some(key) = &weight {
                    weights.push(
                        attributes.cast::<PyDict>()?.get_item(key)?.as_ref().unwrap_or(&default),
                    )?;
                }
            }
        }
        offsets.push(targets.len() as u64);
    }
    let Weights { reals, integers } = weights;
    let orientation = orientation(is_directed);
    let graph = call(adjacency.py(), || match reals.len() {
        0 => semira::Graph::from_csr(orientation, &offsets, &targets),
        all if all == integers.len() => {
            semira::Graph::from_weighted_csr(orientation, &offsets, &targets, &integers)
        }
        _ => semira::Graph::from_weighted_csr(orientation, &offsets, &targets, &reals),
    })?;
    Ok((Graph(graph), places.of_any, (1..reals.len()).contains(&integers.len())))
}
