// Folds some rows of the matrix `a`, each by as many items as its length repays. Who adds what is
// fixed, and so is the order.
//
// It stands after the file of an operation, which defines these:
//
//   OPERANDS, pass_operands   its arguments, with ROWS(A, a) among them
//   Total                     the result of some entries
//   row_in(slot)              the row in a slot, or NO_INDEX
//   fold_span(step, row, begin, end, stride)
//   join_totals(total, more)
//   finish_row(row, total)

#define TEAM (GROUP < 8 ? GROUP : 8)

// Teams take turns at the rows from `first` to `end` of a group's list.
HELPER void fold_in_teams(Constants k, OPERANDS, uint step, local const uint* rows, uint first,
                          uint end, uint team, local Total* parts) {
    for (uint base = first; base < end; base += GROUP / team) {
        uint slot = base + ITEM / team, member = ITEM % team;
        uint row = slot < end ? rows[slot] : NO_INDEX;
        if (row != NO_INDEX)
            parts[ITEM] = fold_span(k, pass_operands, step, row, a_offsets[row] + member,
                                    a_offsets[row + 1], team);
        for (uint half_width = team / 2; half_width > 0; half_width /= 2) {
            SYNC();
            if (row != NO_INDEX && member < half_width)
                parts[ITEM] = join_totals(k, pass_operands, parts[ITEM], parts[ITEM + half_width]);
        }
        if (row != NO_INDEX && member == 0) finish_row(k, pass_operands, row, parts[ITEM]);
        SYNC();
    }
}

// A step takes the slots between two `bounds`, or without those the first `slots`. A launch of one
// group may take several steps, each of which sees what the last has written.
//
// Slots are dealt out to the groups in runs of `run`, since long rows tend to be neighbours.
KERNEL fold_rows(Constants k, uint slots, global const uint* restrict bounds, uint first_step,
                 uint steps, uint descends, uint wanted_run, OPERANDS) {
#if HAS_LONG_ROWS
    // The rows for teams, and from the other end those for the whole group.
    local uint waiting[GROUP], counts[2];
    local Total parts[GROUP];
#endif
    uint run = min(wanted_run, (uint)GROUP);
    for (uint taken = 0; taken < steps; taken++) {
        uint step = descends ? first_step - taken : first_step + taken;
        uint begin = bounds ? bounds[step] : 0, end = bounds ? bounds[step + 1] : slots;
        for (uint base = begin + THIS_GROUP * run; base < end; base += ALL_ITEMS) {
            uint slot = base + ITEM / run * GROUPS * run + ITEM % run;
            uint row = slot < end ? row_in(pass_operands, slot) : NO_INDEX;
            uint2 span = row == NO_INDEX ? (uint2)0 : (uint2)(a_offsets[row], a_offsets[row + 1]);
            uint length = span.y - span.x;
            if (row != NO_INDEX && length <= ITEM_LENGTH)
                finish_row(k, pass_operands, row,
                           fold_span(k, pass_operands, step, row, span.x, span.y, 1));
#if HAS_LONG_ROWS
            if (ITEM == 0) counts[0] = counts[1] = 0;
            SYNC();
            if (length > TEAM_LENGTH) waiting[GROUP - 1 - atomic_inc(counts + 1)] = row;
            else if (length > ITEM_LENGTH) waiting[atomic_inc(counts)] = row;
            SYNC();
            uint for_teams = counts[0], for_group = counts[1];
            fold_in_teams(k, pass_operands, step, waiting, 0, for_teams, TEAM, parts);
            fold_in_teams(k, pass_operands, step, waiting, GROUP - for_group, GROUP, GROUP, parts);
            SYNC();
#endif
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
