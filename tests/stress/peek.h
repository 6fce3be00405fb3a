// The compiler would count its warnings on standard error.
#pragma clang diagnostic ignored "-Weverything"

// `peek` and `poke` of kernels/common.cl as atomics, which a race detector accepts.
#define peek_in(space, pointer)                                                          \
    ({                                                                                   \
        union { __typeof__(*(pointer) + 0) value; uint narrow; ulong wide; } seen;       \
        if (sizeof(*(pointer)) == 4) seen.narrow = atomic_or((space uint*)(pointer), 0); \
        else seen.wide = atom_add((space ulong*)(pointer), 0);                           \
        seen.value;                                                                      \
    })
#define peek(pointer) peek_in(global, pointer)
#define peek_local(pointer) peek_in(local, pointer)
#define poke(pointer, value) atomic_xchg(pointer, value)
