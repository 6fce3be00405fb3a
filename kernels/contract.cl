// Merging the rows and the columns that have the same label.
//
// Each column of the result has a hash table, which sums its entries by their row. The tables lie
// side by side, so a stable sort of their slots by row leaves each row's columns in order.

// Loops over the entries that lead from one label to another.
#define FOR_EACH_CROSSING(at, from, to)                                                  \
    FOR_EACH_POSITION(tile, at)                                                          \
        for (uint from = labels[row_at(a_offsets, tile, at)], to = labels[a_indices[at]]; \
             from != to && from != NO_INDEX && to != NO_INDEX; from = to)

KERNEL count_crossing(Constants k, TILES, ROWS(uint, a), global const uint* restrict labels,
                      global uint* sizes) {
    FOR_EACH_CROSSING(at, from, to) atomic_inc(sizes + to);
}

// A table is at most half full, or else has a slot for each label.
KERNEL size_tables(Constants k, uint count, global uint* sizes) {
    FOR_EACH(label, count) sizes[label] = min(2 * sizes[label], count);
}

KERNEL sum_crossing(Constants k, TILES, ROWS(uint, a), global const uint* restrict labels,
                    uint count, global const uint* restrict starts, global uint* owners,
                    global uint* sums, global uint* taken) {
    FOR_EACH_CROSSING(at, from, to) {
        uint start = starts[to], end = starts[to + 1];
        uint slot = start + (end - start == count ? from : mul_hi(from * 0x9e3779b1u, end - start));
        for (;; slot = slot + 1 == end ? start : slot + 1) {
            uint owner = peek(owners + slot);
            if (owner == NO_INDEX) owner = atomic_cmpxchg(owners + slot, NO_INDEX, from);
            if (owner == NO_INDEX) set_bit(taken, slot);
            if (owner == NO_INDEX || owner == from) break;
        }
        atomic_add(sums + slot, value_of(a, at));
    }
}

KERNEL list_taken(Constants k, uint slots, global const uint* restrict taken,
                  global const uint* restrict ranks, global const uint* restrict owners,
                  global uint* restrict new_rows, global uint* restrict places) {
    FOR_EACH(slot, slots) {
        if (!is_set(taken, slot)) continue;
        uint rank = rank_of(taken, ranks, slot);
        new_rows[rank] = owners[slot];
        places[rank] = slot;
    }
}

// `indices` comes with each entry's slot, and leaves with its column.
KERNEL collect_sums(Constants k, uint entries, uint count, global const uint* restrict starts,
                    global const uint* restrict sums, global uint* restrict indices,
                    global uint* restrict values) {
    FOR_EACH(at, entries) {
        uint slot = indices[at];
        values[at] = sums[slot];
        indices[at] = lower_bound(starts + 1, 0, count, slot + 1);
    }
}
