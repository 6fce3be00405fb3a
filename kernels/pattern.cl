// Measuring a pattern, and keeping some of its entries.

KERNEL row_lengths(Constants k, global const uint* offsets, uint rows, global uint* lengths) {
    FOR_EACH(row, rows) lengths[row] = offsets[row + 1] - offsets[row];
}

KERNEL longest_row(Constants k, global const uint* offsets, uint rows, COUNTERS(longest)) {
    uint mine = 0;
    FOR_EACH(row, rows) mine = max(mine, offsets[row + 1] - offsets[row]);
    if (mine > peek(counters(longest))) atomic_max(counters(longest), mine);
}

// Fills `tile_rows`, as tiles.cl defines it.
KERNEL cut_tiles(Constants k, global const uint* offsets, uint first_row, uint end_row,
                 uint tile_count, global uint* tile_rows) {
    FOR_EACH(t, tile_count + 1) {
        uint low = first_row, high = end_row;
        while (low < high) {
            uint middle = low + (high - low) / 2;
            if ((ulong)offsets[middle + 1] + (middle - first_row) < (ulong)t * TILE) low = middle + 1;
            else high = middle;
        }
        tile_rows[t] = low;
    }
}

// For some evenly spaced entries, the length of the row of `by_column` that the entry's column
// names, or of the row of `by_row` that its row names if that is shorter.
KERNEL sample_walks(Constants k, global const uint* offsets, global const uint* indices, uint rows,
                    uint entries, global const uint* by_row, global const uint* by_column,
                    global uint* lengths, uint samples) {
    FOR_EACH(sample, samples) {
        uint at = (ulong)sample * entries / samples;
        uint row = lower_bound(offsets + 1, 0, rows, at + 1);
        uint length = by_column[indices[at] + 1] - by_column[indices[at]];
        lengths[sample] = by_row ? min(length, by_row[row + 1] - by_row[row]) : length;
    }
}

KERNEL compact(Constants k, global const uint* restrict kept, global const uint* restrict ranks,
               uint rows, uint entries, global const uint* restrict offsets,
               global const uint* restrict indices, global const uint* restrict values, uint width,
               global uint* restrict new_offsets, global uint* restrict new_indices,
               global uint* restrict new_values) {
    FOR_EACH(row, rows + 1) new_offsets[row] = rank_of(kept, ranks, offsets[row]);
    FOR_EACH(at, entries) {
        if (!is_set(kept, at)) continue;
        uint rank = rank_of(kept, ranks, at);
        new_indices[rank] = indices[at];
        if (values) copy_value(new_values, rank, values, at, width);
    }
}

// Packs rows that have `stride` places each, and sorts each by counting the lesser columns.
KERNEL sort_short_rows(Constants k, uint rows, uint stride, global const uint* restrict offsets,
                       global const uint* restrict columns, global const uint* restrict values,
                       uint width, global uint* restrict new_indices,
                       global uint* restrict new_values) {
    FOR_EACH(place, rows * stride) {
        uint row = place / stride, length = offsets[row + 1] - offsets[row], at = offsets[row];
        if (place % stride >= length) continue;
        for (uint other = 0; other < length; other++)
            at += columns[row * stride + other] < columns[place];
        new_indices[at] = columns[place];
        copy_value(new_values, at, values, place, width);
    }
}

// Copies some of a block's offsets to their place among those of its bank, as in `banks.cl`.
KERNEL join_offsets(Constants k, global const uint* restrict offsets, uint first, uint count,
                    uint blocks_before, global uint* restrict joined) {
    FOR_EACH(i, count) joined[first + i + blocks_before] = offsets[first + i];
}
