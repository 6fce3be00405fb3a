//! Small files that other libraries misread or answer wrongly, each with its right result.

use crate::folder::{Folder, Output, SEMIRA};
use crate::setting::{self, Outcome};
use serde_json::Value;
use std::collections::BTreeMap;

fn words(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect()
}

fn check(case: &Value, device: &str) -> Outcome {
    let (folder, file, arguments) =
        (Folder::empty(), case["file"].as_str().unwrap(), words(&case["args"]));
    folder.write(file, case["text"].as_str().unwrap());
    let mut command = folder.command(SEMIRA);
    command.args([arguments[0], file, "--json", "--device", device]).args(&arguments[1..]);
    command.args(case.get("values").map(|_| "--output=rows.jsonl"));
    let output = Output::of(&mut command);

    if let Some(error) = case.get("error").or(case.get("or_error").filter(|_| output.status != 0)) {
        output.assert_fails(1, &words(error));
    } else if let Some(wanted) = case.get("hint") {
        let hints = output.assert_fields(&serde_json::json!({}))["hints"].to_string();
        assert!(words(wanted).iter().all(|word| hints.contains(word)), "{hints}");
    } else if let Some(summary) = case.get("summary") {
        output.assert_fields(summary);
    } else {
        assert_eq!(output.status, 0, "{}", output.err);
        let expected: BTreeMap<String, Option<f64>> =
            serde_json::from_value(case["values"].clone())?;
        let rows = folder.text("rows.jsonl");
        assert_eq!(rows.lines().count(), expected.len());
        for row in rows.lines() {
            let row: Value = row.parse()?;
            let id = row["vertex"].as_str().map_or(row["vertex"].to_string(), Into::into);
            let found = row.as_object().unwrap().values().nth(1).unwrap().as_f64();
            let is_close = found.zip(expected[&id]).is_some_and(|(a, b)| (a - b).abs() < 1e-7);
            assert!(is_close || found == expected[&id], "{id} has {found:?}");
        }
    }
    Ok(())
}

/// Some cases, and how many they are.
const FILES: (&str, usize) = (include_str!("../data/small-inputs.json"), 34);
const REAL_FILES: (&str, usize) = (include_str!("../data/file-inputs.json"), 26);
const ALGORITHMS: (&str, usize) = (include_str!("../data/algorithm-inputs.json"), 17);

fn check_all((cases, count): (&str, usize), device: &str) -> Outcome {
    let cases: Vec<Value> = serde_json::from_str(cases)?;
    assert_eq!(cases.len(), count);
    cases
        .iter()
        .inspect(|case| println!("{}", case["why"]))
        .try_for_each(|case| check(case, device))
}

#[test]
fn each_case_is_right_on_the_cpu() -> Outcome {
    check_all(FILES, "cpu")?;
    check_all(REAL_FILES, "cpu")?;
    check_all(ALGORITHMS, "cpu")
}

#[test]
fn each_case_is_right_on_opencl() -> Outcome {
    setting::opencl_for(SEMIRA).map_or(Ok(()), |device| check_all(FILES, &device))
}

#[test]
#[ignore = "a driver for CPUs takes minutes to compile them, so CI runs it"]
fn each_later_algorithms_case_is_right_on_opencl() -> Outcome {
    setting::opencl_for(SEMIRA).map_or(Ok(()), |device| check_all(ALGORITHMS, &device))
}
