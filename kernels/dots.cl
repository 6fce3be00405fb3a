// Dot products of rows, at the entries of a mask. Who adds what is fixed, and so is the order.
//
// `search_dots` looks each index of the shorter row up in the longer. When the products are only
// reduced, `filter_dots` takes the rows that are long enough to repay a bitmap in local memory.

// By the shorter row's length, a dot product gets one item, a team, or the whole group.
#define ITEM_LENGTH 4
#define TEAM_LENGTH 1024
#define TEAM (GROUP < 8 ? GROUP : 8)

#define OPERANDS                                                                              \
    global const uint *restrict m_offsets, global const uint *restrict m_indices, ROWS(A, a), \
        BANK(B, b)
#define pass_operands m_offsets, m_indices, pass_rows(a), pass_bank(b)

HELPER bool is_filtered(OPERANDS, uint row) {
    uint length = a_offsets[row + 1] - a_offsets[row], uses = m_offsets[row + 1] - m_offsets[row];
    return !STORES && length >= 32 && length <= FILTER_WORDS * 2 && uses >= 8;
}

// Where the two rows of a dot product begin and end.
HELPER uint4 spans_of(OPERANDS, uint row, uint at) {
    uint column = m_indices[at];
    global const uint* b_offsets = offsets_for(b, column);
    return (uint4)(a_offsets[row], a_offsets[row + 1], b_offsets[column], b_offsets[column + 1]);
}

HELPER uint shorter_length(uint4 spans) { return min(spans.y - spans.x, spans.w - spans.z); }

// One member's part of a dot product that a team shares. `entry` is its place in the mask.
HELPER Partial search(Constants k, OPERANDS, Partial total, uint entry, uint4 spans, uint member,
                      uint team) {
    ROWS_FOR(B, b, m_indices[entry]);
    bool a_leads = spans.y - spans.x < spans.w - spans.z;
    global const uint *few = a_leads ? a_indices : b_indices,
                      *many = a_leads ? b_indices : a_indices;
    spans = a_leads ? spans : spans.zwxy;
    for (uint at = spans.x + member; at < spans.y; at += team) {
        uint index = few[at], match = lower_bound(many, spans.z, spans.w, index);
        if (match < spans.w && many[match] == index)
            total = add(k, total,
                        multiply(value_of(a, a_leads ? at : match),
                                 value_of(b, a_leads ? match : at), index));
    }
    return total;
}

#define RESULTS global T *values, global uint *found

HELPER void store(RESULTS, uint at, Partial dot) {
    if (!dot.found) return;
    values[at] = dot.value;
    set_bit(found, at);
}

// Teams take turns at those of the group's dot products whose length is in (least, most].
HELPER Partial search_in_teams(Constants k, OPERANDS, RESULTS, Partial total,
                               local const uint4* spans, local Partial* parts, uint base, uint team,
                               uint turns, uint least, uint most) {
    for (uint turn = 0; turn < turns; turn++) {
        uint slot = turn * (GROUP / team) + ITEM / team, length = shorter_length(spans[slot]);
        if (length > least && length <= most)
            total = search(k, pass_operands, total, base + slot, spans[slot], ITEM % team, team);
#if STORES
        parts[ITEM] = total;
        SYNC();
        if (ITEM % team == 0) {
            for (uint member = 1; member < team; member++)
                total = join(k, total, parts[ITEM + member]);
            store(values, found, base + slot, total);
        }
        total = NOTHING;
        SYNC();
#endif
    }
    return total;
}

KERNEL search_dots(Constants k, TILES, OPERANDS, RESULTS, global ulong2* totals) {
    local uint4 spans[GROUP];
    local Partial parts[GROUP];
    // One past the last batch that needed a team, and the whole group.
    local uint needs_team, needs_group;
    if (ITEM == 0) needs_team = needs_group = 0;
    Partial total = NOTHING;
    FOR_EACH_GROUP(t, tile_count) {
        Tile tile = tile_at(t);
        for (uint base = tile.begin; base < tile.end; base += GROUP) {
            uint at = base + ITEM;
            uint4 mine = 0;
            if (at < tile.end) {
                uint row = row_at(m_offsets, tile, at);
                if (!is_filtered(pass_operands, row)) mine = spans_of(pass_operands, row, at);
            }
            uint length = shorter_length(mine);
            if (length > 0 && length <= ITEM_LENGTH)
                total = search(k, pass_operands, total, at, mine, 0, 1);
#if STORES
            store(values, found, at, total);
            total = NOTHING;
#endif
            SYNC();
            spans[ITEM] = mine;
            if (length > ITEM_LENGTH)
                atomic_max(length > TEAM_LENGTH ? &needs_group : &needs_team, base + 1);
            SYNC();
            total = search_in_teams(k, pass_operands, values, found, total, spans, parts, base,
                                    TEAM, needs_team > base ? TEAM : 0, ITEM_LENGTH, TEAM_LENGTH);
            total = search_in_teams(k, pass_operands, values, found, total, spans, parts, base,
                                    GROUP, needs_group > base ? GROUP : 0, TEAM_LENGTH, UINT_MAX);
        }
    }
#if !STORES
    store_group_total(k, totals, total, parts);
#endif
}

#if !STORES

// One member's part of a dot product whose left row is in the filter.
HELPER Partial scan(Constants k, OPERANDS, Partial total, local const uint* filter, uint entry,
                    uint4 spans) {
    ROWS_FOR(B, b, m_indices[entry]);
    for (uint first = spans.z + ITEM % SCAN_TEAM; first < spans.w; first += BATCH * SCAN_TEAM) {
        uint indices[BATCH];
        FOR_BATCH(b) indices[b] = b_indices[min(first + b * SCAN_TEAM, spans.w - 1)];
        FOR_BATCH(b) {
            uint at = first + b * SCAN_TEAM, slot = filter_bit(indices[b]), match = spans.x;
            bool hit = (filter[slot / 32] & bit(slot)) && at < spans.w;
            if (hit && (READS_LEFT || slot >= EXACT_BITS)) {
                match = lower_bound(a_indices, spans.x, spans.y - 1, indices[b]);
                hit = a_indices[match] == indices[b];
            }
            if (hit)
                total = add(k, total, multiply(value_of(a, match), value_of(b, at), indices[b]));
        }
    }
    return total;
}

KERNEL filter_dots(Constants k, TILES, OPERANDS, global ulong2* totals) {
    local uint filter[FILTER_WORDS], chosen[CHOSEN_WORDS];
    local Partial parts[GROUP];
    FOR_EACH_IN_GROUP(word, FILTER_WORDS) filter[word] = 0;
    Partial total = NOTHING;
    FOR_EACH_GROUP(t, tile_count) {
        Tile tile = tile_at(t);
        SYNC();
        FOR_EACH_IN_GROUP(word, CHOSEN_WORDS) chosen[word] = 0;
        SYNC();
        FOR_EACH_IN_GROUP(r, rows_of(tile, rows))
            if (is_filtered(pass_operands, tile.first_row + r)) atomic_or(chosen + r / 32, bit(r));
        SYNC();
        for (uint r = next_chosen(chosen, 0); r != NO_INDEX; r = next_chosen(chosen, r + 1)) {
            uint row = tile.first_row + r, length = a_offsets[row + 1] - a_offsets[row];
            global const uint* marked = a_indices + a_offsets[row];
            FOR_EACH_IN_GROUP(i, length)
                atomic_or(filter + filter_bit(marked[i]) / 32, bit(marked[i]));
            SYNC();
            uint begin = max(m_offsets[row], tile.begin), end = min(m_offsets[row + 1], tile.end);
            for (uint at = begin + ITEM / SCAN_TEAM; at < end; at += GROUP / SCAN_TEAM) {
                uint4 spans = spans_of(pass_operands, row, at);
                uint member = ITEM % SCAN_TEAM;
                total = (spans.w - spans.z) / 32 > length
                            ? search(k, pass_operands, total, at, spans, member, SCAN_TEAM)
                            : scan(k, pass_operands, total, filter, at, spans);
            }
            SYNC();
            FOR_EACH_IN_GROUP(i, length) atomic_and(filter + filter_bit(marked[i]) / 32, 0);
            SYNC();
        }
    }
    store_group_total(k, totals, total, parts);
}

#endif
