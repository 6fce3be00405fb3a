//! The formats that describe their vertices: GraphML, GML, Pajek, METIS and SIF.

use crate::graphs::spelt;
use crate::readers::{assert_malformed, read};
use crate::setting::Outcome;
use semira::{Graph, IdKind, ReadOptions};

/// Each with its name, whether it is directed, its number of vertices, and its arcs.
pub const SAMPLES: &[(&str, &str, bool, usize, &str)] = &[
    ("g.graph", "% note\n4 2 1\n2 5\n1 5 4 6\n\n2 6\n", false, 4, "1>2:5 2>1:5 2>4:6 4>2:6"),
    ("g.metis", "2 1 111 2\n9 8 7 2 5\n9 8 7 1 5\n\n", false, 2, "1>2:5 2>1:5"),
    ("g.graph", "3 3\n2 3\n1 3\n1 2\n", false, 3, "1>2:1 1>3:1 2>1:1 2>3:1 3>1:1 3>2:1"),
    (
        "g.graph",
        "4 6 0\n2 3 4\n1 3 4\n1 2 4\n1 2 3\n",
        false,
        4,
        "1>2:1 1>3:1 1>4:1 2>1:1 2>3:1 2>4:1 3>1:1 3>2:1 3>4:1 4>1:1 4>2:1 4>3:1",
    ),
    ("g.graph", "5 1\n1 2\n", true, 3, "1>2:1 5>1:1"),
    ("g.sif", "a b\tpp\tc\td\ne\n", true, 4, "a b>c:1 a b>d:1"),
    (
        "g.net",
        "*Network n\r\n*Vertices 3\r\n 1 \"a b\" 0.1 0.2\r\n 2 c\r\n 3 \"d\"\r\n*Arcs\r\n1 2 2.5 c Red\r\n*Edges\r\n2 3 c Blue\r\n",
        true,
        3,
        "a b>c:2.5 c>d:1 d>c:1",
    ),
    (
        "g",
        "*vertices 3\n1 x\n2 x\n3 y\n*arcs\n*edgeslist\n1 2 3\n",
        false,
        3,
        "1>2:1 1>3:1 2>1:1 3>1:1",
    ),
    ("g.net", "A title\n*Vertices 2\n*Matrix\n0 4\n0 0\n", true, 2, "1>2:4"),
    ("g.net", "*Vertices 3 1\n*Matrix\n0 4\n", true, 3, "1>3:4"),
    (
        "g",
        "# note\ngraph\n[\n edge [ source 1 target 0 weight 2 value 9 ]\n directed 1\n node [ id 0 label \"Z&#252;rich &amp; [x]\" \
         graphics [ id 7 label \"no\" ] ]\n node [ id 1 label \"R&D\" ] edge [ source 0 target 0 ] ]",
        true,
        2,
        "R&D>Zürich & [x]:2 Zürich & [x]>Zürich & [x]:1",
    ),
    (
        "g.gml",
        "graph [ directed 1 node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 value 9 ] \
         edge [ source 2 target 1 weight 4 ] ]",
        true,
        2,
        "1>2:1 2>1:4",
    ),
    #[cfg(feature = "graphml")]
    (
        "g.xml",
        "<?xml version='1.0'?>\n<!-- note --><graphml><key id='n' for='node' attr.name='weight'/>\
         <key id='a' for='edge' attr.name='Weight'/><key id='b' for='edge' attr.name='weight'/>\
         <graph edgedefault='undirected'><edge source='a&amp;b' target='c' directed='true'>\
         <data key='a'> &#50;<![CDATA[.5]]> </data></edge><node id='a&amp;b'><data key='n'>x</data></node>\
         <node id='c'><graph edgedefault='directed'><node id='c::d'/><edge source='c::d' target='c'>\
         <data key='b'>3</data></edge></graph></node><node id='e'/><edge source='e' target='c'/></graph></graphml>",
        true,
        4,
        "a&b>c:2.5 c>e:1 c::d>c:3 e>c:1",
    ),
];

#[test]
fn each_sample_gives_its_graph() -> Outcome {
    for &(name, text, is_directed, vertices, arcs) in SAMPLES {
        let graph = read(name, text)?;
        let found = (graph.is_directed(), graph.vertex_count(), spelt(&graph)?.join(" "));
        assert_eq!(found, (is_directed, vertices, arcs.into()), "{text}");
    }
    Ok(())
}

#[test]
fn a_flaw_is_named_with_its_line() {
    for (name, text, line, words) in [
        ("g.graph", "3 2\n2\n1 3\n", 3, "an edge of vertex 2 is"),
        ("g.graph", "2 1 1\n2 5\n1 6\n", 3, "alike"),
        ("g.graph", "2 4\n2\n1\n", 1, "declares 4"),
        ("g.graph", "2 1\n2\n1\n1\n", 4, "more vertices"),
        ("g.graph", "2 1\n3\n1\n", 2, "from 1 to 2"),
        ("g.net", "*Vertices 2\n*Arcs\n1 3\n", 3, "from 1 to 2"),
        ("g.net", "*Vertices 2\n*Matrix\n0 1\n1\n", 4, "too few"),
        ("g.net", "*Vertices 2\n*Partition p\n", 2, "*Partition"),
        ("g.net", "*Vertices 99999999999\n", 1, "limit"),
        ("g.gml", "graph [\nnode [ id 1 ]\nedge [ source 1 target 2 ]\n]", 3, "no node"),
        ("g.gml", "graph [\nnode [ id 1 ]\nnode [ id 1 ] ]", 3, "second node"),
        ("g.gml", "graph [\nnode [ id 1 ]\n", 3, "whole"),
        // The string is longer than what is read at once.
        ("g.gml", &format!("graph [ note \"{}\" 7", "é\n".repeat(99_999)), 100_000, "a key"),
        ("g.gml", "graph [\nnote \"a\nb ]", 2, "not closed"),
        ("g.gml", "graph [ ]\ngraph [ ]", 2, "second graph"),
        ("g.gml", &format!("graph [ {}", "a [ ".repeat(100_000)), 1, "whole"),
    ] {
        assert_malformed(read(name, text), line, words);
    }
}

#[test]
#[cfg(feature = "graphml")]
fn xml_has_its_limits() {
    let entity =
        "<!DOCTYPE graphml [<!ENTITY e 'a'>]>\n<graphml><graph><node id='&e;'/></graph></graphml>";
    for (text, line, words) in [
        (entity, 2, "entity"),
        (&format!("<graphml>{}", "<graph><node id='a'>".repeat(200)), 1, "limit of 256"),
        ("<graphml><graph>\n<hyperedge/></graph></graphml>", 2, "hyperedge"),
        ("<graphml><graph>\n<edge source='a'/></graph></graphml>", 2, "no target"),
        ("<graphml><graph/>\n<graph/></graphml>", 2, "second graph"),
        ("<graphml><graph>\n<node id='a'/>", 2, "whole"),
    ] {
        assert_malformed(read("g.graphml", text), line, words);
    }
}

#[test]
fn options_choose_the_weights_and_the_ids() -> Outcome {
    let text = "graph [ node [ id 1 label \"a\" ] node [ id 2 label \"b\" ] edge [ source 1 target 2 km 7 weight NAN ] ]";
    let with = |options: ReadOptions| spelt(&Graph::read_from(text.as_bytes(), "g.gml", &options)?);
    let columns = |spec: &str| ReadOptions::default().columns(spec.parse().unwrap());
    assert_malformed(with(ReadOptions::default()), 1, "NAN");
    assert_eq!(with(columns("source,target,km"))?, ["a>b:7", "b>a:7"]);
    assert_eq!(with(columns("source,target").ids(IdKind::Numbers))?, ["1>2:1", "2>1:1"]);
    assert_malformed(with(columns("source,target,miles")), 1, "miles");
    assert!(with(columns("1,2")).is_err() && with(ReadOptions::default().bipartite()).is_err());
    Ok(())
}

#[test]
fn two_declared_vertices_never_become_one_number() -> Outcome {
    for (name, text) in [
        ("g.gml", "graph [ directed 1 node [ id 1 ] node [ id 01 ] edge [ source 1 target 01 ] ]"),
        #[cfg(feature = "graphml")]
        (
            "g.graphml",
            "<graphml><graph edgedefault='directed'><node id='1'/><node id='01'/>\
             <edge source='1' target='01'/></graph></graphml>",
        ),
    ] {
        let read_as = |text: &str, kind| {
            Graph::read_from(text.as_bytes(), name, &ReadOptions::default().ids(kind))
        };
        let message = read_as(text, IdKind::Numbers).unwrap_err().to_string();
        assert!(message.contains("\"1\" and \"01\" are the same one"), "{message}");
        assert_eq!(spelt(&read_as(text, IdKind::Text)?)?, ["1>01:1"]);
        assert_eq!(spelt(&read_as(&text.replace("01", "02"), IdKind::Numbers)?)?, ["1>2:1"]);
    }
    Ok(())
}
