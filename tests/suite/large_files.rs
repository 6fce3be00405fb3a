//! Files of many blocks, which are parsed side by side.

use crate::graphs::{arcs, spelt};
use crate::readers::{assert_malformed, read};
use crate::setting::Outcome;
use semira::{Graph, WeightRange};

const LINES: usize = 200_000;

/// Distinct edges, in order. `odd` may replace some lines, which count from 1.
fn rows(row: impl Fn(usize, usize) -> String, odd: &[(usize, &str)]) -> String {
    let line = |number: usize| match odd.iter().find(|(at, _)| *at == number) {
        Some((_, text)) => format!("{text}\n"),
        None => row(1 + number / 100, 1 + number % 100) + "\n",
    };
    (1..=LINES).map(line).collect()
}

fn weighted(from: usize, to: usize) -> String {
    format!("{from} {to} {}", from % 7)
}

#[test]
fn plain_rows_read_as_padded_ones_do() -> Outcome {
    let ids =
        ["1", "007", "4294967296", "18446744073709551615", "18446744073709551616", "+2", "-1"];
    let weights = [
        "0",
        "-3",
        "+4",
        "1e3",
        "2.5",
        "9223372036854775808",
        "NaN",
        "",
        "5 6",
        "1e999",
        "1.234",
        "05",
    ];
    let outcome = |name: &str, text: &str| {
        let graph = read(name, text).map_err(|error| error.to_string())?;
        let range = graph.weight_range().map_err(|error| error.to_string())?;
        Ok::<_, String>((range, spelt(&graph).unwrap()))
    };
    for (name, head, tag, separator) in [
        ("g", "1 1 1\n", "", " "),
        ("g", "1\t1\t1\n", "", "\t"),
        ("g", "from,to,weight\n1,1,1\n", "", ","),
        ("g", "1;1;1\n", "", ";"),
        ("g", "1 1\n", "", " "),
        ("g.gr", "p sp 9 1\n", "a ", " "),
        ("g", "%%MatrixMarket matrix coordinate real general\n9 9 1\n", "", " "),
        ("g", "%%MatrixMarket matrix coordinate integer symmetric\n9 9 1\n", "", " "),
        ("g", "%%MatrixMarket matrix coordinate pattern general\n9 9 1\n", "", " "),
    ] {
        for (id, weight) in ids.into_iter().flat_map(|id| weights.map(|weight| (id, weight))) {
            let row = [id, "3", weight].join(separator);
            for end in ["\n", "\r\n", ""] {
                // A space in front rules the shortcut out.
                let [plain, padded] = ["", " "].map(|pad| {
                    // A list's first two rows never take it.
                    let head = head.repeat(if head.starts_with('1') { 2 } else { 1 });
                    outcome(name, &format!("{head}{pad}{tag}{}{end}", row.trim()))
                });
                assert_eq!(plain, padded, "{head}{row}");
            }
        }
    }
    Ok(())
}

#[test]
fn weights_and_ids_widen_wherever_they_first_need_to() -> Outcome {
    for (odd, range) in [
        (&[(190_000, "5000 1 -4")][..], WeightRange::Integer(-4, 6)),
        (&[(9, "5000 1 -4")], WeightRange::Integer(-4, 6)),
        (&[(9, "5000 1 6.5"), (190_000, "5000 2 -4")], WeightRange::Real(-4.0, 6.5)),
        (&[(9, "5000 1 -4"), (190_000, "5000 2 6.5")], WeightRange::Real(-4.0, 6.5)),
        (&[(100_000, "9999999999 1 6")], WeightRange::Integer(0, 6)),
    ] {
        let text = rows(weighted, odd);
        let mut expected: Vec<(u64, u64, f64)> = (text.lines())
            .map(|line| line.split(' ').map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>())
            .map(|cells| (cells[0] as u64, cells[1] as u64, cells[2]))
            .collect();
        expected.sort_by_key(|&(from, to, _)| (from, to));
        let graph = read("g", text)?;
        assert_eq!(graph.weight_range()?, range);
        assert!(arcs(&graph)? == expected, "{odd:?}");
    }
    Ok(())
}

#[test]
fn the_first_flaw_is_named_however_deep_it_lies() -> Outcome {
    let flaws = [(50, ""), (60, "# note"), (150_000, "3 x 1"), (190_000, "y 3 1")];
    assert_malformed(read("g", rows(weighted, &flaws)), 150_000, "\"x\"");
    let graph = read("g", rows(weighted, &[(150_000, "3 4 x"), (190_000, "3 4 y")]))?;
    assert_malformed(graph.weight_range(), 150_000, "\"x\"");

    let arcs = rows(|from, to| format!("a {from} {to} 1"), &[]);
    assert_eq!(read("g.gr", format!("p sp 2001 {LINES}\n{arcs}"))?.edge_count(), LINES as u64);
    assert_malformed(read("g.gr", format!("p sp 2001 170000\n{arcs}")), 170_002, "more entries");
    assert_malformed(read("g.gr", format!("p sp 2001 999999\n{arcs}")), 200_001, "after 200000");
    assert_malformed(read("g.gr", format!("p sp 2000 {LINES}\n{arcs}")), 200_001, "1 to 2000");
    Ok(())
}

#[test]
fn a_file_that_threads_read_in_pieces_has_its_lines_counted() -> Outcome {
    let file = tempfile::NamedTempFile::new()?;
    for line_end in ["\n", "\r\n", "\r"] {
        // With each shift, another byte of a line falls on the end of a piece.
        for shift in 0..9 {
            let rows = format!("11 22 3{line_end}").repeat(3 * LINES);
            std::fs::write(&file, format!("#{}{line_end}{rows}x 1 1", " ".repeat(shift)))?;
            assert_malformed(Graph::read(&file), 3 * LINES as u64 + 2, "\"x\"");
        }
    }
    Ok(())
}

#[test]
fn labels_and_decimal_marks_are_judged_over_all_blocks() -> Outcome {
    let labelled = read("g", rows(|from, to| format!("v{from:04},v{to:04}"), &[]))?;
    let numbered = arcs(&read("g", rows(|from, to| format!("{from} {to}"), &[]))?)?;
    let expected = numbered.iter().map(|(from, to, _)| format!("v{from:04}>v{to:04}:1"));
    assert!(expected.eq(spelt(&labelled)?));

    let range =
        |odd: &[_]| read("g", rows(|from, to| format!("{from}\t{to}\t1"), odd))?.weight_range();
    let doubtful = (9, "1\t1\t1,234");
    assert_malformed(range(&[doubtful]), 9, "--decimal");
    let (comma, point) =
        ([doubtful, (190_000, "1\t2\t0,5")], [(9, "1\t1\t0,5"), (190_000, "1\t2\t0.5")]);
    assert_eq!(range(&comma)?, WeightRange::Real(0.5, 1.234));
    assert_malformed(range(&point), 9, "--decimal");
    Ok(())
}
