// Adds each product of two matrices into its place in a pattern, if that has one. A team takes an
// entry of `a`, and the row of `b` that it selects. `values` starts as IDENTITY.

KERNEL add_products(Constants k, TILES, ROWS(A, a), ROWS(B, b), uint wanted_team,
                    global const uint* restrict offsets, global const uint* restrict indices,
                    global T* values) {
    uint team = min(wanted_team, (uint)GROUP);
    FOR_EACH_GROUP(t, tile_count) {
        Tile tile = tile_at(t);
        for (uint l = tile.begin + ITEM / team; l < tile.end; l += GROUP / team) {
            uint row = row_at(a_offsets, tile, l), inner = a_indices[l], at = offsets[row];
            for (uint r = b_offsets[inner] + ITEM % team; r < b_offsets[inner + 1]; r += team) {
                at = lower_bound(indices, at, offsets[row + 1], b_indices[r]);
                if (at == offsets[row + 1] || indices[at] != b_indices[r]) continue;
                fold_into(k, values + at, multiply(value_of(a, l), value_of(b, r), inner));
            }
        }
    }
}
