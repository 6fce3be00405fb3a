// A step of a sweep, for teams.cl: each row of a layer pulls from the layers that are finished.
//
// A wide layer gets a bitmap of the entries that count, which is far smaller than `numbers`.
// It may also get the rows that those lead to, as `mark_reached` gives them, and skip the others.

#define OPERANDS                                                                        \
    ROWS(A, a), global const uint *restrict order, global const uint *restrict numbers, \
        uint is_downward, global const uint *restrict finished,                         \
        global const uint *restrict reached, global T *x, global uint *x_bits,          \
        global T *restrict sums, global uint *sum_bits
#define pass_operands \
    pass_rows(a), order, numbers, is_downward, finished, reached, x, x_bits, sums, sum_bits

typedef Partial Total;

HELPER uint row_in(OPERANDS, uint slot) {
    uint row = order[slot];
    return !reached || reached[0] || is_set(reached + 1, row) ? row : NO_INDEX;
}

HELPER Total fold_span(Constants k, OPERANDS, uint layer, uint row, uint begin, uint end,
                       uint stride) {
    T total = IDENTITY;
    uint found = 0;
    for (uint first = begin; first < end; first += BATCH * stride) {
        uint columns[BATCH];
        bool counts[BATCH];
        T gathered[BATCH];
        FOR_BATCH(b) columns[b] = a_indices[min(first + b * stride, end - 1)];
        if (finished) {
            FOR_BATCH(b) counts[b] = is_set(finished, columns[b]) & (first + b * stride < end);
        } else {
            FOR_BATCH(b) {
                uint number = numbers[columns[b]];
                counts[b] = (number != NO_INDEX) & (is_downward ? number > layer : number < layer) &
                            (first + b * stride < end) & peek_bit(x_bits, columns[b]);
            }
        }
        FOR_BATCH(b) gathered[b] = counts[b] ? x[columns[b]] : 0;
        FOR_BATCH(b)
            if (counts[b]) {
                T term = multiply(gathered[b], value_of(a, first + b * stride), columns[b]);
                total = combine(total, term);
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
    bool had_entry = peek_bit(x_bits, row);
    x[row] = had_entry ? combine(x[row], total.value) : total.value;
    if (!had_entry) set_bit(x_bits, row);
    sums[row] = total.value;
    set_bit(sum_bits, row);
}
