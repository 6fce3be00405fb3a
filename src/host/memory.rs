//! Host memory: huge pages for large arrays, and a pool for those that each query needs anew.

use super::lock;
use crate::algebra::Scalar;
use crate::{Error, Result};
use std::any::Any;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::{Deref, DerefMut, RangeInclusive};
use std::sync::{Mutex, MutexGuard};

/// Zeros that the system provides lazily, or an error where `vec!` would abort.
pub fn zeroed<T: bytemuck::Zeroable>(what: &'static str, len: usize) -> Result<Vec<T>> {
    let zeros = bytemuck::try_zeroed_vec(len);
    zeros.inspect(ask_for_huge_pages).map_err(|()| Error::OutOfMemory { what, count: len as u64 })
}

/// An empty list with room for `len` elements, or an error where `Vec` would abort.
pub fn reserved<T>(what: &'static str, len: usize) -> Result<Vec<T>> {
    let mut list = Vec::new();
    list.try_reserve_exact(len).map_err(|_| Error::OutOfMemory { what, count: len as u64 })?;
    ask_for_huge_pages(&list);
    Ok(list)
}

/// Refuses what the host could not hold, before the work is done. An allocation alone does not
/// tell: the system grants more than it has, and ends the process that uses it.
///
/// # Errors
/// [`Error::OutOfMemory`], which names `count` and `what`.
pub fn check_host_memory(what: &'static str, count: u64, bytes_each: u64) -> Result<()> {
    // Asking the system takes longer than filling a smaller array.
    const BYTES_WORTH_CHECKING: u64 = 16 << 20;

    let bytes = count.saturating_mul(bytes_each);
    let is_granted = || {
        let mut trial = Vec::<u8>::new();
        let outcome = trial.try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX));
        std::hint::black_box(trial);
        outcome.is_ok()
    };
    let is_there = || {
        let Ok(mut system) = sysinfo::System::new() else { return true };
        system.refresh_memory();
        let total = system.cgroup_limits().map_or(system.total_memory(), |own| own.total_memory);
        total == 0 || bytes <= total
    };
    match bytes < BYTES_WORTH_CHECKING || is_granted() && is_there() {
        true => Ok(()),
        false => Err(Error::OutOfMemory { what, count }),
    }
}

/// Extends a list that may grow to fill the memory.
pub fn append<T: Copy>(what: &'static str, list: &mut Vec<T>, more: &[T]) -> Result<()> {
    make_room(what, list, more.len()).map(|()| list.extend_from_slice(more))
}

pub fn make_room<T>(what: &'static str, list: &mut Vec<T>, more: usize) -> Result<()> {
    if list.capacity() - list.len() < more {
        let count = (list.len() + more) as u64;
        list.try_reserve(more).map_err(|_| Error::OutOfMemory { what, count })?;
        ask_for_huge_pages(list);
    }
    Ok(())
}

/// A smaller array need not hold a whole huge page, since those are aligned.
#[cfg(target_os = "linux")]
const TWO_HUGE_PAGES: usize = 4 << 20;

/// With small pages, a random read of a large array also misses the TLB.
#[allow(clippy::ptr_arg, reason = "the spare capacity counts")]
fn ask_for_huge_pages<T>(array: &Vec<T>) {
    #[cfg(target_os = "linux")]
    if let bytes @ TWO_HUGE_PAGES.. = array.capacity() * size_of::<T>() {
        // SAFETY: this advice changes no contents, and it is harmless if it is refused. The range
        // takes in whole pages, since a mapping that it split could no longer grow in place.
        unsafe {
            let lead = array.as_ptr().addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            let start = array.as_ptr().wrapping_byte_sub(lead).cast_mut();
            libc::madvise(start.cast(), lead + bytes, libc::MADV_HUGEPAGE);
        }
    }
    let _ = array;
}

/// Starts to load an element that will be needed soon. Any index will do.
#[inline(always)]
pub fn prefetch<T>(start: *const T, index: usize) {
    let address = start.wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 has the instruction.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    let _ = address;
}

/// An array on the host. One that came from the pool goes back there.
pub struct HostArray<T> {
    elements: Vec<T>,
    release: fn(Vec<T>),
}

/// The size of an array that is pooled. Clearing a smaller one is quicker than taking the lock.
const POOLED_BYTES: RangeInclusive<usize> = 2048..=MOST_POOLED_BYTES / 2;
const MOST_POOLED_BYTES: usize = 256 << 20;
const MOST_POOLED_ARRAYS: usize = 48;

/// Each array with its size in bytes, the oldest first.
type Pool = VecDeque<(usize, Box<dyn Any + Send>)>;

fn pool() -> MutexGuard<'static, Pool> {
    static POOL: Mutex<Pool> = Mutex::new(VecDeque::new());
    lock(&POOL)
}

impl<T: Scalar> HostArray<T> {
    /// An array of unspecified values. Clearing one would take longer than a short search does.
    pub fn unspecified(what: &'static str, len: usize) -> Result<Self> {
        let bytes = len.saturating_mul(size_of::<T>());
        if !POOLED_BYTES.contains(&bytes) {
            return zeroed(what, len).map(Self::from);
        }
        let elements = take_from_pool(bytes).map_or_else(|| zeroed(what, len), Ok)?;
        Ok(Self { elements, release: |elements| put_in_pool(size_of_val(&elements[..]), elements) })
    }
}

/// In the pool, an array that is all zeros.
struct Cleared(Vec<u32>);

impl HostArray<u32> {
    /// An array of zeros that takes no clearing, if the pool has one.
    pub fn already_cleared(len: usize) -> Option<Self> {
        let bytes = Some(len.saturating_mul(4)).filter(|bytes| POOLED_BYTES.contains(bytes))?;
        let Cleared(elements) = take_from_pool(bytes)?;
        debug_assert!(elements.iter().all(|&word| word == 0));
        Some(Self { elements, release: |elements| put_in_pool(4 * elements.len(), elements) })
    }

    /// Gives the elements, which must be zeros, to the pool, and leaves the array empty.
    pub fn release_as_cleared(&mut self) {
        let elements = std::mem::take(&mut self.elements);
        self.release = drop;
        put_in_pool(4 * elements.len(), Cleared(elements));
    }
}

thread_local! {
    /// What a job that runs beside others has released. Sixteen threads that each took the lock for
    /// every step of a short search were no faster than two.
    static OWN_POOL: RefCell<Option<Pool>> = const { RefCell::new(None) };
}

/// Runs `work`, and keeps the arrays that it releases on this thread until it ends.
pub fn with_own_pool<R>(work: impl FnOnce() -> R) -> R {
    struct Outer(Option<Pool>);
    impl Drop for Outer {
        fn drop(&mut self) {
            let own = OWN_POOL.replace(self.0.take()).unwrap_or_default();
            let mut shared = pool();
            shared.extend(own);
            trim(&mut shared, MOST_POOLED_BYTES);
        }
    }
    let _outer = Outer(OWN_POOL.replace(Some(Pool::new())));
    work()
}

/// Calls `work` if this thread has a pool of its own. One that is ending has none.
fn in_own_pool<R>(work: impl FnOnce(&mut Pool) -> Option<R>) -> Option<R> {
    OWN_POOL.try_with(|own| own.borrow_mut().as_mut().and_then(work)).ok().flatten()
}

fn take_from_pool<A: Any>(bytes: usize) -> Option<A> {
    let take = |pool: &mut Pool| {
        pool.remove(pool.iter().rposition(|(size, array)| *size == bytes && array.is::<A>())?)
    };
    Some(*in_own_pool(take).or_else(|| take(&mut pool()))?.1.downcast().ok()?)
}

fn put_in_pool(bytes: usize, array: impl Any + Send) {
    // Work on a larger array takes so long that the lock does not matter.
    const MOST_OWN_BYTES: usize = 32 << 20;

    if !POOLED_BYTES.contains(&bytes) {
        return;
    }
    let mut entry = Some((bytes, Box::new(array) as Box<dyn Any + Send>));
    if bytes <= MOST_OWN_BYTES / 8 {
        in_own_pool(|own| {
            own.extend(entry.take());
            trim(own, MOST_OWN_BYTES);
            Some(())
        });
    }
    if let Some(entry) = entry {
        let mut shared = pool();
        shared.push_back(entry);
        trim(&mut shared, MOST_POOLED_BYTES);
    }
}

fn trim(pool: &mut Pool, most_bytes: usize) {
    while pool.len() > MOST_POOLED_ARRAYS
        || pool.iter().map(|(bytes, _)| bytes).sum::<usize>() > most_bytes
    {
        pool.pop_front();
    }
}

impl<T> From<Vec<T>> for HostArray<T> {
    fn from(elements: Vec<T>) -> Self {
        Self { elements, release: drop }
    }
}

impl<T: Clone> Clone for HostArray<T> {
    fn clone(&self) -> Self {
        self.elements.clone().into()
    }
}

impl<T> Drop for HostArray<T> {
    fn drop(&mut self) {
        (self.release)(std::mem::take(&mut self.elements));
    }
}

impl<T> Deref for HostArray<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.elements
    }
}

impl<T> DerefMut for HostArray<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.elements
    }
}
