//! Text ids, and telling a header from an edge.

use crate::graphs::spelt;
use crate::readers::read;
use crate::setting::Outcome;
use semira::{Error, IdKind, VertexId, bfs, pagerank};

#[test]
fn ids_come_back_as_they_were_spelt() -> Outcome {
    for (text, expected) in [
        ("ann bo\nbo Ann\n", &["ann>bo:1", "bo>Ann:1"][..]),
        ("01234,7\n1234,007\n", &["01234>7:1", "1234>007:1"]),
        ("-1 -2\n1 2\n", &["-1>-2:1", "1>2:1"]),
        ("\"a\" \"b,\"\n", &["a>b,:1"]),
        ("1 x\n1 2\n", &["1>2:1", "1>x:1"]),
        ("NaN inf 2\nnull NA 3\n", &["NaN>inf:2", "null>NA:3"]),
        ("New York\t\" a \"\"b\"\" \"\t2\n", &["New York>a \"b\":2"]),
        ("\"#a\",5\" disk\n", &["#a>5\" disk:1"]),
        ("a b {}\nb c {'weight': 4, 'note': 'x y'}\n", &["a>b:1", "b>c:4"]),
        ("{a-1},{b-2}\n1.0,{a-1}\n", &["1.0>{a-1}:1", "{a-1}>{b-2}:1"]),
        ("from;to\nLyon, FR;東京\n", &["Lyon, FR>東京:1"]),
    ] {
        let graph = read("g", text)?;
        assert_eq!(spelt(&graph)?, expected);
        assert_eq!(graph.id_kind(), IdKind::Text);
    }
    Ok(())
}

#[test]
fn a_header_is_text_above_numbers_or_has_the_usual_names() -> Outcome {
    for (text, header_line, edges) in [
        ("rater,ratee\n1,2\n", Some(1), 1),
        ("# note\nhere,there,km\nLima,Quito,1300\n", Some(2), 1),
        ("Origin,Destination\nLima,Quito\n", Some(1), 1),
        ("source,target\nsource,sink\n", Some(1), 1),
        ("Lima,Quito,1300\nQuito,Cali,470\n", None, 2),
        ("Lima,Quito\n7,Quito\n", None, 2),
        ("1,2,far\n2,3,4\n", None, 2),
    ] {
        let graph = read("g", text)?;
        let found = (graph.read_report().unwrap().header_line, graph.edge_count());
        assert_eq!(found, (header_line, edges), "{text}");
    }
    Ok(())
}

#[test]
fn either_kind_of_id_finds_a_vertex() -> Outcome {
    let (labelled, numbered) = (read("g", "b 7\n7 a\n")?, read("g", "5 7\n")?);
    assert_eq!((bfs(&labelled, 7)?.get("a"), bfs(&numbered, "5")?.get("7")), (Some(1), Some(1)));
    assert_eq!(labelled.vertices().collect::<Vec<_>>(), ["7", "a", "b"].map(VertexId::from));
    assert_eq!(pagerank(&labelled)?.top(1)[0].0.as_text(), Some("a"));
    for graph in [labelled, numbered] {
        assert!(matches!(bfs(&graph, "B"), Err(Error::UnknownVertex { id }) if id == "B".into()));
    }
    Ok(())
}
