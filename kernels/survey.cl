// Cuts the rows that a vector selects into ranges, and counts ranges, rows and entries.

// An item takes one index of the list or, without a list, SLICE bits of the bitmap.
KERNEL survey(Constants k, global const uint* restrict bits, uint slices, LIST(selected),
              global const uint* restrict offsets, global uint2* restrict ranges,
              COUNTERS(totals)) {
    local uint scratch[2];
    uint count = selected ? *counters(selected) : slices, rows = 0, entries = 0;
    FOR_EACH_TOGETHER(item, count) {
        uint item = item_base + ITEM, first = item * SLICE, mine = 0, needed = 0, bounds[SLICE + 1];
        if (item < count) {
            first = selected ? selected[item] : first;
            mine = selected ? 1 : (bits[first / 32] >> first % 32) % (1 << SLICE);
        }
#pragma unroll
        for (uint i = 0; i <= SLICE; i++)
            bounds[i] = (mine | mine << 1) >> i & 1 ? offsets[first + i] : 0;
#pragma unroll
        for (uint i = 0; i < SLICE; i++) {
            uint length = mine >> i & 1 ? bounds[i + 1] - bounds[i] : 0;
            needed += ranges_in(length);
            entries += length;
        }
        rows += popcount(mine);
        uint slot = reserve(counters(totals), needed, scratch);
#pragma unroll
        for (uint i = 0; i < SLICE; i++)
            if (mine >> i & 1)
                slot = store_ranges(ranges, slot, first + i, bounds[i], bounds[i + 1]);
    }
    reserve(counters(totals) + 1, rows, scratch);
    reserve(counters(totals) + 2, entries, scratch);
}
