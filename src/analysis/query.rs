//! A query in three stages, so that each can be timed and the middle one repeated.

use super::choice::warn_of_fallback;
use super::work::Work;
use crate::{Context, Device, Error, Graph, Result};
use std::cell::{OnceCell, RefCell};
use std::fmt;
use std::rc::Rc;

/// A question about a graph that has no device yet: an estimate of its work, and how to put its
/// operands on whichever device is chosen.
#[must_use = "a query does nothing until it is prepared"]
pub struct Query<'g, A> {
    graph: &'g Graph,
    work: Work,
    place: Place<'g, A>,
}

/// A query whose graph is on its device.
///
/// Under [`Device::Auto`], a query that the GPU cannot prepare or compute moves to the CPU.
#[must_use = "a prepared query does nothing until it is computed"]
pub struct Prepared<'g, A> {
    graph: &'g Graph,
    placed: RefCell<(Context, Stages<'g, A>)>,
    /// Only if the device was chosen automatically.
    place: Option<Place<'g, A>>,
    fallback_cause: OnceCell<Error>,
}

type Place<'g, A> = Box<dyn Fn(&Context) -> Result<Stages<'g, A>> + 'g>;

/// What remains of a query once its operands are on a device.
#[must_use]
pub struct Stages<'g, A>(Box<dyn Fn() -> Result<Computed<'g, A>> + 'g>);

/// An answer that is complete on its device.
#[must_use = "an answer stays on the device until it is fetched"]
pub struct Computed<'g, A>(Box<dyn FnOnce() -> Result<A> + 'g>);

impl<'g, A> Stages<'g, A> {
    /// `compute` leaves a result on the device, and may be called again. `fetch` brings it to the
    /// host.
    pub fn new<R: 'g>(
        compute: impl Fn() -> Result<R> + 'g,
        fetch: impl Fn(R) -> Result<A> + Copy + 'g,
    ) -> Self {
        Self(Box::new(move || compute().map(|result| Computed(Box::new(move || fetch(result))))))
    }
}

/// Says why the CPU takes over, and frees what the graph took on a device that is short of memory.
fn leave(graph: &Graph, context: Option<&Context>, cause: &Error) {
    warn_of_fallback(cause);
    if let Some(context) = context.filter(|_| !matches!(cause, Error::Unsupported { .. })) {
        graph.unload(context);
        // The CPU's answer does not depend on a device that fails again.
        let _ = context.release_idle_memory();
    }
}

impl<'g, A: 'g> Query<'g, A> {
    /// `place` puts the operands on a device. After a fallback it is called again, for the CPU.
    pub fn new(
        graph: &'g Graph,
        work: Work,
        place: impl Fn(&Context) -> Result<Stages<'g, A>> + 'g,
    ) -> Self {
        Self { graph, work, place: Box::new(place) }
    }

    /// Turns the answer into another, as part of fetching it.
    pub fn map<B: 'g>(self, convert: impl Fn(A) -> Result<B> + 'g) -> Query<'g, B> {
        let convert = Rc::new(convert);
        Query::new(self.graph, self.work, move |context| {
            let Stages(compute) = (self.place)(context)?;
            let convert = convert.clone();
            Ok(Stages(Box::new(move || {
                let computed = compute()?;
                let convert = convert.clone();
                Ok(Computed(Box::new(move || convert(computed.fetch()?))))
            })))
        })
    }

    /// Chooses the device if it is [`Device::Auto`], opens it, and puts the operands there.
    pub fn prepare(self, device: &Device) -> Result<Prepared<'g, A>> {
        let Self { graph, work, place } = self;
        // One process cannot move to the CPU without the others.
        let is_automatic = *device == Device::Auto && graph.group()?.is_none();
        let opened = graph.try_context_for(device, work);
        let first = opened.as_ref().ok().cloned();
        let on = |context: Context| place(&context).map(|stages| (context, stages));
        let fallback_cause = OnceCell::new();
        let placed = match opened.and_then(on) {
            Err(cause) if is_automatic && cause.is_device_failure() => {
                leave(graph, first.as_ref(), fallback_cause.get_or_init(|| cause));
                on(Context::cpu())?
            }
            outcome => outcome?,
        };
        Ok(Prepared {
            graph,
            placed: placed.into(),
            place: is_automatic.then_some(place),
            fallback_cause,
        })
    }
}

impl<'g, A> Prepared<'g, A> {
    /// The device that computes.
    pub fn context(&self) -> Context {
        self.placed.borrow().0.clone()
    }

    /// Why the query has moved from the GPU to the CPU, if it has.
    pub fn fallback_cause(&self) -> Option<&Error> {
        self.fallback_cause.get()
    }

    /// Computes the answer from scratch. On an OpenCL device, the first call also compiles.
    pub fn compute(&self) -> Result<Computed<'g, A>> {
        match (self.compute_in_place(), &self.place) {
            (Err(cause), Some(place)) if cause.is_device_failure() => {
                let (gpu, _) = self.placed.replace((Context::cpu(), place(&Context::cpu())?));
                leave(self.graph, Some(&gpu), self.fallback_cause.get_or_init(|| cause));
                self.compute_in_place()
            }
            (outcome, _) => outcome,
        }
    }

    fn compute_in_place(&self) -> Result<Computed<'g, A>> {
        let (context, stages) = &*self.placed.borrow();
        let computed = stages.0()?;
        context.wait().map(|()| computed)
    }
}

impl<A> Computed<'_, A> {
    /// Brings the answer to the host.
    pub fn fetch(self) -> Result<A> {
        self.0()
    }
}

impl<A> fmt::Debug for Prepared<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Prepared").field(self.graph).field(&self.context()).finish()
    }
}
