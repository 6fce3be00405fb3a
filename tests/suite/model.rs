//! A plain dense model of the operations, and seeded operands in every storage form.
//!
//! The model computes in `i64`, on values so small that every type holds the results exactly.

use fastrand::Rng;
use semira::algebra::Scalar;
use semira::{Context, Mask, Result, Target, Vector, WriteMode};

pub type Dense = Vec<Option<i64>>;

pub fn is_bool<T: Scalar>() -> bool {
    size_of::<T>() == 1
}

pub fn plus<T: Scalar>(a: i64, b: i64) -> i64 {
    if is_bool::<T>() { a | b } else { a + b }
}

/// The model of `|old, new| old + old + new`, which tells its operands apart.
pub fn lopsided<T: Scalar>(old: i64, new: i64) -> i64 {
    plus::<T>(plus::<T>(old, old), new)
}

pub fn random_value<T: Scalar>(rng: &mut Rng) -> i64 {
    rng.i64(if T::LEAST < T::ZERO { -3 } else { 0 }..=if is_bool::<T>() { 1 } else { 4 })
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Empty,
    List,
    SparseBitmap,
    DenseBitmap,
    Full,
}

impl Form {
    pub fn percent(self) -> u32 {
        match self {
            Self::Empty => 0,
            Self::List | Self::SparseBitmap => 5,
            Self::DenseBitmap => 60,
            Self::Full => 100,
        }
    }
}

pub const FORMS: [Form; 5] =
    [Form::Empty, Form::List, Form::SparseBitmap, Form::DenseBitmap, Form::Full];

pub fn entries_of<T: Scalar>(dense: &Dense) -> Vec<(u32, T)> {
    dense.iter().zip(0..).filter_map(|(value, index)| Some((index, (*value)?.cast()))).collect()
}

pub fn random_vector<T: Scalar>(
    context: &Context,
    rng: &mut Rng,
    len: usize,
    form: Form,
) -> Result<(Vector<T>, Dense)> {
    let percent = form.percent();
    let dense: Dense =
        (0..len).map(|_| (rng.u32(0..100) < percent).then(|| random_value::<T>(rng))).collect();
    let entries = entries_of::<T>(&dense);
    if form == Form::Full {
        let values: Vec<T> = entries.iter().map(|&(_, value)| value).collect();
        return Ok((Vector::from_values(context, &values)?, dense));
    }
    let listed = Vector::from_entries(context, len, &entries)?;
    // Old values lie under the absent entries, where no operation may see them.
    let mut vector = Vector::from_values(context, &vec![T::ONE; len])?;
    if form == Form::SparseBitmap {
        vector.masked(!Vector::<T>::new(context, len)?.structure()).assign(&listed)?;
    } else {
        vector.assign(&listed)?;
    }
    Ok((vector, dense))
}

#[track_caller]
pub fn assert_holds<T: Scalar>(
    vector: &Vector<T>,
    expected: &Dense,
    case: &dyn std::fmt::Debug,
) -> Result<()> {
    let (host, name) = (vector.read()?, std::any::type_name::<T>());
    assert_eq!(vector.dimension(), expected.len());
    for (value, index) in expected.iter().zip(0..) {
        assert_eq!(host.get(index), value.map(i64::cast), "index {index} of {name} in {case:?}");
    }
    // A list, where there is one, gives the count and drives a masked copy.
    assert_eq!(
        vector.count()?,
        expected.iter().flatten().count() as u64,
        "count of {name} in {case:?}"
    );
    let mut copy = Vector::<u32>::new(&vector.context(), expected.len())?;
    copy.masked(vector.structure()).fill(1)?;
    let same_indices = copy.read()?.entries().map(|(i, _)| i).eq(host.entries().map(|(i, _)| i));
    assert!(same_indices, "list of {name} in {case:?}");
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MaskKind {
    None,
    Structure,
    NotStructure,
    Nonzero,
    NotNonzero,
}

const MASKS: [MaskKind; 5] = [
    MaskKind::None,
    MaskKind::Structure,
    MaskKind::NotStructure,
    MaskKind::Nonzero,
    MaskKind::NotNonzero,
];

/// One choice of everything that a write depends on.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub out: Form,
    pub input: Form,
    pub mask_form: Form,
    pub mask: MaskKind,
    pub replace: bool,
    pub accumulates: bool,
    /// From 0 to 4, for whatever else a test varies.
    pub variant: usize,
    pub seed: u64,
}

impl Case {
    fn allows(self, mark: Option<i64>) -> bool {
        match self.mask {
            MaskKind::None => true,
            MaskKind::Structure => mark.is_some(),
            MaskKind::NotStructure => mark.is_none(),
            MaskKind::Nonzero => mark.unwrap_or(0) != 0,
            MaskKind::NotNonzero => mark.unwrap_or(0) == 0,
        }
    }

    /// One entry after a write, given the mask's, with [`lopsided`] as the accumulator.
    pub fn written<T: Scalar>(
        self,
        mark: Option<i64>,
        old: Option<i64>,
        new: Option<i64>,
    ) -> Option<i64> {
        match (old, new) {
            _ if !self.allows(mark) => old.filter(|_| !self.replace),
            _ if !self.accumulates => new,
            (Some(old), Some(new)) => Some(lopsided::<T>(old, new)),
            _ => old.or(new),
        }
    }
}

/// Evaluates `$write` on a target, with [`lopsided`] as its accumulator if the case has one.
macro_rules! write_as {
    ($case:expr, $target:expr, |$name:ident| $write:expr) => {
        if $case.accumulates {
            let $name = $target.accumulate(|old, new| old + old + new);
            $write
        } else {
            let $name = $target;
            $write
        }
    };
}
pub(crate) use write_as;

/// An orthogonal array of 25 rows, in which each pair of its five columns meets in every way, for
/// each choice of `replace` and `accumulates`.
pub fn pairwise_cases() -> impl Iterator<Item = Case> {
    (0..100).map(|number| {
        let (a, b, flags) = (number % 5, number / 5 % 5, number / 25);
        Case {
            out: FORMS[a],
            input: FORMS[b],
            mask: MASKS[(a + b + flags) % 5],
            mask_form: FORMS[(a + 2 * b + 2 * flags) % 5],
            variant: (a + 3 * b + 3 * flags) % 5,
            replace: flags % 2 == 1,
            accumulates: flags / 2 == 1,
            seed: number as u64,
        }
    })
}

/// A case's mask. It has the result's type, so that value masks meet every type.
pub struct Flags<T> {
    case: Case,
    vector: Vector<T>,
    dense: Dense,
}

impl<T: Scalar> Flags<T> {
    pub fn new(context: &Context, rng: &mut Rng, len: usize, case: Case) -> Result<Self> {
        let (vector, dense) = random_vector(context, rng, len, case.mask_form)?;
        Ok(Self { case, vector, dense })
    }

    fn mask(&self) -> Option<Mask<'_>> {
        match self.case.mask {
            MaskKind::None => None,
            MaskKind::Structure => Some(self.vector.structure()),
            MaskKind::NotStructure => Some(!self.vector.structure()),
            MaskKind::Nonzero => Some(self.vector.nonzero()),
            MaskKind::NotNonzero => Some(!self.vector.nonzero()),
        }
    }

    pub fn on<'a, W: WriteMode<T>>(&'a self, target: Target<'a, T, W>) -> Target<'a, T, W> {
        let target = self.mask().into_iter().fold(target, Target::masked);
        if self.case.replace { target.replace() } else { target }
    }

    pub fn allows(&self, index: usize) -> bool {
        self.case.allows(self.dense[index])
    }

    /// What writing `new` over `old` leaves, with [`lopsided`] as the accumulator.
    pub fn written(&self, old: &Dense, new: &Dense) -> Dense {
        (0..old.len()).map(|i| self.case.written::<T>(self.dense[i], old[i], new[i])).collect()
    }
}
