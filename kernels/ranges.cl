// Balancing work on some of a matrix's rows. Each is cut into ranges of at most RANGE entries,
// stored as (row, first position), and a team of neighbouring items takes a range.

HELPER uint ranges_in(uint entries) { return (entries + RANGE - 1) / RANGE; }

// Returns the slot after the last one written.
HELPER uint store_ranges(global uint2* ranges, uint slot, uint row, uint begin, uint end) {
    uint count = ranges_in(end - begin);
#pragma unroll 4
    for (uint i = 0; i < count; i++) ranges[slot + i] = (uint2)(row, begin + i * RANGE);
    return slot + count;
}

HELPER uint range_end(global const uint* offsets, uint2 range) {
    return min(range.y + RANGE, offsets[range.x + 1]);
}

// The logarithm of a team's size: near the mean range's length, or more if items would idle.
HELPER uint team_shift(Constants k, uint ranges, uint entries) {
    uint wanted = max(entries / 2, ALL_ITEMS) / max(ranges, 1u);
    return 31 - clz(clamp(wanted, 1u, (uint)min(32, GROUP)));
}
