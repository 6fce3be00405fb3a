// Counts the terms of masked dot products by the mask's row, by its column, and by the column in
// which the two rows meet.
//
// `count_by_filter` takes the rows that repay a bitmap in local memory, and counts there too.
// `count_by_search` takes the others.

#define OPERANDS                                                                  \
    global const uint *restrict m_offsets, global const uint *restrict m_indices, \
        global const uint *restrict a_offsets, global const uint *restrict a_indices, \
        global const uint *restrict b_offsets, global const uint *restrict b_indices
#define pass_operands m_offsets, m_indices, a_offsets, a_indices, b_offsets, b_indices
#define TOTALS global uint *by_row, global uint *by_column, global uint *by_inner

// The longest row whose entries each have a counter in local memory.
#define COUNTED_LENGTH (FILTER_WORDS * 5 / 16)
#define DOTS_AT_ONCE 256

// A total has 64 bits, and is added to in halves, which takes no atomics of that width.
HELPER void add_to(global uint* totals, uint index, uint amount) {
    global uint* halves = totals + 2 * (size_t)index;
    if (amount && atomic_add(halves, amount) > UINT_MAX - amount) atomic_inc(halves + 1);
}

HELPER bool is_filtered(OPERANDS, uint row) {
    uint length = a_offsets[row + 1] - a_offsets[row], uses = m_offsets[row + 1] - m_offsets[row];
    return length >= 32 && length <= COUNTED_LENGTH && uses >= 8;
}

KERNEL count_by_search(Constants k, TILES, OPERANDS, uint wanted_team, TOTALS) {
    uint team = min(wanted_team, (uint)GROUP);
    FOR_EACH_GROUP(t, tile_count) {
        Tile tile = tile_at(t);
        for (uint dot = tile.begin + ITEM / team; dot < tile.end; dot += GROUP / team) {
            uint row = row_at(m_offsets, tile, dot), column = m_indices[dot], terms = 0;
            if (is_filtered(pass_operands, row)) continue;
            uint4 spans = (uint4)(a_offsets[row], a_offsets[row + 1], b_offsets[column],
                                  b_offsets[column + 1]);
            bool a_leads = spans.y - spans.x < spans.w - spans.z;
            global const uint *few = a_leads ? a_indices : b_indices,
                              *many = a_leads ? b_indices : a_indices;
            spans = a_leads ? spans : spans.zwxy;
            for (uint at = spans.x + ITEM % team; at < spans.y; at += team) {
                uint inner = few[at], match = lower_bound(many, spans.z, spans.w, inner);
                if (match == spans.w || many[match] != inner) continue;
                add_to(by_inner, inner, 1);
                terms++;
            }
            add_to(by_row, row, terms);
            add_to(by_column, column, terms);
        }
    }
}

// A row in local memory. For a word of exact bits that has any, `firsts` has the place in the row
// of the lowest. `inner` counts by that place, and `dots` by the place in the mask's row.
typedef struct {
    uint filter[FILTER_WORDS], chosen[CHOSEN_WORDS], inner[COUNTED_LENGTH], dots[DOTS_AT_ONCE];
    ushort firsts[EXACT_BITS / 32];
} Marks;

// One member's part of a dot product. Returns its terms.
HELPER uint scan(local Marks* marks, global const uint* mine, uint length,
                 global const uint* theirs, uint their_length) {
    uint terms = 0;
    if (their_length / 32 > length) {
        for (uint place = ITEM % SCAN_TEAM; place < length; place += SCAN_TEAM) {
            uint match = lower_bound(theirs, 0, their_length - 1, mine[place]);
            if (theirs[match] != mine[place]) continue;
            atomic_inc(marks->inner + place);
            terms++;
        }
        return terms;
    }
    for (uint first = ITEM % SCAN_TEAM; first < their_length; first += BATCH * SCAN_TEAM) {
        uint indices[BATCH];
        FOR_BATCH(b) indices[b] = theirs[min(first + b * SCAN_TEAM, their_length - 1)];
        FOR_BATCH(b) {
            uint slot = filter_bit(indices[b]), word = marks->filter[slot / 32], place;
            if (!(word & bit(slot)) || first + b * SCAN_TEAM >= their_length) continue;
            if (slot < EXACT_BITS) {
                place = marks->firsts[slot / 32] + popcount(word & (bit(slot) - 1));
            } else {
                place = lower_bound(mine, 0, length - 1, indices[b]);
                if (mine[place] != indices[b]) continue;
            }
            atomic_inc(marks->inner + place);
            terms++;
        }
    }
    return terms;
}

// Takes some of a row's dot products, with the row in the filter. The whole group must call it.
HELPER void count_dots(OPERANDS, TOTALS, local Marks* marks, uint row, uint begin, uint end) {
    global const uint* mine = a_indices + a_offsets[row];
    uint length = a_offsets[row + 1] - a_offsets[row], in_row = 0;
    for (uint dot = begin + ITEM / SCAN_TEAM; dot < end; dot += GROUP / SCAN_TEAM) {
        uint start = b_offsets[m_indices[dot]], stop = b_offsets[m_indices[dot] + 1];
        uint terms = scan(marks, mine, length, b_indices + start, stop - start);
        if (terms) atomic_add(marks->dots + dot - begin, terms);
    }
    SYNC();
    FOR_EACH_IN_GROUP(i, end - begin) {
        add_to(by_column, m_indices[begin + i], marks->dots[i]);
        in_row += marks->dots[i];
        marks->dots[i] = 0;
    }
    add_to(by_row, row, in_row);
    SYNC();
}

KERNEL count_by_filter(Constants k, TILES, OPERANDS, TOTALS) {
    local Marks marks;
    FOR_EACH_IN_GROUP(word, FILTER_WORDS) marks.filter[word] = 0;
    FOR_EACH_IN_GROUP(i, COUNTED_LENGTH) marks.inner[i] = 0;
    FOR_EACH_IN_GROUP(i, DOTS_AT_ONCE) marks.dots[i] = 0;
    FOR_EACH_GROUP(t, tile_count) {
        Tile tile = tile_at(t);
        SYNC();
        FOR_EACH_IN_GROUP(word, CHOSEN_WORDS) marks.chosen[word] = 0;
        SYNC();
        FOR_EACH_IN_GROUP(r, rows_of(tile, rows))
            if (is_filtered(pass_operands, tile.first_row + r))
                atomic_or(marks.chosen + r / 32, bit(r));
        SYNC();
        for (uint r = next_chosen(marks.chosen, 0); r != NO_INDEX;
             r = next_chosen(marks.chosen, r + 1)) {
            uint row = tile.first_row + r, length = a_offsets[row + 1] - a_offsets[row];
            global const uint* mine = a_indices + a_offsets[row];
            FOR_EACH_IN_GROUP(i, length) {
                atomic_or(marks.filter + filter_bit(mine[i]) / 32, bit(mine[i]));
                if (mine[i] < EXACT_BITS && (i == 0 || mine[i - 1] / 32 != mine[i] / 32))
                    marks.firsts[mine[i] / 32] = i;
            }
            SYNC();
            uint end = min(m_offsets[row + 1], tile.end);
            for (uint begin = max(m_offsets[row], tile.begin); begin < end; begin += DOTS_AT_ONCE)
                count_dots(pass_operands, by_row, by_column, by_inner, &marks, row, begin,
                           min(begin + DOTS_AT_ONCE, end));
            FOR_EACH_IN_GROUP(i, length) {
                add_to(by_inner, mine[i], marks.inner[i]);
                marks.inner[i] = 0;
                atomic_and(marks.filter + filter_bit(mine[i]) / 32, 0);
            }
            SYNC();
        }
    }
}
