// A matrix times dense rows of `width` values. An item takes LANES neighbouring columns of a row.
//
// A row of more than PIECE entries is summed in pieces that end at multiples of PIECE. So at most
// two such rows meet in a piece: one that has its first entry, and one that starts inside it.

#define OPERANDS ROWS(A, a), global const B *restrict dense, uint width
#define pass_operands pass_rows(a), dense, width
#define FOR_LANES(lane) _Pragma("unroll") for (uint lane = 0; lane < LANES; lane++)

// Its alignment lets the compiler move it at once.
typedef struct __attribute__((aligned(LANES * sizeof(B)))) {
    B lanes[LANES];
} Loaded;
typedef struct __attribute__((aligned(LANES * sizeof(T)))) {
    T lanes[LANES];
} Sums;

HELPER void add_entries(Constants k, OPERANDS, uint begin, uint end, uint block, T sums[LANES]) {
    for (uint first = begin; first < end; first += BATCH) {
        uint inner[BATCH];
        Loaded loaded[BATCH];
        FOR_BATCH(b) inner[b] = a_indices[min(first + b, end - 1)];
        FOR_BATCH(b) loaded[b] = ((global const Loaded*)dense)[inner[b] * (width / LANES) + block];
        FOR_BATCH(b)
            if (first + b < end) {
                A weight = value_of(a, first + b);
                FOR_LANES(lane)
                    sums[lane] = combine(sums[lane], multiply(weight, loaded[b].lanes[lane], inner[b]));
            }
    }
}

HELPER void store(global T* values, size_t at, T sums[LANES]) {
    Sums all;
    FOR_LANES(lane) all.lanes[lane] = sums[lane];
    ((global Sums*)values)[at] = all;
}

// Leaves two dense rows for each piece, of which only those of long rows are written.
KERNEL sum_pieces(Constants k, uint rows, uint entries, OPERANDS, global T* restrict partials) {
    uint blocks = width / LANES;
    ulong count = (ulong)((entries + PIECE - 1) / PIECE) * blocks;
    for (ulong item = ITEM_OF_ALL; item < count; item += ALL_ITEMS) {
        uint piece = item / blocks, block = item % blocks;
        uint begin = piece * PIECE, end = min(begin + PIECE, entries);
        for (uint side = 0; side < 2; side++) {
            uint row = lower_bound(a_offsets + 1, 0, rows, side ? end : begin + 1);
            uint2 span = (uint2)(a_offsets[row], a_offsets[row + 1]);
            if (span.y - span.x <= PIECE || (side && span.x <= begin)) continue;
            T sums[LANES];
            FOR_LANES(lane) sums[lane] = IDENTITY;
            add_entries(k, pass_operands, max(span.x, begin), min(span.y, end), block, sums);
            store(partials, (size_t)(2 * piece + side) * blocks + block, sums);
        }
    }
}

// The result has the `chosen` rows, or without those all.
KERNEL multiply_dense(Constants k, uint count, global const uint* restrict chosen, OPERANDS,
                      global const T* restrict partials, global T* restrict values) {
    uint blocks = width / LANES;
    FOR_EACH(item, count * blocks) {
        uint row = chosen ? chosen[item / blocks] : item / blocks, block = item % blocks;
        uint begin = a_offsets[row], end = a_offsets[row + 1];
        T sums[LANES];
        FOR_LANES(lane) sums[lane] = IDENTITY;
        if (end - begin <= PIECE) {
            add_entries(k, pass_operands, begin, end, block, sums);
        } else {
            for (uint piece = begin / PIECE; piece * PIECE < end; piece++) {
                size_t at = (size_t)(2 * piece + (piece * PIECE < begin)) * width + block * LANES;
                FOR_LANES(lane) sums[lane] = combine(sums[lane], partials[at + lane]);
            }
        }
        store(values, item, sums);
    }
}
