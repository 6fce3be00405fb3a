// Each row's least entry among those that pass `apply`, for teams.cl.

#define OPERANDS                                                                              \
    ROWS(A, a), global const K *restrict row_keys, global const uint *restrict row_key_bits,  \
        global const L *restrict column_keys, global const uint *restrict column_key_bits,    \
        global const uint *restrict ties, global uint *restrict columns,                      \
        global A *restrict values, global uint *bits
#define pass_operands \
    pass_rows(a), row_keys, row_key_bits, column_keys, column_key_bits, ties, columns, values, bits

// Without an entry, the column is NO_INDEX.
typedef struct {
    A value;
    uint column;
} Total;

HELPER uint row_in(OPERANDS, uint slot) { return is_present(row_key_bits, slot) ? slot : NO_INDEX; }

HELPER bool comes_before(OPERANDS, A value, uint column, Total rival) {
    if (rival.column == NO_INDEX || is_less_nan_last(value, rival.value)) return true;
    if (is_less_nan_last(rival.value, value)) return false;
    if (ties && ties[column] != ties[rival.column]) return ties[column] < ties[rival.column];
    return column < rival.column;
}

HELPER Total fold_span(Constants k, OPERANDS, uint step, uint row, uint begin, uint end,
                       uint stride) {
    Total least = {0, NO_INDEX};
    bool first_is_least = !a_value_mask && !ties;
    for (uint first = begin; first < end; first += BATCH * stride) {
        A batch[BATCH];
        uint indices[BATCH];
        L keys[BATCH];
        bool may_win[BATCH];
        FOR_BATCH(b) {
            uint at = min(first + b * stride, end - 1);
            batch[b] = value_of(a, at);
            indices[b] = a_indices[at];
        }
        // An entry that is greater than the least so far needs no look at its key.
        FOR_BATCH(b) {
            may_win[b] = first + b * stride < end &&
                         (least.column == NO_INDEX || !is_less_nan_last(least.value, batch[b])) &&
                         is_present(column_key_bits, indices[b]);
            keys[b] = may_win[b] ? column_keys[indices[b]] : 0;
        }
        FOR_BATCH(b)
            if (may_win[b] && apply(row, indices[b], batch[b], row_keys[row], keys[b]) &&
                comes_before(pass_operands, batch[b], indices[b], least)) {
                least.value = batch[b];
                least.column = indices[b];
            }
        if (first_is_least && least.column != NO_INDEX) break;
    }
    return least;
}

HELPER Total join_totals(Constants k, OPERANDS, Total total, Total more) {
    if (more.column != NO_INDEX && comes_before(pass_operands, more.value, more.column, total))
        return more;
    return total;
}

HELPER void finish_row(Constants k, OPERANDS, uint row, Total least) {
    if (least.column == NO_INDEX) return;
    columns[row] = least.column;
    values[row] = least.value;
    set_bit(bits, row);
}
