// Turning 64 rows of a pattern into bits of a word for each column, and back.

// Writes each word in halves, which takes no atomics of 64 bits. They start as zeros.
KERNEL pack_rows(Constants k, uint first, uint end, global const uint* restrict offsets,
                 global const uint* restrict indices, global uint* halves) {
    for (uint row = first; row < end; row++)
        for (uint at = offsets[row] + ITEM_OF_ALL; at < offsets[row + 1]; at += ALL_ITEMS)
            atomic_or(halves + 2 * (size_t)indices[at] + (row - first) / 32, bit(row - first));
}

// Writes the rows into a bitmap that has `stride` words for each.
KERNEL transpose_bits(Constants k, uint first, uint end, uint columns, uint stride,
                      global const ulong* restrict words, global uint* restrict bitmap) {
    FOR_EACH(item, (end - first) * stride) {
        uint row = item % (end - first), word = item / (end - first), bits = 0;
        for (uint column = word * 32; column < min(word * 32 + 32, columns); column++)
            bits |= words[column] >> row & 1 ? bit(column) : 0;
        bitmap[(first + row) * stride + word] = bits;
    }
}

// `ranks` has the bits before each word of the bitmap. Neighbouring items share a word, so that
// they write side by side.
KERNEL list_bits(Constants k, uint rows, uint stride, global const uint* restrict bitmap,
                 global const uint* restrict ranks, global uint* restrict offsets,
                 global uint* restrict indices) {
    uint team = min(4, GROUP), share = 32 / team;
    FOR_EACH(row, rows + 1) offsets[row] = ranks[row * stride];
    for (uint word = ITEM_OF_ALL / team; word < rows * stride; word += ALL_ITEMS / team) {
        uint lowest = ITEM % team * share, bits = bitmap[word] >> lowest & ~0u >> (32 - share);
        if (!bits) continue;
        uint at = ranks[word] + popcount(bitmap[word] & (bit(lowest) - 1));
        for (; bits; bits &= bits - 1) indices[at++] = word % stride * 32 + lowest + lowest_bit(bits);
    }
}
