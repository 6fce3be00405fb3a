// Pulls a product tile by tile, adding in a fixed order.

// Products are first summed in chunks, so that a long row takes one item few steps. The size is
// odd so that neighbouring items read different banks.
#define CHUNK 9
// The gathers that an item keeps in flight.
#define BATCH 8

#define OUTPUT MASK, global T *restrict values, global uint *bits

HELPER void store(Constants k, OUTPUT, uint row, Partial total) {
    if (!total.found || !allows(pass_mask, row)) return;
#if ACCUMULATES
    values[row] = accumulate(values[row], total.value);
#else
    values[row] = total.value;
    set_bit(bits, row);
#endif
}

// With a full vector every product exists, and `found` is never touched.
HELPER Partial fold_local(Constants k, Partial total, local const T* terms, local const uchar* found,
                          uint begin, uint end) {
    for (uint i = begin; i < end; i++) {
        total.value = combine(total.value, terms[i]);
        total.found |= X_IS_FULL || found[i];
    }
    return total;
}

// A row that crosses tiles leaves a tail in each tile but its last, and a head in that one.
KERNEL pull(Constants k, TILES, global const X* restrict x, global const uint* restrict x_bits,
            ROWS(A, a), OUTPUT, global ulong2* restrict heads, global ulong2* restrict tails) {
    local T terms[TILE], chunks[TILE / CHUNK];
    local uchar found[X_IS_FULL ? 1 : TILE], chunk_found[X_IS_FULL ? 1 : TILE / CHUNK];
    FOR_EACH_GROUP(t, tile_count) {
        Tile tile = tile_at(t);
        uint count = tile.end - tile.begin;
        for (uint first = ITEM; first < count; first += BATCH * GROUP) {
            uint columns[BATCH];
            T batch[BATCH];
#pragma unroll
            for (uint b = 0; b < BATCH; b++)
                columns[b] = a_indices[tile.begin + min(first + b * GROUP, count - 1)];
#pragma unroll
            for (uint b = 0; b < BATCH; b++) {
                uint i = min(first + b * GROUP, count - 1);
                bool exists = X_IS_FULL || is_set(x_bits, columns[b]);
                batch[b] = exists ? multiply(x[columns[b]], value_of(a, tile.begin + i)) : IDENTITY;
                if (!X_IS_FULL && first + b * GROUP < count) found[i] = exists;
            }
#pragma unroll
            for (uint b = 0; b < BATCH; b++)
                if (first + b * GROUP < count) terms[first + b * GROUP] = batch[b];
        }
        SYNC();
        FOR_EACH_IN_GROUP(c, count / CHUNK) {
            Partial total = fold_local(k, NOTHING, terms, found, c * CHUNK, c * CHUNK + CHUNK);
            chunks[c] = total.value;
            if (!X_IS_FULL) chunk_found[c] = total.found;
        }
        SYNC();
        FOR_EACH_IN_GROUP(r, rows_of(tile, rows)) {
            uint row = tile.first_row + r, start = a_offsets[row];
            uint begin = max(start, tile.begin) - tile.begin;
            uint end = min(a_offsets[row + 1], tile.end) - tile.begin;
            uint first_chunk = (begin + CHUNK - 1) / CHUNK, end_chunk = end / CHUNK;
            Partial total = NOTHING;
            if (first_chunk < end_chunk) {
                total = fold_local(k, total, terms, found, begin, first_chunk * CHUNK);
                total = fold_local(k, total, chunks, chunk_found, first_chunk, end_chunk);
                begin = end_chunk * CHUNK;
            }
            total = fold_local(k, total, terms, found, begin, end);
            if (row == tile.open_row) tails[t] = pack(total);
            else if (start < tile.begin) heads[t] = pack(total);
            else store(k, pass_mask, values, bits, row, total);
        }
        SYNC();
    }
}

KERNEL join_tiles(Constants k, TILES, global const uint* restrict offsets, OUTPUT,
                  global const ulong2* restrict heads, global const ulong2* restrict tails) {
    FOR_EACH(t, tile_count) {
        Tile tile = tile_at(t);
        uint row = tile.first_row;
        if (row == tile.open_row || offsets[row] >= tile.begin) continue;
        Partial total = NOTHING;
        for (uint earlier = ((ulong)offsets[row] + row) / TILE; earlier < t; earlier++)
            total = join(k, total, unpack(tails[earlier]));
        store(k, pass_mask, values, bits, row, join(k, total, unpack(heads[t])));
    }
}
