// Pulls a product whose rows are usually settled by their first few entries.

HELPER bool is_final(Constants k, Partial total) {
    return total.found && (MONOID_IS_ANY || total.value == TERMINAL);
}

HELPER Partial probe_entries(Constants k, global const X* restrict x,
                             global const uint* restrict x_bits, ROWS(A, a), uint begin, uint end,
                             uint step) {
    Partial total = NOTHING;
    for (uint at = begin; at < end && !is_final(k, total); at += step) {
        uint column = a_indices[at];
        if (is_present(x_bits, column))
            total = add(k, total, multiply(x[column], value_of(a, at), column));
    }
    return total;
}

// An item tries the first PROBES entries of a row, and leaves an unsettled rest as ranges.
KERNEL probe(Constants k, uint first_row, uint rows, global const X* restrict x,
             global const uint* restrict x_bits, BANK(A, a), MASK, global T* restrict values,
             global uint* bits, global uint2* restrict ranges, COUNTERS(deferred)) {
    FOR_EACH(slot, rows) {
        uint row = first_row + slot;
        if (!allows(pass_mask, row)) continue;
        ROWS_FOR(A, a, row);
        uint begin = a_offsets[row], end = a_offsets[row + 1], stop = min(end, begin + PROBES);
        Partial total = probe_entries(k, x, x_bits, pass_rows(a), begin, stop, 1);
        if (total.found || stop < end) values[row] = total.value;
        if (total.found) set_bit(bits, row);
        if (stop < end && !is_final(k, total))
            store_ranges(ranges, atomic_add(counters(deferred), ranges_in(end - stop)), row, stop,
                         end);
    }
}

KERNEL probe_rest(Constants k, global const X* restrict x, global const uint* restrict x_bits,
                  BANK(A, a), global T* values, global uint* bits,
                  global const uint2* restrict ranges, COUNTERS(deferred)) {
    uint team = min(32, GROUP), count = *counters(deferred);
    for (uint r = ITEM_OF_ALL / team; r < count; r += ALL_ITEMS / team) {
        uint2 range = ranges[r];
        ROWS_FOR(A, a, range.x);
        uint begin = range.y + ITEM % team, end = range_end(a_offsets, range);
        Partial total = probe_entries(k, x, x_bits, pass_rows(a), begin, end, team);
        if (total.found && (claim_bit(bits, range.x) || !MONOID_IS_ANY))
            fold_into(k, values + range.x, total.value);
    }
}
