// A row of a matrix as a bitmap in local memory, and choosing the rows of a tile that repay one.

// Low indices, where a graph keeps its hubs, have a bit each. The rest share the last eighth of
// the filter, and a hit there is checked by a search.
#define SHARED_BITS (FILTER_WORDS * 4)
#define EXACT_BITS (FILTER_WORDS * 32 - SHARED_BITS)
#define CHOSEN_WORDS (TILE / 32 + 1)
#define SCAN_TEAM (GROUP < 32 ? GROUP : 32)
#define BATCH 4

HELPER uint filter_bit(uint index) { return min(index, EXACT_BITS + index % SHARED_BITS); }

// The first chosen row from `from` on, or NO_INDEX.
HELPER uint next_chosen(local const uint* chosen, uint from) {
    for (uint word = from / 32; word < CHOSEN_WORDS; word++) {
        uint bits = chosen[word] & (word == from / 32 ? ~(bit(from) - 1) : ~0u);
        if (bits) return word * 32 + lowest_bit(bits);
    }
    return NO_INDEX;
}
