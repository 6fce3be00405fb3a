// Scatters the products of surveyed rows. Unless any product will do, `values` starts as IDENTITY.

KERNEL push(Constants k, global const uint2* restrict ranges, uint count, uint entries,
            global const X* restrict x, BANK(A, a), MASK, global T* values, global uint* bits,
            LIST(added)) {
    uint shift = team_shift(k, count, entries), team = 1u << shift;
    for (uint r = ITEM_OF_ALL >> shift; r < count; r += ALL_ITEMS >> shift) {
        uint2 range = ranges[r];
        ROWS_FOR(A, a, range.x);
        uint end = range_end(a_offsets, range);
        for (uint at = range.y + (ITEM & (team - 1)); at < end; at += team) {
            uint column = a_indices[at];
            if (!allows(pass_mask, column)) continue;
            bool is_first = claim_bit(bits, column);
            if (is_first) append(added, column);
            if (is_first || !MONOID_IS_ANY)
                fold_into(k, values + column, multiply(x[range.x], value_of(a, at), range.x));
        }
    }
}
