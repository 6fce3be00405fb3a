// Filling, copying and counting, for values of any type.

// Repeats a pair of words. The last word is and-ed with `last_mask`, for the tail of a bitmap.
KERNEL fill(Constants k, global uint* words, ulong count, ulong pair, uint last_mask) {
    // A buffer is aligned for any vector type. The last word is always left for the second loop.
    ulong quads = count ? (count - 1) / 4 : 0;
    uint4 quad = (uint4)((uint)pair, (uint)(pair >> 32), (uint)pair, (uint)(pair >> 32));
    for (ulong i = ITEM_OF_ALL; i < quads; i += ALL_ITEMS) ((global uint4*)words)[i] = quad;
    for (ulong i = 4 * quads + ITEM_OF_ALL; i < count; i += ALL_ITEMS)
        words[i] = (uint)(i & 1 ? pair >> 32 : pair) & (i + 1 == count ? last_mask : ~0u);
}

KERNEL copy_padded(Constants k, global uint* to, ulong count, global const uint* from, ulong kept) {
    for (ulong i = ITEM_OF_ALL; i < count; i += ALL_ITEMS)
        to[i] = i < kept ? from[i] : 0;
}

KERNEL count_bits(Constants k, global const uint* words, uint count, COUNTERS(total)) {
    local uint scratch[2];
    uint mine = 0;
    FOR_EACH(i, count) mine += popcount(words[i]);
    reserve(counters(total), mine, scratch);
}

// An entry is its index and the bits of its value, which takes `width` words.
KERNEL insert(Constants k, global uint* values, global uint* bits, LIST(added),
              global const ulong2* entries, uint count, uint width) {
    FOR_EACH(i, count) {
        uint index = entries[i].x;
        if (width == 1) values[index] = entries[i].y;
        else ((global ulong*)values)[index] = entries[i].y;
        set_bit(bits, index);
        append(added, index);
    }
}

// The reverse of `insert`, for the entries of a list.
KERNEL extract(Constants k, global const uint* values, global const uint* listed, uint count,
               uint width, global ulong2* entries) {
    FOR_EACH(i, count) {
        uint index = listed[i];
        ulong word = width == 1 ? values[index] : ((global const ulong*)values)[index];
        entries[i] = (ulong2)(index, word);
    }
}

// The trial that the device's rate is measured by.
KERNEL scatter_at_random(Constants k, global uint* words, uint len, uint count) {
    FOR_EACH(i, count) atomic_inc(words + mul_hi(i * 0x9e3779b1u, len));
}

KERNEL clear_several(Constants k, uint count, global uint* a, global uint* b, global uint* c,
                     global uint* d, global uint* e, global uint* f, global uint* g,
                     global uint* h) {
    FOR_EACH(i, count) a[i] = b[i] = c[i] = d[i] = e[i] = f[i] = g[i] = h[i] = 0;
}
