// Pulls a product tile by tile, adding in a fixed order.

// Products are first summed in chunks, so that a long row takes one item few steps. The size is
// odd so that neighbouring items read different banks.
#define CHUNK 9
#define BATCH (TILE / GROUP < 8 ? TILE / GROUP : 8)

#define OUTPUT MASK, global T *restrict values, global uint *bits

HELPER void store(Constants k, OUTPUT, uint row, Partial total) {
#if STARTS_FROM_CONSTANT
    values[row] = join(k, partial(START, 1), total).value;
#else
    if (!total.found || !allows(pass_mask, row)) return;
#if ACCUMULATES
    values[row] = accumulate(values[row], total.value);
#else
    values[row] = total.value;
    set_bit(bits, row);
#endif
#endif
}

// With a full vector every product exists, and `found` is never touched.
//
// The total is changed in place, not passed by value and returned. When a struct is written, copied
// whole and written again with no branch in between, as in an unrolled loop, Mesa (22 and 25)
// overlooks the copy and drops the first write.
HELPER void add_term(Constants k, Partial* total, local const T* terms, local const uchar* found,
                     uint i) {
    total->value = combine(total->value, terms[i]);
    total->found = X_IS_FULL || total->found || found[i];
}

// For a few terms, where unrolling costs more than it saves.
HELPER void add_terms(Constants k, Partial* total, local const T* terms, local const uchar* found,
                      uint begin, uint end) {
#pragma unroll 1
    for (uint i = begin; i < end; i++) add_term(k, total, terms, found, i);
}

HELPER uint2 span_of(global const uint* offsets, Tile tile, uint rows, uint r) {
    uint row = tile.first_row + r;
    return r < rows_of(tile, rows) ? (uint2)(offsets[row], offsets[row + 1]) : (uint2)0;
}

// A row that crosses tiles leaves a tail in each tile but its last, and a head in that one.
KERNEL pull(Constants k, TILES, global const X* restrict x, global const uint* restrict x_bits,
            ROWS(A, a), OUTPUT, global ulong2* restrict heads, global ulong2* restrict tails) {
    local T terms[TILE], chunks[TILE / CHUNK];
#if X_IS_FULL
    // PoCL 5 aborts on a local array that is never used.
    local uchar *found = 0, *chunk_found = 0;
#else
    local uchar found[TILE], chunk_found[TILE / CHUNK];
#endif
    FOR_EACH_GROUP(t, tile_count) {
        Tile tile = tile_at(t);
        uint count = tile.end - tile.begin;
        // A row's span is loaded well before it is needed.
        uint2 next_span = span_of(a_offsets, tile, rows, ITEM);
        for (uint first = ITEM; first < count; first += BATCH * GROUP) {
            global const uint* mine = a_indices + tile.begin + first;
            uint columns[BATCH];
            X gathered[BATCH];
            FOR_BATCH(b) columns[b] = first + b * GROUP < count ? mine[b * GROUP] : 0;
            FOR_BATCH(b) gathered[b] = x[columns[b]];
            FOR_BATCH(b) {
                uint i = first + b * GROUP;
                if (i >= count) continue;
                bool exists = X_IS_FULL || is_set(x_bits, columns[b]);
                terms[i] = exists ? multiply(gathered[b], value_of(a, tile.begin + i), columns[b])
                                  : IDENTITY;
                if (!X_IS_FULL) found[i] = exists;
            }
        }
        SYNC();
        FOR_EACH_IN_GROUP(c, count / CHUNK) {
            Partial total = NOTHING;
#pragma unroll
            for (uint i = 0; i < CHUNK; i++) add_term(k, &total, terms, found, c * CHUNK + i);
            chunks[c] = total.value;
            if (!X_IS_FULL) chunk_found[c] = total.found;
        }
        SYNC();
        FOR_EACH_IN_GROUP(r, rows_of(tile, rows)) {
            uint2 span = next_span;
            next_span = span_of(a_offsets, tile, rows, r + GROUP);
            uint begin = max(span.x, tile.begin) - tile.begin,
                 end = min(span.y, tile.end) - tile.begin;
            Partial total = NOTHING;
            if (end - begin >= 2 * CHUNK) {
                uint first_chunk = (begin + CHUNK - 1) / CHUNK, end_chunk = end / CHUNK;
                add_terms(k, &total, terms, found, begin, first_chunk * CHUNK);
#pragma unroll 8
                for (uint c = first_chunk; c < end_chunk; c++)
                    add_term(k, &total, chunks, chunk_found, c);
                begin = end_chunk * CHUNK;
            }
            add_terms(k, &total, terms, found, begin, end);
            uint row = tile.first_row + r;
            if (row == tile.open_row) tails[t] = pack(total);
            else if (span.x < tile.begin) heads[t] = pack(total);
            else store(k, pass_mask, values, bits, row, total);
        }
        SYNC();
    }
}

// One item joins all the tails of a hub's row, so it loads this many before it uses any.
#define TAILS_AT_ONCE 16

KERNEL join_tiles(Constants k, TILES, global const uint* restrict offsets, OUTPUT,
                  global const ulong2* restrict heads, global const ulong2* restrict tails) {
    FOR_EACH(t, tile_count) {
        Tile tile = tile_at(t);
        uint row = tile.first_row;
        if (row == tile.open_row || offsets[row] >= tile.begin) continue;
        Partial total = NOTHING;
        uint first_tile = ((ulong)offsets[row] + (row - tile_rows[0])) / TILE;
        for (uint first = first_tile; first < t; first += TAILS_AT_ONCE) {
            ulong2 batch[TAILS_AT_ONCE];
#pragma unroll
            for (uint b = 0; b < TAILS_AT_ONCE; b++) batch[b] = tails[min(first + b, t - 1)];
#pragma unroll
            for (uint b = 0; b < TAILS_AT_ONCE; b++)
                if (first + b < t) total = join(k, total, unpack(batch[b]));
        }
        store(k, pass_mask, values, bits, row, join(k, total, unpack(heads[t])));
    }
}
