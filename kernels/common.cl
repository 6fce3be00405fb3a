// What every program shares. The host puts types, sizes and operators in front of it.
//
// An operator reads its captured scalars from `k`, so each kernel and each helper that calls one
// takes `Constants k` first. A null pointer stands for an operand that is not there.

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define HELPER static inline __attribute__((always_inline))
#define ITEM ((uint)get_local_id(0))
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

// The host may cut a long launch into parts, so these take the place of OpenCL's own numbers.
#define GROUPS (k.groups)
#define THIS_GROUP (k.first_group + (uint)get_group_id(0) * k.group_step)
#define ALL_ITEMS (GROUPS * GROUP)
#define ITEM_OF_ALL (THIS_GROUP * GROUP + ITEM)

// Loops over 0..count, shared by the whole launch, by one group, and by whole groups.
#define FOR_EACH(i, count) for (uint i = ITEM_OF_ALL; i < (count); i += ALL_ITEMS)
#define FOR_EACH_IN_GROUP(i, count) for (uint i = ITEM; i < (count); i += GROUP)
#define FOR_EACH_GROUP(i, count) for (uint i = THIS_GROUP; i < (count); i += GROUPS)
// Like FOR_EACH, but all of a group's items go round together and may pass `count`.
#define FOR_EACH_TOGETHER(i, count) \
    for (uint i##_base = THIS_GROUP * GROUP; i##_base < (count); i##_base += ALL_ITEMS)

// Gives an item the indices first + b * GROUP, which may pass `count`. Loading them all before
// using any keeps more reads in flight.
#define FOR_EACH_BATCH(first, count)                                      \
    for (uint first = THIS_GROUP * GROUP * BATCH + ITEM; first < (count); \
         first += ALL_ITEMS * BATCH)
#define FOR_BATCH(b) _Pragma("unroll") for (uint b = 0; b < BATCH; b++)

// A plain read of what others change, where a stale value only costs work, and a plain write of a
// word that others read so. A race detector gets atomics instead, so that it reports only the rest.
#ifndef peek
#define peek(pointer) (*(pointer))
#define peek_local(pointer) (*(pointer))
#define poke(pointer, value) (*(pointer) = (value))
#endif

// In the place of an index. No dimension is as great.
#define NO_INDEX UINT_MAX

// ---- Bitmaps

HELPER uint bit(uint index) { return 1u << (index & 31); }
HELPER uint lowest_bit(uint bits) { return 31 - clz(bits & -bits); }
HELPER bool is_set(global const uint* bits, uint index) { return bits[index / 32] & bit(index); }
HELPER bool peek_bit(global uint* bits, uint index) { return peek(bits + index / 32) & bit(index); }
HELPER bool is_present(global const uint* bits, uint index) { return !bits || is_set(bits, index); }
HELPER void set_bit(global uint* bits, uint index) { atomic_or(bits + index / 32, bit(index)); }
HELPER void clear_bit(global uint* bits, uint index) { atomic_and(bits + index / 32, ~bit(index)); }

// Sets a bit, and says whether this call was the one that did.
HELPER bool claim_bit(global uint* bits, uint index) {
    return !peek_bit(bits, index) && !(atomic_or(bits + index / 32, bit(index)) & bit(index));
}

// ---- Operands that take several arguments

#define COUNTERS(name) global uint *name##_slab, uint name##_slot
#define counters(name) (name##_slab + name##_slot)

#define LIST(name) global uint *name, COUNTERS(name)
#define pass_list(name) name, name##_slab, name##_slot
#define append(name, index) \
    if (name) name[atomic_inc(counters(name))] = (index)

#define ROWS(type, name)                                                                    \
    global const uint *restrict name##_offsets, global const uint *restrict name##_indices, \
        global const type *restrict name##_values, uint name##_value_mask
#define pass_rows(name) name##_offsets, name##_indices, name##_values, name##_value_mask
#define value_of(name, at) name##_values[(at)&name##_value_mask]

#define MASK \
    global const uint *restrict mask_bits, global const uint *restrict mask_values, uint mask_flags
#define pass_mask mask_bits, mask_values, mask_flags
#define MASK_COMPLEMENT 1
#define MASK_WIDE 2
#define MASK_REAL 4

HELPER bool allows(MASK, uint index) {
    bool marked = is_present(mask_bits, index);
    if (marked && mask_values) {
        ulong word = mask_flags & MASK_WIDE ? ((global const ulong*)mask_values)[index]
                                            : (ulong)mask_values[index] << 32;
        // Shifting the sign out makes minus zero a zero.
        marked = (mask_flags & MASK_REAL ? word << 1 : word) != 0;
    }
    return marked != (bool)(mask_flags & MASK_COMPLEMENT);
}

// ---- Helpers

// The first position in from..to whose element is at least `key`.
HELPER uint lower_bound(global const uint* sorted, uint from, uint to, uint key) {
    while (from < to) {
        uint middle = from + (to - from) / 2;
        if (sorted[middle] < key) from = middle + 1;
        else to = middle;
    }
    return from;
}

// The order of values, with a NaN after all others. Neither argument may have an effect.
#define is_less_nan_last(a, b) ((a) < (b) || ((b) != (b) && (a) == (a)))
#define is_greater_nan_last(a, b) ((a) > (b) || ((b) != (b) && (a) == (a)))

// The number of set bits before a position. `ranks` has it for each word of `bits`.
HELPER uint rank_of(global const uint* bits, global const uint* ranks, uint at) {
    return ranks[at / 32] + (at % 32 ? popcount(bits[at / 32] & (bit(at) - 1)) : 0);
}

// Copies a value of `width` words, for kernels that serve every type.
HELPER void copy_value(global uint* to, size_t at, global const uint* from, size_t source,
                       uint width) {
    for (uint word = 0; word < width; word++) to[at * width + word] = from[source * width + word];
}

// Adds each item's `count` to a counter with one global atomic, and returns where the item's
// share starts. The whole group must call it.
HELPER uint reserve(global uint* counter, uint count, local uint scratch[2]) {
    if (ITEM == 0) scratch[0] = 0;
    SYNC();
    uint offset = count ? atomic_add(scratch, count) : 0;
    SYNC();
    if (ITEM == 0) scratch[1] = scratch[0] ? atomic_add(counter, scratch[0]) : 0;
    SYNC();
    return scratch[1] + offset;
}
