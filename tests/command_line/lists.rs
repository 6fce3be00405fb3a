//! The commands that read files of vertices or pairs, or write rows that are not by vertex.

use crate::folder::Folder;
use serde_json::json;

#[track_caller]
fn rows(folder: &Folder, arguments: &str) -> String {
    let output = folder.run(&format!("{arguments} --output -"));
    assert_eq!(output.status, 0, "{}", output.err);
    output.out
}

#[test]
fn pairs_keep_their_order_however_the_file_was_saved() {
    let folder = Folder::new();
    for text in [
        "40 30\n30 10\n40 30\n",
        "\u{feff}source,target\r\n40,30\r\n30,10\r\n40,30",
        "# trips\n\nfrom;to;note\n\"40\";30;a\n30;10;b\n40;30;c\n",
    ] {
        folder.write("pairs.csv", text);
        let found = rows(&folder, "distances g.csv --weighted --pairs pairs.csv");
        assert_eq!(found, "source,target,distance\n40,30,7\n30,10,\n40,30,7\n");
    }
    let found = rows(&folder, "similarity g.csv --pairs pairs.csv");
    assert_eq!(found, "source,target,similarity\n40,30,0.5\n30,10,0.25\n40,30,0.5\n");
}

#[test]
fn a_bad_line_and_an_unknown_vertex_are_named() {
    let folder = Folder::new();
    for (command, text, words) in [
        ("distances g.csv --pairs", "10 20\n30\n", ["line 2", "two vertices"]),
        ("similarity g.csv --pairs", "10 20\n20 30 40\n", ["line 2", "3 cells"]),
        ("distances g.csv --pairs", "10 77\n", ["line 1", "77"]),
        ("distances g.csv --sources", "10\n\n20 30\n", ["line 3", "one vertex"]),
        ("pagerank g.csv --each-source", "10\nLima\n", ["line 2", "Lima"]),
    ] {
        folder.write("list.txt", text);
        let output = folder.run(&format!("{command} list.txt"));
        output.assert_fails(1, &["list.txt", words[0], words[1]]);
    }
    folder.run("distances g.csv --pairs nowhere.txt").assert_fails(1, &["nowhere.txt"]);
    folder.run("distances g.csv").assert_fails(2, &["pairs", "sources"]);
    folder.write("list.csv", "10\n");
    folder
        .run("distances g.csv --sources list.csv --output list.csv")
        .assert_fails(2, &["overwrite"]);
}

#[test]
fn a_list_of_labels_may_have_spaces_and_a_header() {
    let folder = Folder::new();
    folder.write("towns.csv", "from,to\nSan José,Lima\nLima,La Paz\n");
    folder.write("starts.txt", "vertex\nSan José\n");
    folder.write("ends.txt", "La Paz\nLima\n");
    let found = rows(&folder, "distances towns.csv --sources starts.txt --targets ends.txt");
    assert_eq!(found, "source,target,distance\nSan José,La Paz,2\nSan José,Lima,1\n");
    folder
        .assert_fields("distances towns.csv --sources ends.txt", json!({"pairs": 6, "reached": 3}));
}

#[test]
fn rows_by_pair_and_by_step_have_their_columns() {
    let folder = Folder::new();
    folder.write("starts.txt", "30\n20\n");
    folder.write("path.txt", "1 2\n2 3\n");
    for (arguments, right) in [
        (
            "pagerank g.csv --each-source starts.txt --top 1 --damping 0",
            "source,vertex,rank\n20,20,1.0\n30,30,1.0\n",
        ),
        ("walks path.txt --length 1", "walk,step,vertex\n0,0,1\n0,1,2\n1,0,2\n1,1,3\n2,0,3\n"),
        ("truss g.csv", "source,target,truss\n10,20,3\n10,30,3\n10,40,2\n20,30,3\n"),
        ("similarity path.txt --nearest 2", "source,target,similarity\n1,3,1.0\n3,1,1.0\n"),
        ("betweenness path.txt --edges", "source,target,betweenness\n1,2,2.0\n2,3,2.0\n"),
        ("degrees path.txt", "vertex,out_degree,in_degree\n1,1,0\n2,1,1\n3,0,1\n"),
        ("diameter path.txt", "vertex,eccentricity\n1,2\n2,1\n3,0\n"),
    ] {
        assert_eq!(rows(&folder, arguments), right, "{arguments}");
    }
}
