// Visiting the indices that a bitmap has. A group lists those of a chunk in local memory and then
// shares them out, so that its items stay busy however sparse the bitmap is.

// The indices that one item lists.
#define SLICE 8

typedef struct {
    uint count, indices[GROUP * SLICE];
} Chunk;

// Loops over the item's first index in each of its group's chunks, which may pass `len`.
#define FOR_EACH_CHUNK(first, len)                                                         \
    for (uint first = ITEM_OF_ALL * SLICE; first - ITEM * SLICE < (len); first += ALL_ITEMS * SLICE)

// Lists the item's slice of a word, and returns the group's count. The whole group must call it.
HELPER uint list_chunk(local Chunk* chunk, uint first, uint len, uint word) {
    uint mine = first < len ? word >> first % 32 & (bit(min(len - first, (uint)SLICE)) - 1) : 0;
    SYNC();
    if (ITEM == 0) chunk->count = 0;
    SYNC();
    for (uint slot = mine ? atomic_add(&chunk->count, popcount(mine)) : 0; mine; mine &= mine - 1)
        chunk->indices[slot++] = first + lowest_bit(mine);
    SYNC();
    return chunk->count;
}
