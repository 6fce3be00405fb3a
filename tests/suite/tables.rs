//! Parquet and Arrow files, as other programs write them.

#![cfg(feature = "arrow")]

use crate::graphs::spelt;
use crate::setting::Outcome;
use arrow_array::types::Int8Type;
use arrow_array::{
    ArrayRef, BooleanArray, Decimal128Array, DictionaryArray, Float64Array, Int16Array,
    RecordBatch, StringViewArray, UInt8Array,
};
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;
use semira::{Graph, IdKind, ReadOptions, Result};
use std::sync::Arc;

/// The same outcome must come of Parquet with a group for each two rows, as a file and as a stream, and
/// of Arrow's stream.
fn read(
    columns: &[(&str, ArrayRef)],
    options: &ReadOptions,
) -> Result<Result<(String, u64), String>, Box<dyn std::error::Error>> {
    let batch = RecordBatch::try_from_iter(columns.iter().cloned())?;
    let properties = WriterProperties::builder().set_max_row_group_row_count(Some(2)).build();
    let mut parquet = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties))?;
    parquet.write(&batch)?;
    let parquet = parquet.into_inner()?;
    let mut arrow = arrow_ipc::writer::StreamWriter::try_new(Vec::new(), &batch.schema())?;
    arrow.write(&batch.slice(0, 1))?;
    arrow.write(&batch.slice(1, batch.num_rows() - 1))?;
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, &parquet)?;
    let outcomes = [
        Graph::read_with(&file, options),
        Graph::read_from(&parquet[..], file.path(), options),
        Graph::read_from(&arrow.into_inner()?[..], file.path(), options),
    ];
    let shown =
        |graph: Graph| Ok((spelt(&graph)?.join(" "), graph.read_report().unwrap().rows_skipped));
    let [first, others @ ..] =
        outcomes.map(|graph| graph.and_then(shown).map_err(|error| error.to_string()));
    assert_eq!(others, [first.clone(), first.clone()]);
    Ok(first)
}

#[test]
fn any_integer_string_or_dictionary_is_an_id() -> Outcome {
    let small: ArrayRef = Arc::new(UInt8Array::from(vec![1, 2, 3]));
    let signed: ArrayRef = Arc::new(Int16Array::from(vec![7, 8, -9]));
    let coded: ArrayRef = Arc::new(DictionaryArray::<Int8Type>::from_iter(["b ", "a", "b "]));
    let viewed: ArrayRef = Arc::new(StringViewArray::from(vec![Some("x"), Some("y"), None]));
    let gapped: ArrayRef = Arc::new(Float64Array::from(vec![Some(4.0), None, Some(6.0)]));
    let money: ArrayRef =
        Arc::new(Decimal128Array::from(vec![150, 5, 1999]).with_precision_and_scale(9, 2)?);
    let flags: ArrayRef = Arc::new(BooleanArray::from(vec![true; 3]));

    let usual = ReadOptions::default;
    for (columns, options, expected) in [
        (
            vec![("ok", &flags), ("to", &small), ("from", &coded), ("sum", &money)],
            usual(),
            Ok(("a>2:0.05 b >1:1.5 b >3:19.99", 0)),
        ),
        (vec![("a", &small), ("b", &signed)], usual(), Err("row 3, the column \"b\" has -9")),
        (
            vec![("a", &small), ("b", &signed)],
            usual().ids(IdKind::Text),
            Ok(("1>7:1 2>8:1 3>-9:1", 0)),
        ),
        (vec![("a", &viewed), ("b", &small)], usual(), Err("row 3, the column \"a\" is null")),
        (
            vec![("a", &viewed), ("b", &small), ("w", &gapped)],
            usual().skip_nulls(),
            Ok(("x>1:4", 2)),
        ),
        (vec![("a", &gapped), ("b", &small)], usual().skip_nulls(), Ok(("4>1:1 6>3:1", 1))),
        (
            vec![("a", &coded), ("b", &small), ("w", &gapped)],
            usual(),
            Err("row 2, the column \"w\" is null"),
        ),
        (
            vec![("a", &small), ("b", &small), ("__index_level_0__", &signed)],
            usual(),
            Ok(("1>1:1 2>2:1 3>3:1", 0)),
        ),
        (vec![("w", &small), ("source", &small)], usual(), Err("\"w, source\"")),
        (vec![("a", &flags), ("b", &small)], usual(), Err("holds Boolean")),
        (vec![("a", &small)], usual(), Err("two columns")),
    ] {
        let columns: Vec<_> =
            columns.into_iter().map(|(name, array)| (name, array.clone())).collect();
        match (read(&columns, &options)?, expected) {
            (Ok(found), Ok((arcs, skipped))) => assert_eq!(found, (arcs.into(), skipped)),
            (Err(message), Err(words)) => assert!(message.contains(words), "{message}"),
            other => panic!("{other:?}"),
        }
    }
    Ok(())
}

#[test]
fn a_null_in_a_note_leaves_no_edge_out() -> Outcome {
    let ends: ArrayRef = Arc::new(UInt8Array::from(vec![1, 2]));
    let notes: ArrayRef = Arc::new(StringViewArray::from(vec![Some("x"), None]));
    let batch = RecordBatch::try_from_iter([("a", ends.clone()), ("b", ends), ("note", notes)])?;
    let mut arrow = arrow_ipc::writer::StreamWriter::try_new(Vec::new(), &batch.schema())?;
    arrow.write(&batch)?;
    let graph =
        Graph::read_from(&arrow.into_inner()?[..], "t", &ReadOptions::default().skip_nulls())?;
    assert_eq!(graph.edge_count(), 2);
    Ok(())
}

/// Believing it would fill 128 GiB.
#[test]
fn a_batch_that_claims_more_than_the_file_has_is_refused_unread() -> Outcome {
    let graph = semira::datasets::load("karate")?;
    let mut bytes = crate::writers::written(&graph, "g.arrow")?;
    let footer_end = bytes.len() - 10;
    let footer_bytes = arrow_ipc::reader::read_footer_length(bytes[footer_end..].try_into()?)?;
    let footer = arrow_ipc::root_as_footer(&bytes[footer_end - footer_bytes..footer_end]).unwrap();
    let mut batch = *footer.recordBatches().unwrap().get(0);
    let place = bytes.windows(batch.0.len()).rposition(|some| some == batch.0).unwrap();
    batch.set_bodyLength(batch.bodyLength() | 1 << 37);
    bytes[place..][..batch.0.len()].copy_from_slice(&batch.0);

    let file = tempfile::NamedTempFile::with_suffix(".arrow")?;
    std::fs::write(&file, &bytes)?;
    let from_memory = Graph::read_from(&bytes[..], "g.arrow", &ReadOptions::default());
    for outcome in [from_memory, Graph::read(&file)] {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains("a batch goes past the end of the file"), "{message}");
    }
    Ok(())
}
