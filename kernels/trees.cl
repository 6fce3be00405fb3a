// Joining trees: a union-find in which the greater root goes under the lesser (Jaiganesh and
// Burtscher, HPDC 2018). A parent that is read late is still an ancestor, which is all it takes.

// The entries of a row that one item joins before it leaves the rest to teams.
#define ITEM_LENGTH 32

// On the way, each index is pointed at its grandparent.
HELPER uint root_of(global uint* parents, uint index) {
    uint parent = peek(parents + index);
    while (parent != index) {
        uint grandparent = peek(parents + parent);
        if (grandparent == parent) break;
        poke(parents + index, grandparent);
        index = parent;
        parent = grandparent;
    }
    return parent;
}

HELPER void join_trees(global uint* parents, uint a, uint b) {
    a = root_of(parents, a);
    b = root_of(parents, b);
    while (a != b) {
        uint high = max(a, b), low = min(a, b);
        uint parent = atomic_cmpxchg(parents + high, high, low);
        a = parent == high ? low : root_of(parents, parent);
        b = low;
    }
}

// Hangs each root under its row's first column, if that is less.
KERNEL hang_on_first_columns(Constants k, uint rows, global const uint* restrict offsets,
                             global const uint* restrict indices, global uint* parents) {
    FOR_EACH(row, rows) {
        uint first = offsets[row] < offsets[row + 1] ? indices[offsets[row]] : row;
        if (first < row && peek(parents + row) == row) poke(parents + row, peek(parents + first));
    }
}

// Joins at most `most` entries of each row, after the first `skipped`. It passes over the rows
// whose parent is `*spared`, and with `only_below` over the entries from the diagonal on.
KERNEL join_rows(Constants k, uint rows, global const uint* restrict offsets,
                 global const uint* restrict indices, uint skipped, uint most, uint only_below,
                 global const uint* spared, global uint* parents, global uint2* restrict ranges,
                 COUNTERS(deferred)) {
    FOR_EACH(row, rows) {
        if (spared && peek(parents + row) == *spared) continue;
        uint end = offsets[row + 1], begin = min(offsets[row] + skipped, end);
        end = begin + min(end - begin, most);
        uint stop = min(end, begin + ITEM_LENGTH), at = begin;
        for (; at < stop && (!only_below || indices[at] < row); at++)
            join_trees(parents, row, indices[at]);
        if (at == stop && stop < end)
            store_ranges(ranges, atomic_add(counters(deferred), ranges_in(end - stop)), row, stop,
                         end);
    }
}

KERNEL join_ranges(Constants k, global const uint* restrict offsets,
                   global const uint* restrict indices, global uint* parents,
                   global const uint2* restrict ranges, COUNTERS(deferred)) {
    uint team = min(32, GROUP), count = *counters(deferred);
    for (uint r = ITEM_OF_ALL / team; r < count; r += ALL_ITEMS / team) {
        uint2 range = ranges[r];
        for (uint at = range.y + ITEM % team; at < range_end(offsets, range); at += team)
            join_trees(parents, range.x, indices[at]);
    }
}

KERNEL join_pairs(Constants k, uint len, global const uint* restrict partners,
                  global const uint* restrict bits, global uint* parents) {
    FOR_EACH(i, len)
        if (is_set(bits, i)) join_trees(parents, i, partners[i]);
}

// Points each index at its root. Every step is written at once, so that others can jump further.
KERNEL flatten(Constants k, uint len, global uint* parents) {
    FOR_EACH(i, len) {
        uint parent = peek(parents + i), above = peek(parents + parent);
        while (above != parent) {
            parent = above;
            poke(parents + i, parent);
            above = peek(parents + parent);
        }
    }
}

// For one group. Each item stands for an index, and counts those that share its root.
KERNEL find_commonest_root(Constants k, uint len, global const uint* restrict parents,
                           global uint* restrict commonest) {
    local uint roots[GROUP], best;
    uint mine = parents[(ulong)ITEM * len / GROUP], votes = 0;
    roots[ITEM] = mine;
    if (ITEM == 0) best = 0;
    SYNC();
    for (uint other = 0; other < GROUP; other++) votes += roots[other] == mine;
    atomic_max(&best, votes * GROUP + ITEM);
    SYNC();
    if (ITEM == 0) *commonest = roots[best % GROUP];
}
