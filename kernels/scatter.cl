// Combines a formula's values into the places that a list names. `values` starts as IDENTITY.

KERNEL scatter(Constants k, uint len, global const uint* restrict places, global T* values,
               global uint* bits INPUTS) {
    FOR_EACH_BATCH(first, len) {
        T batch[BATCH];
        bool exists[BATCH];
        uint targets[BATCH];
        FOR_BATCH(b) exists[b] = formula(first + b * GROUP, first + b * GROUP < len, batch + b);
        FOR_BATCH(b) targets[b] = exists[b] ? places[first + b * GROUP] : 0;
        FOR_BATCH(b)
            if (exists[b] && (claim_bit(bits, targets[b]) || !MONOID_IS_ANY))
                fold_into(k, values + targets[b], batch[b]);
    }
}
