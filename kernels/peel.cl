// Peeling: an index fires once its count has fallen to a threshold.
//
// An index fires once, so the ranges of all rounds fit one queue. Each step leaves what the next
// needs in fresh counters, so the host queues many steps without waiting.

// A step's counters. Only WAITING is read by the host.
#define WAITING 0  // ranges for the next round
#define FIRST 1    // where they start in the queue
#define LABEL 2    // what the indices that fired last have got

// One group runs rounds by itself while they take each item at most so many turns, and returns to
// the host after so many.
#define FUSED_TURNS 2
#define FUSED_ROUNDS 256

#define STATE                                                                                   \
    uint threshold, global const uint *restrict offsets, global uint *counts,                   \
        global uint *count_bits, global uint *restrict labels, global uint *label_bits,         \
        global uint2 *queue
#define pass_state threshold, offsets, counts, count_bits, labels, label_bits, queue

// Returns the number of ranges in the index's row.
HELPER uint fire(STATE, uint index, uint label) {
    clear_bit(count_bits, index);
    labels[index] = label;
    set_bit(label_bits, index);
    return ranges_in(offsets[index + 1] - offsets[index]);
}

KERNEL fire_low_counts(Constants k, uint len, uint label, STATE, COUNTERS(next)) {
    if (ITEM_OF_ALL == 0) counters(next)[LABEL] = label;
    FOR_EACH_BATCH(first, len) {
        bool is_low[BATCH];
        FOR_BATCH(b) is_low[b] = first + b * GROUP < len && peek_bit(count_bits, first + b * GROUP);
        FOR_BATCH(b) is_low[b] = is_low[b] && counts[first + b * GROUP] <= threshold;
        FOR_BATCH(b) {
            uint i = first + b * GROUP, needed = is_low[b] ? fire(pass_state, i, label) : 0;
            if (needed)
                store_ranges(queue, atomic_add(counters(next) + WAITING, needed), i, offsets[i],
                             offsets[i + 1]);
        }
    }
}

// One item's part of a round, among `items`. New ranges are counted by whichever counter is given.
HELPER void lower_counts(STATE, global const uint* restrict indices, uint first, uint waiting,
                         uint label, uint least_team, uint item, uint items, bool is_alone,
                         global uint* added, local uint* added_alone) {
    uint shift = 31 - clz(min(max(least_team, items / max(waiting, 1u)), (uint)min(RANGE, GROUP)));
    for (uint r = item >> shift; r < waiting; r += items >> shift) {
        uint2 range = queue[first + r];
        uint end = range_end(offsets, range);
        for (uint at = range.y + item % (1 << shift); at < end; at += 1 << shift) {
            uint column = indices[at];
            if (!peek_bit(count_bits, column) || atomic_dec(counts + column) - 1 != threshold)
                continue;
            uint needed = fire(pass_state, column, label);
            uint slot = is_alone ? atomic_add(added_alone, needed) : atomic_add(added, needed);
            store_ranges(queue, first + waiting + slot, column, offsets[column],
                         offsets[column + 1]);
        }
    }
}

KERNEL peel(Constants k, uint label_step, uint least_team, global const uint* restrict indices,
            STATE, COUNTERS(last), COUNTERS(next)) {
    local uint added_alone;
    global uint *last = counters(last), *next = counters(next);
    uint waiting = last[WAITING], first = last[FIRST], label = last[LABEL];
    uint few = max(FUSED_TURNS * GROUP / least_team, 1u);
    bool is_shared = waiting > few;
    if (is_shared) {
        label = add_sat(label, label_step);
        lower_counts(pass_state, indices, first, waiting, label, least_team, ITEM_OF_ALL, ALL_ITEMS,
                     false, next + WAITING, &added_alone);
        first += waiting;
    }
    uint rounds = THIS_GROUP == 0 ? FUSED_ROUNDS : 0;
    for (; rounds > 0 && waiting > 0 && waiting <= few; rounds--) {
        if (ITEM == 0) added_alone = 0;
        SYNC();
        label = add_sat(label, label_step);
        lower_counts(pass_state, indices, first, waiting, label, least_team, ITEM, GROUP, true,
                     next + WAITING, &added_alone);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        first += waiting;
        waiting = added_alone;
        SYNC();
    }
    if (ITEM_OF_ALL == 0) {
        if (!is_shared) next[WAITING] = waiting;
        next[FIRST] = first;
        next[LABEL] = label;
    }
}
