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

// Places one pattern's entries among those of another, which has none of them.
KERNEL merge(Constants k, MINE, global const uint* restrict other_offsets,
             global const uint* restrict other_indices, global uint* restrict new_offsets,
             global uint* restrict new_indices) {
    FOR_EACH(row, rows + 1) new_offsets[row] = offsets[row] + other_offsets[row];
    FOR_EACH_POSITION(tile, at) {
        uint row = row_at(offsets, tile, at), column = indices[at];
        uint before = lower_bound(other_indices, other_offsets[row], other_offsets[row + 1], column);
        new_indices[at + before] = column;
    }
}
