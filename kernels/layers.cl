// Sorting indices by the number of their layer, in no order within it.
//
// Where the layers are few, all items would wait for the same counters. So a group takes a tile of
// indices, and counts the first layers in local memory.

#define NEAR 256

#define FOR_EACH_NUMBERED(i, t)                                             \
    for (uint i = t * TILE + ITEM; i < min(t * TILE + TILE, len); i += GROUP) \
        if (is_present(bits, i))

HELPER void count_near_layers(uint len, global const uint* numbers, global const uint* bits, uint t,
                              local uint* near) {
    SYNC();
    FOR_EACH_IN_GROUP(layer, NEAR) near[layer] = 0;
    SYNC();
    FOR_EACH_NUMBERED(i, t)
        if (numbers[i] < NEAR) atomic_inc(near + numbers[i]);
    SYNC();
}

KERNEL count_layers(Constants k, uint len, global const uint* restrict numbers,
                    global const uint* restrict bits, global uint* counts) {
    local uint near[NEAR];
    FOR_EACH_GROUP(t, (len + TILE - 1) / TILE) {
        count_near_layers(len, numbers, bits, t, near);
        FOR_EACH_IN_GROUP(layer, NEAR)
            if (near[layer]) atomic_add(counts + layer, near[layer]);
        FOR_EACH_NUMBERED(i, t)
            if (numbers[i] >= NEAR) atomic_inc(counts + numbers[i]);
    }
}

// `cursors` has where each layer starts. `all_numbers` gets NO_INDEX where there is no number.
KERNEL place_in_layers(Constants k, uint len, global const uint* restrict numbers,
                       global const uint* restrict bits, global uint* cursors,
                       global uint* restrict order, global uint* restrict all_numbers) {
    local uint near[NEAR];
    FOR_EACH_GROUP(t, (len + TILE - 1) / TILE) {
        count_near_layers(len, numbers, bits, t, near);
        FOR_EACH_IN_GROUP(layer, NEAR)
            if (near[layer]) near[layer] = atomic_add(cursors + layer, near[layer]);
        SYNC();
        FOR_EACH_NUMBERED(i, t) {
            uint layer = numbers[i];
            order[layer < NEAR ? atomic_inc(near + layer) : atomic_inc(cursors + layer)] = i;
        }
    }
    FOR_EACH(i, all_numbers ? len : 0) all_numbers[i] = is_present(bits, i) ? numbers[i] : NO_INDEX;
}

// The entries of a vector whose number is from `least` to `most`.
KERNEL mark_layers(Constants k, uint len, global const uint* restrict all_numbers, uint least,
                   uint most, global const uint* restrict bits, global uint* restrict marked) {
    FOR_EACH(word, (len + 31) / 32) {
        uint within = 0;
        for (uint i = word * 32; i < min(word * 32 + 32, len); i++)
            within |= all_numbers[i] >= least && all_numbers[i] <= most ? bit(i) : 0;
        marked[word] = bits[word] & within;
    }
}

// The columns of the rows in `count` slots, as a bitmap from the second word of `reached` on. If a
// row is too long to follow, the first word says that any column may be among them.
KERNEL mark_reached(Constants k, global const uint* restrict order, uint first, uint count,
                    global const uint* restrict offsets, global const uint* restrict indices,
                    uint longest, global uint* reached) {
    FOR_EACH(slot, count) {
        uint row = order[first + slot];
        uint begin = offsets[row], end = offsets[row + 1];
        if (end - begin > longest) set_bit(reached, 0);
        else for (uint at = begin; at < end; at++) set_bit(reached + 1, indices[at]);
    }
}

// A size is at most two to the power of its class, which is zero only for a size of zero.
KERNEL classify_sizes(Constants k, uint len, global const uint* restrict sizes, uint least_class,
                      global uint* restrict classes) {
    FOR_EACH(i, len) classes[i] = sizes[i] ? max(32 - clz(sizes[i] - 1), least_class) : 0;
}
