//! Signs that a file was meant otherwise.

use crate::readers::read;
use crate::setting::Outcome;
use semira::Hint::*;
use semira::{Graph, Orientation, ReadOptions};

#[test]
fn a_doubtful_reading_is_pointed_out() -> Outcome {
    for (text, hint) in [
        ("1 2\n2 3\n", MayBeUndirected),
        ("# Undirected graph\n1 2\n2 3\n", SaysUndirected { line: 1 }),
        ("% sym unweighted\n% 2 3 3\n2 1\n3 2\n", SaysUndirected { line: 1 }),
        ("Source,Target,Kind\n2,1,Undirected\n", SaysUndirected { line: 2 }),
        ("key,day,km\n2,1,7\n", GuessedColumns { names: ["key".into(), "day".into()] }),
        ("user_id,film_id\n2,1\n", MayBeBipartite { names: ["user_id".into(), "film_id".into()] }),
        (&"2,1,a,b\n".repeat(30), MostlyRepeats),
        ("% bip unweighted\n1 1\n2 1\n", SaysBipartite { line: 1 }),
        ("# g\n# Nodes: 4 Edges: 3\n2\t1\n2\t3", MayBeCutShort { line: 2, edges: 3 }),
        ("person,friend\nann,bo\nbo,cy\n", MayHaveHeader { line: 1 }),
        ("from,to\n#rust,go\ngo,#rust\n", MayBeEdge { line: 2 }),
        ("b a\na c\nc b\n#d a\n#e a\n", MayBeEdge { line: 4 }),
        ("1 2 3\n2 3 4 5\n3 1\n", MayBeAdjacencyList { line: 2 }),
        ("1 2 3 4\n2 3 4 5\n3 1\n", MayBeAdjacencyList { line: 3 }),
        ("0,1,0,1\n1,0,1,0\n0,1,0,1\n1,0,1,0\n", MayBeMatrix),
    ] {
        assert_eq!(read("g", text)?.read_report().unwrap().hints, [hint], "{text}");
    }
    Ok(())
}

#[test]
fn a_clear_reading_is_not() -> Outcome {
    for text in [
        "di,ann\nann,bo\nbo,cy\n",
        "# Directed graph\n# Nodes: 3 Edges: 2\n2 1\n2 1\n",
        "#source target\nb a\n# a note\n#a longer note\na c\n",
        "2 1\n#3 1\n",
    ] {
        assert_eq!(read("g", text)?.read_report().unwrap().hints, [], "{text}");
    }
    let directed = ReadOptions::default().orientation(Orientation::Directed);
    let graph = Graph::read_from("% sym\n1 2\n2 3\n".as_bytes(), "g", &directed)?;
    assert_eq!(graph.read_report().unwrap().hints, []);
    Ok(())
}
