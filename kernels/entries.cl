// Applying an operator to each entry of a matrix, with the keys of its row and its column.

#define apply_at(row, column, at)                                     \
    apply(row, column, value_of(a, at), row_keys ? row_keys[row] : 0, \
          column_keys ? column_keys[column] : 0)

KERNEL map_entries(Constants k, TILES, ROWS(A, a), global const K* restrict row_keys,
                   global const L* restrict column_keys, global T* restrict values) {
    FOR_EACH_POSITION(tile, at) {
        uint column = a_indices[at], row = row_at(a_offsets, tile, at);
        values[at] = apply_at(row, column, at);
    }
}

// Sets a bit for each entry that passes. `passed` starts as zeros.
KERNEL test_entries(Constants k, TILES, ROWS(A, a), global const K* restrict row_keys,
                    global const uint* restrict row_key_bits, global const L* restrict column_keys,
                    global const uint* restrict column_key_bits, global uint* passed) {
    // Verdicts lie as the bitmap's words do, so a tile may start and end inside one.
    local uchar verdicts[TILE + 32];
    FOR_EACH_GROUP(t, tile_count) {
        Tile tile = tile_at(t);
        uint first = tile.begin & ~31u, words = (tile.end - first + 31) / 32;
        FOR_EACH_IN_GROUP(i, words * 32) {
            uint at = first + i;
            bool passes = at >= tile.begin && at < tile.end;
            if (passes) {
                uint column = a_indices[at], row = row_at(a_offsets, tile, at);
                passes = is_present(row_key_bits, row) && is_present(column_key_bits, column) &&
                         apply_at(row, column, at);
            }
            verdicts[i] = passes;
        }
        SYNC();
        FOR_EACH_IN_GROUP(word, words) {
            uint bits = 0;
            for (uint i = 0; i < 32; i++) bits |= (uint)verdicts[word * 32 + i] << i;
            if (bits) atomic_or(passed + first / 32 + word, bits);
        }
        SYNC();
    }
}
