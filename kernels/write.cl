// Writes an element-wise formula into a vector, under a mask and an accumulator.

#define OUTPUT                                                                           \
    global T *restrict values, global uint *bits, LIST(added), MASK, uint replace,       \
        uint stays_full, global T *restrict changed_values, global uint *changed_bits,   \
        LIST(changed) INPUTS
#define pass_output                                                                          \
    values, bits, pass_list(added), pass_mask, replace, stays_full, changed_values, changed_bits, \
        pass_list(changed) pass_inputs

// Each index belongs to one item, but its bitmap word does not.
HELPER void write_at(Constants k, uint i, OUTPUT) {
    if (!allows(pass_mask, i)) {
        if (replace && peek_bit(bits, i)) clear_bit(bits, i);
        return;
    }
    bool was_present = stays_full || peek_bit(bits, i), is_news = true;
    T value;
    if (!formula(i, true, &value)) {
        if (!ACCUMULATES && was_present) clear_bit(bits, i);
        return;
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

KERNEL write_listed(Constants k, LIST(domain), OUTPUT) {
    uint count = *counters(domain);
    FOR_EACH(item, count) write_at(k, domain[item], pass_output);
}

// Visits every index that the bitmaps do not rule out.
KERNEL write(Constants k, uint len, OUTPUT) {
    local Chunk chunk;
    FOR_EACH_CHUNK(first, len) {
        uint word = min(first, len - 1) / 32, old = peek(bits + word);
        uint may_allow = !mask_bits                        ? ~0u
                         : !(mask_flags & MASK_COMPLEMENT) ? mask_bits[word]
                         : mask_values                     ? ~0u
                                                           : ~mask_bits[word];
        uint may_change = may_allow & (candidates(word) | (ACCUMULATES ? 0 : old));
        uint count = list_chunk(&chunk, first, len, may_change | (replace ? old : 0));
        FOR_EACH_IN_GROUP(slot, count) write_at(k, chunk.indices[slot], pass_output);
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
