// Writes an element-wise formula into a vector, under a mask and an accumulator.

// Visits the indices in `domain`, or all. Each belongs to one item, but its bitmap word does not.
KERNEL write(Constants k, uint len, global T* restrict values, global uint* bits, LIST(added),
             LIST(domain), MASK, uint replace, uint stays_full, global T* restrict changed_values,
             global uint* changed_bits, LIST(changed) INPUTS) {
    uint count = domain ? *counters(domain) : len;
    FOR_EACH(item, count) {
        uint i = domain ? domain[item] : item;
        if (!allows(pass_mask, i)) {
            if (replace && peek_bit(bits, i)) clear_bit(bits, i);
            continue;
        }
        bool was_present = stays_full || peek_bit(bits, i), is_news = true;
        T value;
        if (!formula(i, true, &value)) {
            if (!ACCUMULATES && was_present) clear_bit(bits, i);
            continue;
        }
#if ACCUMULATES
        if (was_present) {
            T old = values[i];
            value = accumulate(old, value);
            is_news = T_to_word(value) != T_to_word(old);
        }
#endif
        values[i] = value;
        if (!was_present) {
            set_bit(bits, i);
            append(added, i);
        }
        if (changed_bits && is_news) {
            changed_values[i] = value;
            set_bit(changed_bits, i);
            append(changed, i);
        }
    }
}

// The same over all indices, where bitmaps alone say which entries the result has. Bits are then
// written a word at a time, apart from the values. A vector that stays full passes no bits.
KERNEL sweep(Constants k, uint len, global T* restrict values, global uint* restrict bits,
             MASK INPUTS) {
    FOR_EACH(word, bits ? (len + 31) / 32 : 0) {
        uint allowed = mask_bits ? mask_bits[word] ^ (mask_flags & MASK_COMPLEMENT ? ~0u : 0) : ~0u;
        allowed &= word < len / 32 ? ~0u : bit(len) - 1;
        bits[word] = (bits[word] & ~allowed) | (candidates(word) & allowed);
    }
    FOR_EACH_BATCH(first, len) {
        T batch[BATCH];
        bool exists[BATCH];
        FOR_BATCH(b) {
            uint i = min(first + b * GROUP, len - 1);
            exists[b] = is_present(mask_bits, i) != (bool)(mask_flags & MASK_COMPLEMENT);
        }
        FOR_BATCH(b) {
            uint i = first + b * GROUP;
            exists[b] = formula(i, exists[b] && i < len, batch + b);
#if ACCUMULATES
            if (exists[b]) batch[b] = accumulate(values[i], batch[b]);
#endif
        }
        FOR_BATCH(b)
            if (exists[b]) values[first + b * GROUP] = batch[b];
    }
}
