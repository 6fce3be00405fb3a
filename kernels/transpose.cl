// Transposing, by a stable radix sort of the entries on their columns.

#define DIGITS (1 << DIGIT_BITS)

KERNEL list_rows(Constants k, TILES, global const uint* offsets, global uint* entry_rows) {
    FOR_EACH_POSITION(tile, at) entry_rows[at] = row_at(offsets, tile, at);
}

// An item takes a strip of consecutive entries, which is what keeps the sort stable.
#define STRIPS \
    global const uint *restrict keys, uint entries, uint strips, uint strip_length, uint shift
#define FOR_EACH_IN_STRIP(at, strip)                                                             \
    for (uint at = strip * strip_length; at < min(strip * strip_length + strip_length, entries); \
         at++)

KERNEL count_digits(Constants k, STRIPS, global uint* restrict counts) {
    FOR_EACH(strip, strips) {
        uint mine[DIGITS] = {0};
        FOR_EACH_IN_STRIP(at, strip) mine[(keys[at] >> shift) % DIGITS]++;
        for (uint digit = 0; digit < DIGITS; digit++) counts[digit * strips + strip] = mine[digit];
    }
}

KERNEL scatter_digits(Constants k, STRIPS, global const uint* restrict starts,
                      global const uint* restrict payload, global uint* restrict new_keys,
                      global uint* restrict new_payload) {
    FOR_EACH(strip, strips) {
        uint cursors[DIGITS];
        for (uint digit = 0; digit < DIGITS; digit++)
            cursors[digit] = starts[digit * strips + strip];
        FOR_EACH_IN_STRIP(at, strip) {
            uint key = keys[at], slot = cursors[(key >> shift) % DIGITS]++;
            new_keys[slot] = key;
            new_payload[slot] = payload[at];
        }
    }
}

KERNEL find_offsets(Constants k, global const uint* sorted_keys, uint entries, uint rows,
                    global uint* offsets) {
    FOR_EACH(row, rows + 1) offsets[row] = lower_bound(sorted_keys, 0, entries, row);
}

// Each entry of the transpose looks its value up in the original.
KERNEL mirror_values(Constants k, TILES, global const uint* offsets, global const uint* indices,
                     ROWS(uint, a), uint width, global uint* values) {
    FOR_EACH_POSITION(tile, at) {
        uint row = indices[at], column = row_at(offsets, tile, at);
        uint mirror = lower_bound(a_indices, a_offsets[row], a_offsets[row + 1], column);
        copy_value(values, at, a_values, mirror, width);
    }
}
