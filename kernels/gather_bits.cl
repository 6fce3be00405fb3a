// Pulls a product that adds by bitwise or, for teams.cl. It reads no row that the mask excludes,
// and an item stops once it has every bit.

#define OPERANDS                                                                      \
    ROWS(A, a), global const X *restrict x, global const uint *restrict x_bits, MASK, \
        global T *restrict values, global uint *bits
#define pass_operands pass_rows(a), x, x_bits, pass_mask, values, bits

typedef Partial Total;

HELPER uint row_in(OPERANDS, uint slot) { return allows(pass_mask, slot) ? slot : NO_INDEX; }

HELPER Total fold_span(Constants k, OPERANDS, uint step, uint row, uint begin, uint end,
                       uint stride) {
    T total = IDENTITY;
    uint found = 0;
    for (uint first = begin; first < end && (!found || ~total); first += BATCH * stride) {
        uint columns[BATCH];
        bool exists[BATCH];
        X gathered[BATCH];
        FOR_BATCH(b) columns[b] = a_indices[min(first + b * stride, end - 1)];
        FOR_BATCH(b) exists[b] = first + b * stride < end && is_present(x_bits, columns[b]);
        FOR_BATCH(b) gathered[b] = exists[b] ? x[columns[b]] : 0;
        FOR_BATCH(b)
            if (exists[b]) {
                total |= multiply(gathered[b], value_of(a, first + b * stride), columns[b]);
                found = 1;
            }
    }
    return partial(total, found);
}

HELPER Total join_totals(Constants k, OPERANDS, Total total, Total more) {
    return join(k, total, more);
}

HELPER void finish_row(Constants k, OPERANDS, uint row, Total total) {
    if (!total.found) return;
    values[row] = total.value;
    set_bit(bits, row);
}
