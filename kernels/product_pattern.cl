// Finds the distinct columns in each row of a product. A group takes a row at a time, and marks its
// columns in a bitmap of its own, which starts and ends as zeros.

// A team takes an entry of `a`, and the row of `b` that it selects.
#define FOR_EACH_PRODUCT(at)                                       \
    for (uint l = begin + ITEM / team; l < end; l += GROUP / team) \
        for (uint at = b_offsets[a_indices[l]] + ITEM % team, stop = b_offsets[a_indices[l] + 1]; \
             at < stop; at += team)

// It writes `lengths`, or with `offsets` the columns themselves, in no order.
KERNEL find_columns(Constants k, uint rows, global const uint* restrict a_offsets,
                    global const uint* restrict a_indices, global const uint* restrict b_offsets,
                    global const uint* restrict b_indices,
                    global const uint* restrict excluded_offsets,
                    global const uint* restrict excluded_indices, uint least_team,
                    global uint* bitmaps, uint words, global uint* lengths,
                    global const uint* offsets, global uint* indices) {
    local uint count;
    // The parts of a launch run one after another, so they share the bitmaps.
    global uint* marks = bitmaps + get_group_id(0) * words;
    FOR_EACH_GROUP(row, rows) {
        uint begin = a_offsets[row], end = a_offsets[row + 1];
        uint sharing = (uint)GROUP >> (31 - clz(max(end - begin, 1u)));
        uint team = min(max(least_team, sharing), (uint)GROUP);
        if (ITEM == 0) count = 0;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        FOR_EACH_PRODUCT(at) {
            uint column = b_indices[at];
            if (atomic_or(marks + column / 32, bit(column)) & bit(column)) continue;
            if (excluded_offsets) {
                uint last = excluded_offsets[row + 1];
                uint match = lower_bound(excluded_indices, excluded_offsets[row], last, column);
                if (match < last && excluded_indices[match] == column) continue;
            }
            uint slot = atomic_inc(&count);
            if (offsets) indices[offsets[row] + slot] = column;
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (ITEM == 0 && lengths) lengths[row] = count;
        FOR_EACH_PRODUCT(at) atomic_and(marks + b_indices[at] / 32, 0);
    }
}
