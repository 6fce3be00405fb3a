//! What every algorithm shares: its description, its stages, the choice of a device with the
//! fallback to the CPU, and the [`Table`] of its answers.
//!
//! An algorithm of your own gets all of that by implementing [`Algorithm`]:
//!
//! ```
//! use semira::analysis::{self, Algorithm, Description, Query, Settings, Stages, Table, Values};
//! use semira::{Graph, Result, Work};
//!
//! struct OutDegrees;
//!
//! impl Algorithm for OutDegrees {
//!     fn description(&self) -> Description {
//!         Description::new("out-degrees", "Count the edges that leave each vertex")
//!     }
//!
//!     fn query<'g>(&self, graph: &'g Graph, _: &Settings) -> Result<Query<'g, Table>> {
//!         let degrees = Query::new(graph, Work::Passes(1.0), |context| {
//!             let adjacency = graph.adjacency(context)?;
//!             Ok(Stages::new(move || adjacency.row_lengths(), |found| graph.fetch(found, |d| d)))
//!         });
//!         Ok(degrees.map(|degrees| Table::by_vertex(graph).with_values("degree", &degrees)))
//!     }
//! }
//!
//! let graph = semira::datasets::load("karate")?;
//! let table = analysis::run(&OutDegrees, &graph, &Settings::default())?;
//! let degrees = table.column("degree").map(|column| column.values());
//! assert!(matches!(degrees, Some(Values::U32([16, 9, 10, ..]))));
//! # Ok::<(), semira::Error>(())
//! ```

mod algorithm;
mod choice;
mod column;
mod gauge;
mod parameter;
mod query;
mod self_test;
mod settings;
mod table;
#[cfg(feature = "arrow")]
mod to_arrow;
mod to_graphml;
mod together;
mod trust;
mod value;
mod work;

pub use algorithm::{Algorithm, Description, check, prepare, run};
pub use choice::trusted_gpu;
pub use column::{Cell, TableColumn, Values};
pub use gauge::{Gauge, Task};
pub use parameter::{Parameter, ParameterKind};
pub use query::{Computed, Prepared, Query, Stages};
pub use self_test::Verdict;
pub use settings::Settings;
pub use table::Table;
pub use together::{Step, check_together, run_together};
pub use trust::self_test;
pub use value::Value;
pub use work::Work;

pub use crate::host::memory::check_host_memory;
