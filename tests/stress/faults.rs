//! Failing each of the driver's calls in turn, and looking for leaks.

use crate::destinations::{Operands, WRITES};
use crate::queries::{Answer, Query, assert_same, queries, ring_with_chords};
use crate::setting::Outcome;
use crate::shim::{Call, Fault, Live, behind_shim, fresh};
use semira::Orientation::Directed;
use semira::interop::opencl3::error_codes::{
    CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY,
};
use semira::{Context, Error, Graph, Result};

struct Trial<'a> {
    graph: &'a Graph,
    context: &'a Context,
    query: &'a Query,
    right: Answer,
}

impl Trial<'_> {
    fn run(&self) -> Result<Answer> {
        self.query.on(self.graph, self.context)
    }

    /// Fails each step of each build once, until the query gets through.
    fn fail_each_preparation(&self) -> usize {
        let fault = Fault { call: Call::Preparation, after: 0, times: 0, code: 0 };
        let has_failed = || match fault.during(|| self.run()) {
            (Err(Error::Driver { .. }), true) => true,
            (Ok(found), false) => (assert_same(&found, &self.right, &self.query.name), false).1,
            other => panic!("{} gave {other:?}", self.query.name),
        };
        (0..).take_while(|_| has_failed()).count()
    }

    /// Fails the first call of a kind, then the second, and so on. Returns how many there are.
    fn fail_each(&self, call: Call, code: i32, times: i32) -> Result<usize> {
        // A driver that is out of memory gets a second try, with the idle buffers released.
        let recovers = code == CL_MEM_OBJECT_ALLOCATION_FAILURE && times == 1;
        for after in 0.. {
            self.graph.unload(self.context);
            self.context.release_idle_memory()?;
            let fault = Fault { call, after, times, code };
            let case = format!("{} with {fault:?}", self.query.name);
            let found = match fault.during(|| self.run()) {
                (Ok(_), false) => return Ok(after as usize),
                (Ok(found), true) if recovers => found,
                // The next query meets whatever the failed one has left on the device.
                (Err(Error::Driver { .. }), true) if !recovers => self.run()?,
                other => panic!("{case} gave {other:?}"),
            };
            assert_same(&found, &self.right, &case);
        }
        unreachable!()
    }
}

fn fail_every_call(device: &Context, graph: &Graph, queries: &[Query]) -> Outcome {
    for query in queries {
        let (before, context) = (Live::now(), fresh(device)?);
        let trial =
            Trial { graph, context: &context, query, right: query.on(graph, &Context::cpu())? };
        let counts = [
            trial.fail_each_preparation(),
            trial.fail_each(Call::Allocation, CL_MEM_OBJECT_ALLOCATION_FAILURE, 2)?,
            trial.fail_each(Call::Allocation, CL_MEM_OBJECT_ALLOCATION_FAILURE, 1)?,
            trial.fail_each(Call::Transfer, CL_OUT_OF_HOST_MEMORY, 1)?,
            trial.fail_each(Call::LostTransfer, CL_OUT_OF_HOST_MEMORY, 1)?,
            trial.fail_each(Call::Launch, CL_OUT_OF_HOST_MEMORY, 1)?,
        ];
        println!("{}: {counts:?} faults", query.name);
        assert!(counts.iter().all(|&count| count > 0));
        graph.unload(&context);
        assert!(
            context.memory().unwrap().in_use <= 64 << 10,
            "{} keeps more than counters",
            query.name
        );
        assert_ne!(Live::now(), before);
        drop(context);
        assert_eq!(Live::now(), before, "after {}", query.name);
    }
    Ok(())
}

#[test]
fn each_fault_of_each_algorithm_is_an_error_that_leaves_no_trace() {
    behind_shim(&[], |device| fail_every_call(device, &ring_with_chords(7, 12, 0)?, &queries()));
}

#[test]
fn so_is_each_of_a_deep_search_and_of_negative_weights() {
    behind_shim(&[], |device| {
        let path = (0..24).map(|from| (from, from + 1, 2 - from as i64 % 4));
        fail_every_call(
            device,
            &Graph::from_weighted_edges(Directed, path)?,
            &["bfs", "sssp"].map(Query::named),
        )
    });
}

#[test]
fn so_is_each_of_the_operations_on_grouped_rows() {
    behind_shim(&[], |device| {
        let run = |_: &Graph, context: &Context| {
            Ok(crate::oclgrind::groups(context)?
                .into_iter()
                .map(|figure| Some(figure as f64))
                .collect())
        };
        fail_every_call(
            device,
            &ring_with_chords(2, 0, 0)?,
            &[Query { name: "groups".into(), run: Box::new(run) }],
        )
    });
}

#[test]
fn so_is_each_of_a_transfer_in_several_pieces() {
    behind_shim(&[], |device| {
        let copy = |_: &Graph, context: &Context| {
            let values: Vec<f32> = (0..2_200_000).map(|value| value as f32).collect();
            let copied = semira::Vector::from_values(context, &values)?.read()?;
            Ok(copied.entries().map(|(_, value)| Some(value.into())).collect())
        };
        let copy = Query { name: "copying".into(), run: Box::new(copy) };
        fail_every_call(device, &ring_with_chords(2, 0, 0)?, &[copy])
    });
}

#[test]
fn a_late_lack_of_memory_costs_only_the_idle_buffers() {
    behind_shim(&[], |context| {
        let (graph, query) = (&ring_with_chords(7, 12, 0)?, &Query::named("bfs"));
        let trial = Trial { graph, context, query, right: query.on(graph, &Context::cpu())? };
        assert!(trial.fail_each(Call::Launch, CL_MEM_OBJECT_ALLOCATION_FAILURE, 1)? > 10);
        Ok(())
    });
}

#[test]
fn a_failed_write_leaves_its_destinations_usable() {
    behind_shim(&[], |context| {
        let operands = Operands::on(context)?;
        let mut failures = 0;
        for ((name, write), form) in
            WRITES.iter().flat_map(|write| Operands::FORMS.map(|form| (write, form)))
        {
            for call in [Call::Allocation, Call::Transfer, Call::Launch] {
                for after in 0.. {
                    let [mut out, mut second] = operands.destinations(form)?;
                    context.release_idle_memory()?;
                    let fault = Fault { call, after, times: 1, code: CL_OUT_OF_HOST_MEMORY };
                    let case = format!("{name} into {form} with {fault:?}");
                    match fault.during(|| write(&mut out, &mut second, &operands)) {
                        (Ok(()), false) => break,
                        (Err(Error::Driver { .. }), true) => failures += 1,
                        other => panic!("{case} gave {other:?}"),
                    }
                    operands.assert_usable(&mut out, failures % 3, &case)?;
                    operands.assert_usable(&mut second, failures % 3, &case)?;
                }
            }
        }
        assert!(failures > 2 * WRITES.len() * Operands::FORMS.len(), "{failures} failures");
        Ok(())
    });
}

fn resident_kibibytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("VmRSS:")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}

#[test]
fn ten_thousand_mixed_calls_leave_nothing_behind() {
    behind_shim(&[], |context| {
        let sizes = [(5, 6), (9, 20), (14, 30)];
        let graph_of = |(vertices, chords)| ring_with_chords(vertices, chords, 0);
        let queries = queries();
        let mut cases = Vec::new();
        for (size, query) in
            sizes.iter().flat_map(|&size| queries.iter().map(move |query| (size, query)))
        {
            cases.push((size, query, query.on(&graph_of(size)?, &Context::cpu())?));
        }
        let after_calls = |count: usize| {
            for (size, query, right) in
                cases.iter().cycle().take(count.next_multiple_of(cases.len()))
            {
                assert_same(&query.on(&graph_of(*size)?, context)?, right, &query.name);
            }
            context.release_idle_memory()?;
            Ok::<_, Error>((Live::now(), resident_kibibytes()))
        };
        let (before, after) = (after_calls(500)?, after_calls(10_000)?);
        println!("from {before:?} to {after:?}");
        assert!(before.0.buffers > 0 && before.0.mappings > 0);
        assert_eq!(after.0, before.0);
        // A leak of 200 bytes a call would show.
        assert!(after.1 < before.1 + 2000, "the process grew from {} to {} KiB", before.1, after.1);
        Ok(())
    });
}
