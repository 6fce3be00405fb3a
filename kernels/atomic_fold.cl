// Combining a value into shared memory, with a native atomic where the monoid has one.

#if CELLS_ARE_LOCAL
#define SPACE local
#define peek_cell peek_local
#else
#define SPACE global
#define peek_cell peek
#endif

#if T_IS_WIDE && !MONOID_IS_ANY
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define HAS_NATIVE_EXTREMES 1
#endif
#define ATOMIC(name) atom_##name
typedef ulong Word;
#else
#define HAS_NATIVE_EXTREMES 1
#define ATOMIC(name) atomic_##name
typedef uint Word;
#endif

HELPER bool differ(T a, T b) { return T_to_word(a) != T_to_word(b); }

// Says whether the cell changed. Where any value will do, only one item may offer one.
HELPER bool fold_into(Constants k, SPACE T* cell, T value) {
#if MONOID_IS_ANY
    *cell = value;
    return true;
#elif MONOID_IS_PLUS && T_IS_INTEGER
    ATOMIC(add)(cell, value);
    return value != 0;
#elif MONOID_IS_PLUS && T_IS_WIDE && ADDS_F64_IN_PTX && !CELLS_ARE_LOCAL
    // The loop below retries quadratically where many items meet at a hub. PTX's addition of `f32`
    // flushes subnormals, so that type keeps the loop.
    T old;
    asm volatile("atom.global.add.f64 %0, [%1], %2;"
                 : "=d"(old) : "l"(cell), "d"(value) : "memory");
    return differ(old + value, old);
#elif MONOID_IS_MIN && !T_IS_REAL && defined(HAS_NATIVE_EXTREMES)
    return value < peek_cell(cell) && value < ATOMIC(min)(cell, value);
#elif MONOID_IS_MAX && !T_IS_REAL && defined(HAS_NATIVE_EXTREMES)
    return value > peek_cell(cell) && value > ATOMIC(max)(cell, value);
#elif MONOID_IS_BIT_OR && defined(HAS_NATIVE_EXTREMES)
    return (value & ~peek_cell(cell)) && (value & ~ATOMIC(or)(cell, value));
#else
    Word old = T_to_word(peek_cell(cell));
    for (;;) {
        Word next = T_to_word(combine(T_from_word(old), value));
        if (next == old) return false;
        Word seen = ATOMIC(cmpxchg)((SPACE Word*)cell, old, next);
        if (seen == old) return true;
        old = seen;
    }
#endif
}
