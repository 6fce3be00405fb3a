//! Printing types, operators and formulas as OpenCL C, to stand in front of a family of kernels.

use super::buffer::Buffer;
use super::operands::{Fold, Function, Ring, buffer_of};
use crate::algebra::MonoidKind;
use crate::algebra::node::{Operator, Tree};
use crate::algebra::scalar::ScalarKind;
use crate::backend::seam::formula::{Plan, Source};
use ScalarKind::{Bool, F32, F64, I32, I64, U32, U64};

/// What specialises a program. Its text names the program in the cache, so no value that changes
/// from call to call is in it: those are `constants`, which travel as the first argument.
#[derive(Default)]
pub struct Header<'a> {
    pub text: String,
    pub constants: Vec<u64>,
    /// The buffers that a formula reads, which travel as the last arguments.
    pub inputs: Vec<Option<&'a Buffer>>,
    /// Items in a work-group, if not the device's usual number.
    pub group: Option<usize>,
    pub needs_f64: bool,
    /// The statements of the function being printed.
    body: String,
    variables: usize,
}

fn from_word(kind: ScalarKind, word: &str) -> String {
    match kind {
        Bool | U32 => format!("((uint)({word}))"),
        I32 => format!("as_int((uint)({word}))"),
        F32 => format!("as_float((uint)({word}))"),
        U64 => format!("((ulong)({word}))"),
        I64 => format!("as_long((ulong)({word}))"),
        F64 => format!("as_double((ulong)({word}))"),
    }
}

/// `inputs` counts the arguments so far, of which each vector has two.
fn candidates(plan: &Plan, inputs: &mut usize) -> String {
    match plan {
        Plan::Everywhere(..) => "~0u".into(),
        Plan::Read(_) => {
            *inputs += 2;
            format!("(input{0} ? input{0}[word] : ~0u)", *inputs - 1)
        }
        Plan::Map(operand, ..) | Plan::Select(operand, _) => candidates(operand, inputs),
        Plan::LookUp { indices, .. } => {
            let of_indices = candidates(indices, inputs);
            *inputs += 2;
            of_indices
        }
        Plan::Pair { left, right, union, .. } => {
            let left = candidates(left, inputs);
            let right = candidates(right, inputs);
            format!("({left} {} {right})", if *union { '|' } else { '&' })
        }
    }
}

impl<'a> Header<'a> {
    fn type_name(&mut self, kind: ScalarKind) -> &'static str {
        self.needs_f64 |= kind == F64;
        match kind {
            Bool | U32 => "uint",
            I32 => "int",
            I64 => "long",
            U64 => "ulong",
            F32 => "float",
            F64 => "double",
        }
    }

    pub fn define(&mut self, name: &str, value: impl std::fmt::Display) -> &mut Self {
        self.text += &format!("#define {name} {value}\n");
        self
    }

    pub fn flag(&mut self, name: &str, value: bool) -> &mut Self {
        self.define(name, u8::from(value))
    }

    pub fn typedef(&mut self, name: &str, kind: ScalarKind) -> &mut Self {
        let c_type = self.type_name(kind);
        self.text += &format!("typedef {c_type} {name};\n");
        self
    }

    /// Makes `T` the type of the result.
    pub fn result_type(&mut self, kind: ScalarKind) -> &mut Self {
        self.typedef("T", kind).define("T_from_word(w)", from_word(kind, "w")).define(
            "T_to_word(v)",
            if kind.is_wide() { "as_ulong(v)" } else { "((ulong)as_uint(v))" },
        )
    }

    fn capture(&mut self, kind: ScalarKind, word: u64) -> String {
        self.needs_f64 |= kind == F64;
        self.constants.push(word);
        from_word(kind, &format!("k.words[{}]", self.constants.len() - 1))
    }

    pub fn constant(&mut self, name: &str, kind: ScalarKind, word: u64) -> &mut Self {
        let value = self.capture(kind, word);
        self.define(name, value)
    }

    /// Defines `T`, `IDENTITY` and `combine`.
    pub fn fold(&mut self, fold: &Fold) -> &mut Self {
        let kind = fold.scalar();
        self.result_type(kind).constant("IDENTITY", kind, fold.identity);
        self.operator("combine", &fold.combine, &[kind, kind])
    }

    /// Defines the monoid, `multiply`, and a name for the type of each of its operands.
    pub fn ring(&mut self, ring: &Ring, [left, right]: [(&str, ScalarKind); 2]) -> &mut Self {
        self.fold(&ring.add).typedef(left.0, left.1).typedef(right.0, right.1);
        self.operator("multiply", &ring.multiply, &[left.1, right.1, U32])
    }

    /// Defines what `atomic_fold.cl` chooses its atomic by.
    pub fn atomics(&mut self, fold: &Fold) -> &mut Self {
        let kind = fold.scalar();
        self.flag("T_IS_WIDE", kind.is_wide())
            .flag("T_IS_REAL", kind.is_real())
            .flag("T_IS_INTEGER", !kind.is_real() && kind != Bool)
            .flag("MONOID_IS_ANY", fold.kind == MonoidKind::Any)
            .flag("MONOID_IS_PLUS", fold.kind == MonoidKind::Plus)
            .flag("MONOID_IS_BIT_OR", fold.gathers_bits)
            .flag("MONOID_IS_MIN", fold.kind == MonoidKind::Min)
            .flag("MONOID_IS_MAX", matches!(fold.kind, MonoidKind::Max | MonoidKind::Or))
    }

    /// Defines `ACCUMULATES`, and `accumulate` if there is one.
    pub fn accumulator(&mut self, accumulate: Option<&Function>) -> &mut Self {
        if let Some(function) = accumulate {
            self.operator("accumulate", function, &[function.result; 2]);
        }
        self.flag("ACCUMULATES", accumulate.is_some())
    }

    /// Defines a macro that drops the arguments which the operator does not read, unevaluated.
    pub fn operator(&mut self, name: &str, function: &Function, kinds: &[ScalarKind]) -> &mut Self {
        let names: Vec<String> = (0..kinds.len()).map(|index| format!("a{index}")).collect();
        let result = self.tree(&function.tree, &names);
        let mut parameters = String::new();
        let mut passed = String::new();
        for (index, argument) in
            names.iter().enumerate().filter(|(index, _)| function.reads >> index & 1 != 0)
        {
            parameters += &format!(", {} {argument}", self.type_name(kinds[index]));
            passed += &format!(", {argument}");
        }
        let c_type = self.type_name(function.result);
        let body = std::mem::take(&mut self.body);
        self.text += &format!(
            "static inline {c_type} {name}_of(Constants k{parameters}) {{ {body}return {result}; }}\n"
        );
        self.define(&format!("{name}({})", names.join(", ")), format!("{name}_of(k{passed})"))
    }

    /// Defines `INPUTS` and `pass_inputs`; `formula(index, wanted, &value)`, which says whether there is a value and
    /// loads nothing unless it is wanted; and `candidates(word)`, the indices that may have one.
    pub fn formula(&mut self, plan: &Plan<'a>) -> &mut Self {
        let mut parameters = String::new();
        let (present, value, _) = self.plan(plan, "wanted", &mut parameters);
        let passed: String =
            (0..self.inputs.len()).map(|index| format!(", input{index}")).collect();
        let body = std::mem::take(&mut self.body);
        self.define("INPUTS", parameters).text += &format!(
            "static inline bool formula_of(Constants k, uint i, bool wanted, T* out INPUTS) \
             {{ {body}*out = {value}; return {present}; }}\n"
        );
        self.define("formula(i, wanted, out)", format!("formula_of(k, i, wanted, out{passed})"));
        self.define("pass_inputs", passed);
        self.define("candidates(word)", candidates(plan, &mut 0))
    }

    fn variable(&mut self, kind: ScalarKind, value: &str) -> String {
        self.variables += 1;
        let c_type = self.type_name(kind);
        let name = format!("v{}", self.variables);
        self.body += &format!("{c_type} {name} = {value}; ");
        name
    }

    /// Returns whether there is a value, the value and its type. Nothing is loaded unless `wanted`.
    fn plan(
        &mut self,
        plan: &Plan<'a>,
        wanted: &str,
        parameters: &mut String,
    ) -> (String, String, ScalarKind) {
        match plan {
            Plan::Everywhere(kind, word) => (wanted.to_owned(), self.capture(*kind, *word), *kind),
            Plan::Read(source) => self.read(source, (wanted, "i"), parameters),
            Plan::LookUp { indices, table, len, .. } => {
                let (present, index, _) = self.plan(indices, wanted, parameters);
                let wanted = format!("{present} && {index} < {}", self.capture(U32, *len as u64));
                self.read(table, (&wanted, &index), parameters)
            }
            Plan::Map(operand, tree, kind) => {
                let (present, value, _) = self.plan(operand, wanted, parameters);
                (present, self.tree(tree, &[value, "i".into()]), *kind)
            }
            Plan::Select(operand, tree) => {
                let (present, value, kind) = self.plan(operand, wanted, parameters);
                let passes = self.tree(tree, &[value.clone(), "i".into()]);
                (self.variable(Bool, &format!("{present} && {passes}")), value, kind)
            }
            Plan::Pair { left, right, operator, kind, union } => {
                let (has_a, a, _) = self.plan(left, wanted, parameters);
                let (has_b, b, _) =
                    self.plan(right, if *union { wanted } else { &has_a }, parameters);
                let both = self.tree(operator, &[a.clone(), b.clone()]);
                if !union {
                    return (has_b, both, *kind);
                }
                let value =
                    self.variable(*kind, &format!("{has_a} ? ({has_b} ? {both} : {a}) : {b}"));
                (self.variable(Bool, &format!("{has_a} || {has_b}")), value, *kind)
            }
        }
    }

    fn read(
        &mut self,
        Source { values, bits }: &Source<'a>,
        (wanted, at): (&str, &str),
        parameters: &mut String,
    ) -> (String, String, ScalarKind) {
        let kind = values.kind();
        let first = self.inputs.len();
        let data = format!("input{first}");
        let bitmap = format!("input{}", first + 1);
        let c_type = self.type_name(kind);
        *parameters += &format!(
            ", global const {c_type}* restrict {data}, global const uint* restrict {bitmap}"
        );
        self.inputs.extend([Some(values.on_device().get()), bits.map(buffer_of)]);
        let test = format!("{wanted} && (!{bitmap} || {bitmap}[{at} / 32] >> {at} % 32 & 1)");
        let present = self.variable(Bool, &test);
        let value = self.variable(kind, &format!("{present} ? {data}[{at}] : 0"));
        (present, value, kind)
    }

    fn tree(&mut self, tree: &Tree, arguments: &[String]) -> String {
        match tree {
            Tree::Argument(index) => arguments.get(*index).map_or("0".into(), String::clone),
            Tree::Constant(kind, word) => self.capture(*kind, *word),
            Tree::Swapped(inner) => {
                let mut swapped = arguments.to_vec();
                swapped.swap(0, 1);
                self.tree(inner, &swapped)
            }
            Tree::Apply { operator, operand, result, operands } => {
                let operands: Vec<String> =
                    operands.iter().map(|t| self.tree(t, arguments)).collect();
                let value = self.apply(*operator, *operand, *result, &operands);
                self.variable(*result, &value)
            }
        }
    }

    /// One operator, with the meaning that `Expr` documents.
    fn apply(
        &mut self,
        operator: Operator,
        kind: ScalarKind,
        result: ScalarKind,
        operands: &[String],
    ) -> String {
        use Operator::*;
        let a = &operands[0];
        let b = operands.get(1).map_or("", String::as_str);
        let c_type = self.type_name(result);
        let is_signed = matches!(kind, I32 | I64);
        let bits = if kind.is_wide() { 64 } else { 32 };
        // Signed overflow is undefined in C, so it happens in the unsigned type.
        let wrapping = |a: &str, sign: &str, b: &str| match is_signed {
            true => format!("as_{c_type}((u{c_type}){a} {sign} (u{c_type}){b})"),
            false => format!("{a} {sign} {b}"),
        };
        match (operator, kind) {
            (Or, _) | (Add | SaturatingAdd, Bool) => format!("{a} | {b}"),
            (Xor, _) | (Subtract, Bool) => format!("{a} ^ {b}"),
            (And, _) | (Multiply | Divide, Bool) => format!("{a} & {b}"),
            (Negate, Bool) | (Magnitude, Bool | U32 | U64) => a.clone(),
            (Add, _) | (SaturatingAdd, F32 | F64) => wrapping(a, "+", b),
            (SaturatingAdd, _) => format!("add_sat({a}, {b})"),
            (Subtract, _) => wrapping(a, "-", b),
            (Multiply, _) => wrapping(a, "*", b),
            (Divide, F32 | F64) => format!("{a} / {b}"),
            (Divide, U32 | U64) => format!("{b} == 0 ? 0 : {a} / {b}"),
            (Divide, _) => {
                format!("{b} == 0 ? 0 : {b} == -1 ? {} : {a} / {b}", wrapping("0", "-", a))
            }
            (Negate, F32 | F64) => format!("-{a}"),
            (Negate, _) => wrapping("0", "-", a),
            (Magnitude, F32 | F64) => format!("fabs({a})"),
            (Magnitude, _) => format!("{a} < 0 ? {} : {a}", wrapping("0", "-", a)),
            (Least, _) => format!("{b} < {a} || {a} != {a} ? {b} : {a}"),
            (Greatest, _) => format!("{b} > {a} || {a} != {a} ? {b} : {a}"),
            (Less, _) => format!("{a} < {b}"),
            (LessOrEqual, _) => format!("{a} <= {b}"),
            (Equal, _) => format!("{a} == {b}"),
            (NotEqual, _) => format!("{a} != {b}"),
            (Choose, _) => format!("{a} ? {b} : {}", operands[2]),
            (SquareRoot, _) => format!("sqrt({a})"),
            (Exponential, _) => format!("exp({a})"),
            (Logarithm, _) => format!("log({a})"),
            (Power, _) => format!("pow({a}, {b})"),
            // OpenCL takes the places modulo the width.
            (ShiftLeft | ShiftRight, Bool) => format!("{b} == 0 ? {a} : 0"),
            (ShiftLeft, _) => format!("{b} < {bits} ? {} : 0", wrapping(a, "<<", b)),
            (ShiftRight, I32 | I64) => format!("{a} >> min({b}, {bits}u - 1)"),
            (ShiftRight, _) => format!("{b} < {bits} ? {a} >> {b} : 0"),
            (CountOnes, _) => format!("(uint)popcount({a})"),
            (Hash, _) if kind.is_wide() => format!("mixed(as_ulong({a}))"),
            (Hash, _) => format!("mixed(as_uint({a}))"),
            (Cast, _) if result == Bool => format!("{a} != 0"),
            (Cast, _) if result.is_real() => format!("convert_{c_type}({a})"),
            (Cast, _) => format!("{a} != {a} ? 0 : convert_{c_type}_sat({a})"),
        }
    }
}
