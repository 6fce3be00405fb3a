// A product that is consumed by row. A team sums a row in a hash table, scores each sum, and then
// reduces the scores or keeps the best. A launch takes rows of one class of size.
//
// The tables of small rows share TABLE slots of local memory. A large row has a group to itself,
// and a table in global memory.

#if CELLS_ARE_LOCAL
#define SYNC_TABLE() SYNC()
#else
#define SYNC_TABLE() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

// Without an entry, the column is NO_INDEX.
typedef struct {
    U score;
    uint column;
} Scored;

#if KEEPS_BEST
HELPER bool is_better(Scored a, Scored b) {
    return is_greater_nan_last(a.score, b.score) ||
           (!is_greater_nan_last(b.score, a.score) && a.column < b.column);
}
#endif

HELPER Scored join_scored(Constants k, Scored total, Scored more) {
    if (more.column == NO_INDEX) return total;
#if KEEPS_BEST
    if (total.column != NO_INDEX && is_better(total, more)) return total;
    return more;
#else
    Scored both = {reduce(total.score, more.score), more.column};
    return both;
#endif
}

// The members of a team have their slots side by side, and so have the teams.
HELPER uint place_of(uint slot, uint team) {
    return (slot & -team) * (GROUP / team) + (ITEM & -team) + (slot & (team - 1));
}

HELPER void insert(Constants k, SPACE uint* owners, SPACE T* sums, uint slots, uint team,
                   uint column, T term) {
    uint slot = mul_hi(column * 0x9e3779b1u, slots), place, owner;
    for (;; slot = slot + 1 == slots ? 0 : slot + 1) {
        place = place_of(slot, team);
        owner = peek_cell(owners + place);
        if (owner == NO_INDEX) owner = atomic_cmpxchg(owners + place, NO_INDEX, column);
        if (owner == NO_INDEX || owner == column) break;
    }
    if (owner == NO_INDEX || !MONOID_IS_ANY) fold_into(k, sums + place, term);
}

// With HAS_LABELS, `b` has only its indices.
#define OPERANDS ROWS(A, a), ROWS(B, b), uint is_selection, uint inner_team
#define pass_operands pass_rows(a), pass_rows(b), is_selection, inner_team

HELPER void sum_row(Constants k, OPERANDS, SPACE uint* owners, SPACE T* sums, uint slots, uint team,
                    uint row) {
    uint member = ITEM & (team - 1), end = a_offsets[row + 1];
    if (HAS_LABELS || is_selection) {
        for (uint first = a_offsets[row] + member; first < end; first += BATCH * team) {
            uint inner[BATCH], columns[BATCH];
            FOR_BATCH(b) inner[b] = a_indices[min(first + b * team, end - 1)];
            FOR_BATCH(b) columns[b] = first + b * team < end ? b_indices[inner[b]] : NO_INDEX;
            FOR_BATCH(b)
                if (columns[b] != NO_INDEX && !(HAS_LABELS && inner[b] == row))
                    insert(k, owners, sums, slots, team, columns[b],
                           multiply(value_of(a, first + b * team),
                                    HAS_LABELS ? 0 : value_of(b, inner[b]), inner[b]));
        }
        return;
    }
    uint sharing = min(inner_team, team);
    for (uint l = a_offsets[row] + member / sharing; l < end; l += team / sharing) {
        uint inner = a_indices[l];
        for (uint r = b_offsets[inner] + member % sharing; r < b_offsets[inner + 1]; r += sharing)
            insert(k, owners, sums, slots, team, b_indices[r],
                   multiply(value_of(a, l), value_of(b, r), inner));
    }
}

// Takes the rows from `first` to `end` of the `order`, whose tables need at most `most_slots`.
//
// With FILLS_VECTORS it has one turn, and `found` is a bitmap. Otherwise each of up to `turns` turns
// writes the next best into `stride` places a row, and `found` counts those.
KERNEL sum_rows(Constants k, global const uint* restrict order, uint first, uint end,
                uint most_slots, global const uint* restrict sizes, global uint* all_owners,
                global T* all_sums, global const K* restrict row_keys,
                global const L* restrict column_keys, global const uint* restrict column_key_bits,
                uint column_key_count, uint turns, uint stride, OPERANDS,
                global U* restrict scores, global uint* restrict columns, global uint* found) {
    local Scored parts[GROUP];
#if CELLS_ARE_LOCAL
    local uint owners[TABLE];
    local T sums[TABLE];
    uint team = max(most_slots * GROUP / TABLE, 1u);
#else
    // The parts of a launch run one after another, so they share the tables.
    global uint* owners = all_owners + get_group_id(0) * most_slots;
    global T* sums = all_sums + get_group_id(0) * most_slots;
    uint team = GROUP;
#endif
    uint member = ITEM & (team - 1), teams = GROUP / team;
    for (uint base = first + THIS_GROUP * teams; base < end; base += GROUPS * teams) {
        uint row = base + ITEM / team < end ? order[base + ITEM / team] : NO_INDEX;
        uint slots = row == NO_INDEX ? 0 : CELLS_ARE_LOCAL ? most_slots : 2 * sizes[row];
        for (uint slot = member; slot < slots; slot += team) {
            owners[place_of(slot, team)] = NO_INDEX;
            sums[place_of(slot, team)] = IDENTITY;
        }
        SYNC_TABLE();
        if (row != NO_INDEX) sum_row(k, pass_operands, owners, sums, slots, team, row);
        SYNC_TABLE();

        Scored last = {REDUCED_IDENTITY, NO_INDEX};
        for (uint turn = 0; turn < turns; turn++) {
            Scored mine = {REDUCED_IDENTITY, NO_INDEX};
            for (uint slot = member; slot < slots; slot += team) {
                uint column = owners[place_of(slot, team)];
                if (column == NO_INDEX) continue;
                if (HAS_KEYS && (column >= column_key_count || !is_present(column_key_bits, column)))
                    continue;
                Scored entry = {score(row, column, sums[place_of(slot, team)],
                                      HAS_KEYS ? row_keys[row] : 0,
                                      HAS_KEYS ? column_keys[column] : 0),
                                column};
#if KEEPS_BEST
                if (turn > 0 && (last.column == NO_INDEX || !is_better(last, entry))) continue;
#endif
                mine = join_scored(k, mine, entry);
            }
            parts[ITEM] = mine;
            for (uint half_width = team / 2; half_width > 0; half_width /= 2) {
                SYNC();
                if (member < half_width)
                    parts[ITEM] = join_scored(k, parts[ITEM], parts[ITEM + half_width]);
            }
            SYNC();
            last = parts[ITEM - member];
            if (member == 0 && last.column != NO_INDEX) {
                scores[row * stride + turn] = last.score;
#if KEEPS_BEST
                columns[row * stride + turn] = last.column;
#endif
                if (FILLS_VECTORS) set_bit(found, row);
                else found[row] = turn + 1;
            }
            SYNC_TABLE();
        }
    }
}
