// Reduces an element-wise formula to one result for each group. The host joins those.

KERNEL reduce(Constants k, uint len, global ulong2* totals INPUTS) {
    local Partial scratch[GROUP];
    Partial total = NOTHING;
    FOR_EACH_BATCH(first, len) {
        T batch[BATCH];
        bool exists[BATCH];
        FOR_BATCH(b) exists[b] = formula(first + b * GROUP, first + b * GROUP < len, batch + b);
        FOR_BATCH(b)
            if (exists[b]) total = add(k, total, batch[b]);
    }
    store_group_total(k, totals, total, scratch);
}
