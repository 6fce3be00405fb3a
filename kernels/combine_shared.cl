// The last step of a union, after those of align.cl: the entries that both matrices have.

KERNEL combine_shared(Constants k, uint entries, ROWS(T, b), global const uint* restrict beside,
                      global const uint* restrict is_new, global const uint* restrict new_ranks,
                      global T* restrict values) {
    FOR_EACH(at, entries) {
        if (is_set(is_new, at)) continue;
        uint position = beside[at] + rank_of(is_new, new_ranks, at);
        values[position] = accumulate(values[position], value_of(b, at));
    }
}
