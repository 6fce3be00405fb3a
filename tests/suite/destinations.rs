//! Every way to write a vector, for the tests that make one fail and then use the vector again.

use semira::algebra::{Max, MinPlus, Plus, PlusTimes, op};
use semira::{Context, Direction, Elementwise, Layers, Matrix, Result, Sweep, Vector};

const LEN: u32 = 600;

pub struct Operands {
    few: Vector<u32>,
    full: Vector<u32>,
    matrix: Matrix<u32>,
}

/// The second vector is a report or a frontier, for a write that has one.
type Write = fn(&mut Vector<u32>, &mut Vector<u32>, &Operands) -> Result<()>;

pub const WRITES: [(&str, Write); 20] = [
    ("fill", |out, _, _| out.fill(1)),
    ("accumulated fill", |out, _, _| out.accumulate(op::plus).fill(1)),
    ("masked fill", |out, _, on| out.masked(on.few.structure()).fill(1)),
    ("assign", |out, _, on| out.assign(&on.few)),
    ("replacing assign", |out, _, on| out.masked(!on.few.structure()).replace().assign(&on.full)),
    ("report", |out, changed, on| out.accumulate(op::plus).assign_and_report(&on.few, changed)),
    ("clear", |out, _, _| out.clear()),
    ("set", |out, _, _| out.set(9, 1)),
    ("remove", |out, _, _| out.remove(3)),
    ("push", |out, _, on| {
        out.target().direction(Direction::Push).vxm(PlusTimes, &on.few, &on.matrix)
    }),
    ("pull", |out, _, on| out.accumulate(op::plus).vxm(PlusTimes, &on.full, &on.matrix)),
    ("product from a start", |out, _, on| out.vxm_from(5, PlusTimes, &on.full, &on.matrix)),
    ("gather", |out, _, on| out.target().gather(&on.full, &on.few)),
    ("scatter", |out, _, on| out.target().scatter(Max, &on.few, &on.few)),
    ("accumulated scatter", |out, _, on| out.accumulate(op::max).scatter(Max, &on.few, &on.few)),
    ("peel", |out, counts, on| out.peel(counts, 3).numbering(0, &on.matrix)),
    ("sweep", |out, _, on| {
        out.sweep(&Layers::new(&on.few)?, Sweep::Forward, MinPlus, &on.matrix).map(drop)
    }),
    ("visit", |out, frontier, on| out.fixpoint(frontier).max_rounds(2).visit(MinPlus, &on.matrix)),
    ("numbering", |out, frontier, on| {
        out.fixpoint(frontier).max_rounds(2).visit_numbering(0, &on.matrix)
    }),
    ("relax", |out, frontier, on| out.fixpoint(frontier).max_rounds(1).relax(MinPlus, &on.matrix)),
];

fn entries(vector: &Vector<u32>) -> Result<Vec<(u32, u32)>> {
    Ok(vector.read()?.entries().collect())
}

impl Operands {
    pub fn on(context: &Context) -> Result<Self> {
        let len = LEN as usize;
        let ring = Vec::from_iter((0..LEN).map(|row| (row, (row + 1) % LEN, 2)));
        Ok(Self {
            few: Vector::from_entries(context, len, &[(3, 40), (40, 3), (599, 1)])?,
            full: Vector::indices(context, len)?,
            matrix: Matrix::from_entries(context, (len, len), &ring)?,
        })
    }

    pub const FORMS: [&str; 4] = ["empty", "list", "bitmap", "full"];

    /// A destination in one of the `FORMS`, and a second vector.
    pub fn destinations(&self, form: &str) -> Result<[Vector<u32>; 2]> {
        let mut out = Vector::new(&self.few.context(), LEN as usize)?;
        match form {
            "empty" => {}
            "list" => out.assign(&self.few)?,
            "bitmap" => out.assign(self.full.select(|value| value.lt(300)))?,
            _ => out.fill(9)?,
        }
        Ok([out, self.few.copy()?])
    }

    /// Whatever entries a vector has, every way to look must show the same ones, and `rewrite`, a
    /// number below three, must give the right ones.
    pub fn assert_usable(
        &self,
        vector: &mut Vector<u32>,
        rewrite: usize,
        case: &str,
    ) -> Result<()> {
        let before = entries(vector)?;
        assert_eq!(vector.count()?, before.len() as u64, "{case}");
        assert_eq!(vector.map(|_| 1u32).reduce(Plus)?, before.len() as u32, "{case}");
        assert_eq!(entries(&vector.copy()?)?, before, "{case}");
        let expected = match rewrite {
            0 => vector.fill(7).map(|()| Vec::from_iter((0..LEN).map(|index| (index, 7))))?,
            1 => vector.clear().map(|()| Vec::new())?,
            _ => vector.assign(&self.few).and_then(|()| entries(&self.few))?,
        };
        assert_eq!(entries(vector)?, expected, "{case}");
        assert_eq!(vector.count()?, expected.len() as u64, "{case}");
        assert_eq!(vector.get(0)?, (rewrite == 0).then_some(7), "{case}");
        Ok(())
    }
}
