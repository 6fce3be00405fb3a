// Reduces an element-wise formula to one result for each group. The host joins those.

KERNEL reduce(Constants k, uint len, global ulong2* totals INPUTS) {
    local Partial scratch[GROUP];
    Partial total = NOTHING;
    FOR_EACH(i, len) {
        T value;
        if (formula(i, &value)) total = add(k, total, value);
    }
    store_group_total(k, totals, total, scratch);
}
