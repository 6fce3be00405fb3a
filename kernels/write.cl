// Writes an element-wise formula into a vector, under a mask and an accumulator.

// Visits the indices in `domain`, or all. Each belongs to one item, but its bitmap word does not.
KERNEL write(Constants k, uint len, global T* restrict values, global uint* bits, LIST(added),
             LIST(domain), MASK, uint replace, uint stays_full, global T* restrict changed_values,
             global uint* changed_bits, LIST(changed) INPUTS) {
    uint count = domain ? *counters(domain) : len;
    FOR_EACH(item, count) {
        uint i = domain ? domain[item] : item;
        if (!allows(pass_mask, i)) {
            if (replace && is_set(bits, i)) clear_bit(bits, i);
            continue;
        }
        bool was_present = stays_full || is_set(bits, i), is_news = true;
        T value;
        if (!formula(i, &value)) {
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
