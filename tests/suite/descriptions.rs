//! The list of algorithms, their settings and their tables.

use crate::setting::Outcome;
use semira::Orientation::Directed;
use semira::algorithms::{descriptions, named};
use semira::analysis::{self, Algorithm, Parameter, ParameterKind, Settings, Table, Value, Values};
use semira::{Device, Error, Graph, Result, VertexId, datasets};
use std::fmt::Write;

fn run(name: &str, graph: &Graph, settings: Settings) -> Result<Table> {
    analysis::run(named(name).unwrap(), graph, &settings.device(Device::Cpu))
}

#[test]
fn a_table_refuses_the_values_of_other_rows_and_a_name_that_is_taken() -> Outcome {
    let graph = datasets::load("karate")?;
    let some = graph.subgraph([1, 2, 3])?;
    let cores = semira::cores(&some)?;
    let refusal = |table: Table| table.with_values("core", &cores).unwrap_err().to_string();

    // Another graph will do if it has the same vertices.
    let table = Table::by_vertex(&graph.subgraph([3, 2, 1])?).with_values("core", &cores)?;
    assert_eq!(table.columns()[1].values(), Values::U32(&[2, 2, 2]));
    assert!(refusal(table).contains("has a \"core\" already"));
    assert!(refusal(Table::by_vertex(&graph.subgraph([1, 2, 4])?)).contains("other vertices"));
    assert!(refusal(Table::by_pair(&some, some.edges())?).contains("other vertices"));
    Ok(())
}

#[test]
fn a_table_lends_typed_columns() -> Outcome {
    let graph = Graph::from_weighted_edges(Directed, [(10, 20, 4), (20, 30, 1), (40, 10, 2)])?;
    let sources = vec![VertexId::from("10"), 10.into()];
    let table =
        run("sssp", &graph, Settings::default().set("source", sources).set("parents", true))?;
    let names = Vec::from_iter(table.columns().iter().map(|column| column.name()));
    assert_eq!(
        (names, table.keys().len(), table.rows()),
        (vec!["vertex", "distance", "parent"], 1, 4)
    );
    let [_, distances, parents] = table.columns() else { unreachable!() };
    assert_eq!(distances.values(), Values::I64(&[0, 4, 5, 0]));
    assert_eq!(distances.present(), Some(&[true, true, true, false][..]));
    assert_eq!(
        [2, 3, 4].map(|row| parents.get(row)),
        [VertexId::from(20).into(), Value::Absent, Value::Absent]
    );
    assert!(table.figures().contains(&("sources".into(), vec![VertexId::from(10)].into())));

    let top = table.top(2);
    assert_eq!(top.columns()[0].values(), Values::Vertices(&[2, 1]));
    assert_eq!(top.columns()[1].values(), Values::I64(&[5, 4]));
    assert_eq!(table.top(9).rows(), 3);
    Ok(())
}

#[test]
fn a_column_must_fit_its_table() -> Outcome {
    let graph = Graph::from_edges(Directed, [(1, 2)])?;
    let short = Table::by_vertex(&graph).with_column("size", [Some(1u32)]);
    assert!(matches!(short, Err(Error::ShapeMismatch { expected: 2, found: 1, .. })));
    let unknown = Table::by_vertex(&graph).with_column("label", [None, Some(VertexId::from(3))]);
    assert!(matches!(unknown, Err(Error::UnknownVertex { .. })));
    Ok(())
}

#[test]
fn wrong_settings_are_named() -> Outcome {
    let graph = datasets::load("karate")?;
    let with = |name, value: Value| Settings::default().set(name, value);
    for (algorithm, settings, words) in [
        ("cores", with("depth", 1.into()), "\"depth\" is not among []"),
        ("bfs", with("max-depth", (-1).into()), "max-depth: -1 is not a whole number"),
        ("bfs", with("target", VertexId::from(99).into()), "no vertex 99"),
        ("betweenness", with("samples", 0.into()), "samples: 0 is not"),
        ("betweenness", with("seed", 1.into()), "seed: it needs samples"),
        ("pagerank", with("precision", "f16".into()), "f16 is not f32 or f64"),
        ("pagerank", with("damping", 2.into()), "damping: 2 is not from 0 to 1"),
        ("pagerank", with("iterations", 1.into()).set("max-iterations", 1), "cannot be given with"),
    ] {
        let error = run(algorithm, &graph, settings).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    Ok(())
}

fn usage(parameter: &Parameter) -> String {
    match parameter.kind {
        ParameterKind::Choice(words) => format!("--{} {}", parameter.name, words.join("\\|")),
        _ => format!("--{} {}", parameter.name, parameter.placeholder).trim_end().into(),
    }
}

fn quoted<'a>(names: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(names.map(|name| format!("`{name}`"))).join(", ")
}

/// An algorithm's row in the table, and its own section.
fn documentation(
    algorithm: &dyn Algorithm,
    graph: &Graph,
) -> Result<(String, String), Box<dyn std::error::Error>> {
    let description = algorithm.description();
    let name = description.name;
    let settings = match name {
        "distances" => Settings::default().set("sources", vec![VertexId::from(1)]),
        _ => Settings::default(),
    };
    let table = match name {
        "topological-order" => run(name, &Graph::from_edges(Directed, [(1, 2)])?, settings)?,
        _ => run(name, graph, settings)?,
    };
    let columns = quoted(table.columns().iter().map(|column| column.name()));
    let fields = quoted(table.figures().iter().map(|(name, _)| name.as_str()));
    let row = format!("| [`{name}`](#{name}) | {columns} | {fields} |\n");

    let mut section =
        format!("\n## {name}\n\n{}. {}\n\n```sh\n", description.summary, description.meaning);
    for example in description.examples {
        writeln!(section, "semira {name} {example}")?;
    }
    section += "```\n";
    if !description.parameters.is_empty() {
        section += "\n| option | | default |\n|---|---|---|\n";
    }
    for parameter in &description.parameters {
        let default = parameter.default_help.unwrap_or_default();
        writeln!(section, "| `{}` | {} | {default} |", usage(parameter), parameter.help)?;
    }
    Ok((row, section))
}

#[test]
fn the_page_of_algorithms_is_what_the_list_says() -> Outcome {
    const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/algorithms.md");
    const MARK: &str = "<!-- The rest is written by `SEMIRA_WRITE_DOCS=1 cargo test --test suite descriptions`. -->\n";

    let graph = datasets::load("karate")?;
    let mut rows = String::from("\n| subcommand | columns | summary fields |\n|---|---|---|\n");
    let mut sections = String::new();
    for &algorithm in descriptions() {
        let (row, section) = documentation(algorithm, &graph)?;
        rows += &row;
        sections += &section;
    }
    let page = include_str!("../../docs/algorithms.md");
    let (introduction, _) = page.split_once(MARK).ok_or("the page has lost its mark")?;
    let expected = format!("{introduction}{MARK}{rows}{sections}");
    if std::env::var_os("SEMIRA_WRITE_DOCS").is_some() {
        return Ok(std::fs::write(PAGE, expected)?);
    }
    assert!(page == expected, "docs/algorithms.md is out of date; its mark says how to write it");
    Ok(())
}
