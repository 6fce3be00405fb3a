// Cuts the rows that a vector selects into ranges, and counts ranges, rows and entries.

// An item takes one index of the list or, without a list, one word of the bitmap.
KERNEL survey(Constants k, global const uint* restrict bits, uint words, LIST(selected),
              global const uint* restrict offsets, global uint2* restrict ranges, COUNTERS(totals)) {
    local uint scratch[2];
    uint count = selected ? *counters(selected) : words, rows = 0, entries = 0;
    FOR_EACH_TOGETHER(item, count) {
        uint item = item_base + ITEM, first = item * 32, mine = 0, needed = 0;
        if (item < count) {
            first = selected ? selected[item] : first;
            mine = selected ? 1 : bits[item];
        }
        for (uint left = mine; left; left &= left - 1) {
            uint row = first + lowest_bit(left), length = offsets[row + 1] - offsets[row];
            needed += ranges_in(length);
            entries += length;
        }
        rows += popcount(mine);
        uint slot = reserve(counters(totals), needed, scratch);
        for (uint left = mine; left; left &= left - 1) {
            uint row = first + lowest_bit(left);
            slot = store_ranges(ranges, slot, row, offsets[row], offsets[row + 1]);
        }
    }
    reserve(counters(totals) + 1, rows, scratch);
    reserve(counters(totals) + 2, entries, scratch);
}
