//! From one table of edges to one table of answers.

use crate::folder::Folder;
use crate::setting::Outcome;
use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, UInt32Type, UInt64Type};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serde_json::json;
use std::fs::File;

#[test]
fn run_gives_the_columns_of_each_algorithm_alone() {
    let folder = Folder::new();
    let steps = [
        ("pagerank:damping=0.5,weighted", "pagerank karate --damping 0.5 --weighted"),
        ("leiden:resolution=2", "leiden karate --resolution 2"),
        ("leiden", "leiden karate"),
        ("bfs:source=1,source=34,max-depth=1", "bfs karate --source 1 --source 34 --max-depth 1"),
        ("triangles", "triangles karate"),
    ];
    let call = format!("run karate {} --output all.csv", steps.map(|step| step.0).join(" "));
    let columns =
        ["vertex", "rank", "leiden_community", "leiden_2_community", "level", "triangles"];
    folder.assert_fields(
        &call,
        json!({"columns": columns, "triangles_triangles": 45, "device": "cpu"}),
    );
    let column = |text: &str, at: usize| {
        text.lines()
            .skip(1)
            .map(|row| row.split(',').nth(at).unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    for ((_, alone), at) in steps.into_iter().zip(1..) {
        assert_eq!(
            column(&folder.text("all.csv"), at),
            column(&folder.run(&format!("{alone} --output -")).out, 1),
            "{alone}"
        );
    }
}

#[test]
fn run_refuses_a_wrong_step_before_it_loads() {
    for (step, words) in [
        ("pagrank", "pagerank"),
        ("leiden:size=2", "resolution"),
        ("leiden:resolution", "needs a value"),
        ("leiden:resolution=x", "not a number"),
        ("leiden:seed=1,seed=2", "twice"),
        ("leiden:resolution=-1", "zero or more"),
        ("pagerank:each-source=list", "file"),
        ("betweenness:edges", "by itself"),
        ("bfs:reached", "by itself"),
    ] {
        Folder::new().run(&format!("run missing.csv cores {step}")).assert_fails(2, &[words]);
    }
}

#[test]
fn each_algorithm_says_whether_it_has_a_row_for_each_vertex() {
    let folder = Folder::new();
    folder.write("cycle.csv", "1,2\n2,1\n");
    let mut refused = Vec::new();
    for algorithm in semira::algorithms::descriptions() {
        let name = algorithm.description().name;
        let graph = if name == "eigenvector" { "cycle.csv" } else { "g.csv" };
        match folder.run(&format!("run {graph} {name}")) {
            output if output.status == 0 => {}
            output => {
                assert_eq!(output.status, 2, "{}", output.err);
                assert!(!output.err.contains("that of"), "{}", output.err);
                refused.push(name);
            }
        }
    }
    assert_eq!(refused, ["distances", "walks", "truss", "similarity", "spanning-forest"]);
}

#[test]
fn parquet_and_arrow_have_exact_ids_and_nulls() -> Outcome {
    let folder = Folder::new();
    folder.write("big.txt", "18446744073709551615 1\n1 2\n");
    for name in ["t.parquet", "t.arrow"] {
        folder.assert_fields(
            &format!("run big.txt bfs:source=1 pagerank --output {name}"),
            json!({}),
        );
        let file = File::open(folder.path(name))?;
        let batch = match name {
            "t.arrow" => arrow_ipc::reader::FileReader::try_new(file, None)?.next(),
            _ => ParquetRecordBatchReaderBuilder::try_new(file)?.build()?.next(),
        };
        let batch = batch.unwrap()?;
        assert_eq!(batch["vertex"].as_primitive::<UInt64Type>().values(), &[1, 2, u64::MAX]);
        assert!(batch["level"].as_primitive::<UInt32Type>().iter().eq([Some(0), Some(1), None]));
        assert!(
            (batch["rank"].as_primitive::<Float64Type>().values().iter().sum::<f64>() - 1.0).abs()
                < 1e-9
        );
    }
    Ok(())
}

#[test]
fn a_guard_against_spreadsheets_is_reported_and_can_be_turned_off() {
    let folder = Folder::new();
    folder.write("calls.csv", "from,to\n+4915112345,\"two\nlines\"\nann,+4915112345\n");
    let call = "bfs calls.csv --source +4915112345 --reached --output t.csv";
    let summary = folder.assert_fields(call, json!({"labels_guarded": 1}));
    assert!(summary["hints"].to_string().contains("--exact-labels"));
    assert_eq!(folder.text("t.csv"), "vertex,level\n'+4915112345,0\n\"two\nlines\",1\n");
    folder.assert_fields(&format!("{call} --exact-labels"), json!({"labels_guarded": null}));
    assert!(folder.text("t.csv").starts_with("vertex,level\n+4915112345,0\n"));
}

#[test]
fn results_say_which_side_a_vertex_is_on() {
    let folder = Folder::new();
    folder.write("ratings.csv", "userId,movieId\n1,1\n2,1\n");
    let output = folder
        .run("bfs ratings.csv --bipartite --undirected --source source:1 --parents --output -");
    assert_eq!(
        output.out,
        "vertex,side,level,parent,parent_side\n1,source,0,,\n2,source,2,1,target\n1,target,1,1,source\n"
    );
    folder.run("bfs ratings.csv --bipartite --source 1").assert_fails(2, &["source:1 or target:1"]);
}

#[test]
fn an_undirected_row_among_directed_ones_is_one_listing() {
    let folder = Folder::new();
    let gephi = "Source,Target,Type,Weight\n1,2,Undirected,5\n2,1,Directed,7\n3,3,Undirected,1\n";
    folder.write("mixed.csv", gephi);
    let edges =
        |arguments: &str| folder.run(&format!("convert {arguments} -")).out.replace('\n', " ");
    assert_eq!(edges("mixed.csv --merge first"), "source,target,weight 1,2,5 2,1,5 3,3,1 ");
    assert_eq!(edges("mixed.csv --merge sum"), "source,target,weight 1,2,5 2,1,12 3,3,1 ");

    folder.write("mixed.net", "*Vertices 3\n*Edges\n1 2 5\n*Arcs\n2 3 7\n");
    assert_eq!(edges("mixed.net --undirected --merge sum"), "source,target,weight 1,2,5 2,3,7 ");

    folder.write("sides.csv", "Source,Target,Type\n1,8,Undirected\n2,9,Directed\n");
    assert_eq!(
        folder.run("degrees sides.csv --bipartite --output -").out,
        "vertex,side,out_degree,in_degree\n1,source,1,1\n2,source,1,0\n8,target,1,1\n9,target,0,1\n"
    );
}

#[test]
fn a_result_that_ignores_directions_is_drawn_without_them() {
    let folder = Folder::new();
    folder.write("d.csv", "source,target,weight\n1,2,9\n2,1,4\n3,1,5\n3,2,6\n");
    for command in ["truss", "similarity", "spanning-forest"] {
        folder.assert_fields(&format!("{command} d.csv --output d.graphml"), json!({}));
        assert_eq!(
            folder.run("convert d.graphml -").out,
            "source,target,weight\n1,2,4\n1,3,5\n2,3,6\n"
        );
    }
    let edge =
        r#"<edge source="1" target="2"><data key="edge0">4</data><data key="edge1">4</data>"#;
    assert!(folder.text("d.graphml").contains(edge));
}

#[test]
fn a_doubtful_table_gets_a_hint() {
    let folder = Folder::new();
    for (table, words) in [
        ("order,source,target\n#1001,1,2\n7,2,3\n", "line 2 was skipped"),
        ("source,from,to\nweb,2,3\n", "\"from\" was passed over"),
        ("payer,payee,amount,origin,destination\n1,2,3,US,UK\n", "\"payer\" was passed over"),
        ("source,target,date,amount\n1,2,20240101,5\n", "\"amount\" was passed over"),
        (":START_ID(Person),:END_ID(Film)\n2,1\n", "--bipartite"),
    ] {
        folder.write("t.csv", table);
        let summary = folder.assert_fields("info t.csv", json!({}));
        let hints = summary["hints"].as_array().unwrap();
        assert!(hints.iter().any(|hint| hint.as_str().unwrap().contains(words)), "{summary}");
    }
    folder.write("t.csv", ":START_ID(Person),:END_ID(Person),weight,amount\n2,1,1,1\n");
    folder.assert_fields("info t.csv", json!({"hints": null}));
}

#[test]
fn igraphs_names_are_the_ids() {
    let folder = Folder::new();
    folder.write(
        "i.gml",
        "graph [ directed 1 node [ id 0 name \"b\" ] node [ id 1 name \"a\" ]\n\
         edge [ source 0 target 1 value 9 ] edge [ source 1 target 0 weight 3 value 8 ] ]",
    );
    assert_eq!(folder.run("convert i.gml -").out, "source,target,weight\na,b,3\nb,a,1\n");
    let graphml = "<graphml><key id='v' for='node' attr.name='name'/><graph edgedefault='directed'>\
        <node id='n0'><data key='v'>b</data></node><node id='n1'><data key='v'>a</data></node>\
        <edge source='n0' target='n1'/></graph></graphml>";
    folder.write("i.graphml", graphml);
    assert_eq!(folder.run("convert i.graphml -").out, "source,target\nb,a\n");
    folder.write("i.graphml", graphml.replace("n1", "x"));
    assert_eq!(folder.run("convert i.graphml -").out, "source,target\nn0,x\n");
}

#[test]
fn graphml_has_the_results_as_attributes() {
    let folder = Folder::new();
    folder.assert_fields("run g.csv cores bfs:source=20 --output g.graphml", json!({}));
    let text = folder.text("g.graphml");
    assert!(
        text.contains(r#"<key id="node1" for="node" attr.name="level" attr.type="long"/>"#),
        "{text}"
    );
    assert!(
        text.contains(
            r#"<node id="30"><data key="node0">2</data><data key="node1">1</data></node>"#
        ),
        "{text}"
    );
    assert_eq!(folder.run("convert g.graphml -").out, folder.run("convert g.csv -").out);
    folder.assert_fields("truss g.csv --undirected --output e.graphml", json!({}));
    assert!(
        folder
            .text("e.graphml")
            .contains(r#"target="40"><data key="edge0">2</data><data key="edge1">2</data>"#)
    );
    folder.run("similarity g.csv --nearest 3 --output s.graphml").assert_fails(2, &["edges"]);
    assert!(!folder.path("s.graphml").exists());
}

#[test]
fn subgraph_takes_its_steps_in_order() {
    let folder = Folder::new();
    folder.write("list.txt", "10\n20\n40\n");
    for (steps, rows) in [
        ("--core 2", "10,20,4\n10,30,9\n20,30,1\n"),
        ("--reverse --source 20 --hops 1", "20,10,4\n"),
        ("--vertices list.txt --largest-component", "10,20,4\n40,10,2\n"),
    ] {
        assert_eq!(
            folder.run(&format!("subgraph g.csv - {steps}")).out,
            format!("source,target,weight\n{rows}")
        );
    }
}

#[test]
fn no_option_is_ignored_in_silence() {
    let folder = Folder::new();
    folder.assert_fields(
        "convert g.csv g.semira",
        json!({"id_columns": [1, 2], "id_names": ["from", "to"]}),
    );
    for (call, words) in
        [("sssp g.semira --merge sum", "snapshot"), ("bfs g.csv --merge sum", "no weights")]
    {
        let output = folder.run(call);
        assert!(
            output.status == 0 && output.err.contains("--merge") && output.err.contains(words),
            "{}",
            output.err
        );
    }
    folder.run("info g.csv --skip-nulls").assert_fails(2, &["Parquet"]);
    folder.run("info g.semira --bipartite").assert_fails(2, &["--bipartite"]);
}

/// Each command of the guide must print the lines that it shows, and each file that it shows is written
/// before the commands or compared after them.
#[test]
fn the_guide_holds() {
    let folder = Folder::new();
    let mut commands = 0;
    for block in include_str!("../../docs/payments.md").split("```").skip(1).step_by(2) {
        let (kind, body) = block.split_once('\n').unwrap();
        match kind.split_once(' ') {
            Some(("csv", name)) if folder.path(name).exists() => {
                assert_eq!(folder.text(name), body)
            }
            Some(("csv", name)) => folder.write(name, body),
            _ if kind == "console" => {
                for call in body.split("$ semira ").skip(1) {
                    let (arguments, shown) = call.split_once('\n').unwrap();
                    let output = folder.run(arguments);
                    assert_eq!(output.status, 0, "{}", output.err);
                    assert!(
                        shown.lines().all(|line| output.out.lines().any(|own| own == line)),
                        "{arguments}:\n{}",
                        output.out
                    );
                    commands += 1;
                }
            }
            _ => {}
        }
    }
    assert_eq!(commands, 4);
}
