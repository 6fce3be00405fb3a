// Exclusive prefix sums. Each group takes `share` consecutive elements.

// With `of_bits`, an element counts as its number of set bits.
HELPER uint amount(global const uint* elements, uint count, uint of_bits, ulong i) {
    return i >= count ? 0 : of_bits ? popcount(elements[i]) : elements[i];
}

// Returns the sum of the items before this one, and leaves the total in the last slot.
HELPER uint scan_group(uint mine, local uint sums[GROUP]) {
    SYNC();
    sums[ITEM] = mine;
    for (uint distance = 1; distance < GROUP; distance *= 2) {
        SYNC();
        uint earlier = ITEM >= distance ? sums[ITEM - distance] : 0;
        SYNC();
        sums[ITEM] += earlier;
    }
    SYNC();
    return sums[ITEM] - mine;
}

KERNEL sum_shares(Constants k, global const uint* elements, uint count, uint of_bits, uint share,
                  global uint* totals) {
    local uint sums[GROUP];
    uint mine = 0;
    FOR_EACH_IN_GROUP(i, share)
        mine += amount(elements, count, of_bits, (ulong)THIS_GROUP * share + i);
    scan_group(mine, sums);
    if (ITEM == 0) totals[THIS_GROUP] = sums[GROUP - 1];
}

// `prefixes` has one more element, for the total. `share` is a multiple of GROUP.
KERNEL scan_shares(Constants k, global const uint* elements, uint count, uint of_bits, uint share,
                   global const uint* totals, global uint* prefixes) {
    local uint sums[GROUP];
    uint before = 0;
    FOR_EACH_IN_GROUP(i, THIS_GROUP) before += totals[i];
    scan_group(before, sums);
    before = sums[GROUP - 1];
    for (uint base = 0; base < share; base += GROUP) {
        ulong i = (ulong)THIS_GROUP * share + base + ITEM;
        uint prefix = before + scan_group(amount(elements, count, of_bits, i), sums);
        if (i <= count) prefixes[i] = prefix;
        before += sums[GROUP - 1];
    }
}
