// Bringing patterns of one shape together. Each entry of one looks for its place in the other.

#define MINE TILES, global const uint *restrict offsets, global const uint *restrict indices

KERNEL align(Constants k, MINE, ROWS(uint, a), uint width, global uint* values, global uint* bits) {
    FOR_EACH_POSITION(tile, at) {
        uint row = row_at(offsets, tile, at), end = a_offsets[row + 1];
        uint match = lower_bound(a_indices, a_offsets[row], end, indices[at]);
        if (match == end || a_indices[match] != indices[at]) continue;
        copy_value(values, at, a_values, match & a_value_mask, width);
        set_bit(bits, at);
    }
}

// For a union: each entry's place among those of `a`, and a bit if `a` lacks it.
KERNEL locate(Constants k, MINE, global const uint* restrict a_offsets,
              global const uint* restrict a_indices, global uint* restrict beside,
              global uint* is_new) {
    FOR_EACH_POSITION(tile, at) {
        uint row = row_at(offsets, tile, at), end = a_offsets[row + 1];
        uint match = lower_bound(a_indices, a_offsets[row], end, indices[at]);
        beside[at] = match;
        if (match == end || a_indices[match] != indices[at]) set_bit(is_new, at);
    }
}

#define UNION uint width, global uint *restrict new_indices, global uint *restrict new_values

// Writes the entries that are new into the union, and marks their positions as taken.
KERNEL place_new(Constants k, uint entries, ROWS(uint, b), global const uint* restrict beside,
                 global const uint* restrict is_new, global const uint* restrict new_ranks,
                 global uint* taken, UNION) {
    FOR_EACH(at, entries) {
        if (!is_set(is_new, at)) continue;
        uint position = beside[at] + rank_of(is_new, new_ranks, at);
        set_bit(taken, position);
        new_indices[position] = b_indices[at];
        if (new_values) copy_value(new_values, position, b_values, at & b_value_mask, width);
    }
}

// Fills the other positions from `a`, and writes the offsets.
KERNEL place_old(Constants k, uint rows, uint entries, ROWS(uint, a),
                 global const uint* restrict b_offsets, global const uint* restrict is_new,
                 global const uint* restrict new_ranks, global const uint* restrict taken,
                 global const uint* restrict taken_ranks, global uint* restrict new_offsets, UNION) {
    FOR_EACH(row, rows + 1)
        new_offsets[row] = a_offsets[row] + rank_of(is_new, new_ranks, b_offsets[row]);
    FOR_EACH(position, entries) {
        if (is_set(taken, position)) continue;
        uint at = position - rank_of(taken, taken_ranks, position);
        new_indices[position] = a_indices[at];
        if (new_values) copy_value(new_values, position, a_values, at & a_value_mask, width);
    }
}
