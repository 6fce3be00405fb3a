// Cuts the rows that a vector selects into ranges, and counts ranges, rows and entries.

// A row with more ranges than this is left to the whole group, while there is room to note it. One
// item would take 0.4 ms over a row of four million entries, on an H200.
#define MOST_RANGES_FOR_AN_ITEM 64
#define MOST_LONG_ROWS 16

// An item takes one index of the list or, without a list, SLICE bits of the bitmap. Only the rows
// from `first_row` up to `end_row` count.
KERNEL survey(Constants k, global const uint* restrict bits, uint slices, LIST(selected),
              uint first_row, uint end_row, BANK_OFFSETS(a), global uint2* restrict ranges,
              COUNTERS(totals)) {
    local uint scratch[2], long_count;
    local uint2 long_rows[MOST_LONG_ROWS];
    uint count = selected ? *counters(selected) : slices, rows = 0, entries = 0;
    FOR_EACH_TOGETHER(item, count) {
        uint item = item_base + ITEM, mine = 0, needed = 0, begins[SLICE + 1], ends[SLICE];
        uint first = (first_row / SLICE + item) * SLICE;
        if (item < count) {
            first = selected ? selected[item] : first;
            mine = selected ? 1 : (bits[first / 32] >> first % 32) % (1 << SLICE);
            mine &= ~0u << min(sub_sat(first_row, first), (uint)SLICE);
            mine &= ~(~0u << min(sub_sat(end_row, first), (uint)SLICE));
        }
#pragma unroll
        for (uint i = 0; i <= SLICE; i++)
            begins[i] = (mine | mine << 1) >> i & 1 ? offsets_for(a, first + i)[first + i] : 0;
#pragma unroll
        for (uint i = 0; i < SLICE; i++) {
            // The next row may lie in another block, where it does not begin at this one's end.
            ends[i] = BLOCKS > 1 && mine >> i & 1 ? offsets_for(a, first + i)[first + i + 1]
                                                  : begins[i + 1];
            uint length = mine >> i & 1 ? ends[i] - begins[i] : 0;
            needed += ranges_in(length);
            entries += length;
        }
        rows += popcount(mine);
        if (ITEM == 0) long_count = 0;
        uint slot = reserve(counters(totals), needed, scratch);
#pragma unroll
        for (uint i = 0; i < SLICE; i++) {
            if (!(mine >> i & 1)) continue;
            uint own = ranges_in(ends[i] - begins[i]);
            uint noted = own > MOST_RANGES_FOR_AN_ITEM ? atomic_inc(&long_count) : MOST_LONG_ROWS;
            if (noted < MOST_LONG_ROWS) long_rows[noted] = (uint2)(first + i, slot);
            else store_ranges(ranges, slot, first + i, begins[i], ends[i]);
            slot += own;
        }
        SYNC();
        for (uint noted = 0; noted < min(long_count, (uint)MOST_LONG_ROWS); noted++) {
            uint row = long_rows[noted].x, start = long_rows[noted].y;
            global const uint* offsets = offsets_for(a, row);
            uint begin = offsets[row];
            FOR_EACH_IN_GROUP(i, ranges_in(offsets[row + 1] - begin))
                ranges[start + i] = (uint2)(row, begin + i * RANGE);
        }
        SYNC();
    }
    reserve(counters(totals) + 1, rows, scratch);
    reserve(counters(totals) + 2, entries, scratch);
}
