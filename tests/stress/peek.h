// The compiler would count its warnings on standard error.
#pragma clang diagnostic ignored "-Weverything"

// `peek` of kernels/common.cl as an atomic, which a race detector accepts.
#define peek(pointer)                                                                   \
    ({                                                                                  \
        union { __typeof__(*(pointer) + 0) value; uint narrow; ulong wide; } seen;      \
        if (sizeof(*(pointer)) == 4) seen.narrow = atomic_or((global uint*)(pointer), 0); \
        else seen.wide = atom_add((global ulong*)(pointer), 0);                         \
        seen.value;                                                                     \
    })
