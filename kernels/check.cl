// Checking compressed sparse rows that another program has made. Each kernel flags any flaw.

HELPER ulong offset_at(global const uint* offsets, uint is_wide, uint row) {
    return is_wide ? ((global const ulong*)offsets)[row] : offsets[row];
}

// Also copies wide offsets into `narrow`.
KERNEL check_offsets(Constants k, global const uint* offsets, uint rows, uint entries,
                     global uint* narrow, COUNTERS(flaws)) {
    uint is_wide = narrow != 0;
    FOR_EACH(row, rows + 1) {
        ulong offset = offset_at(offsets, is_wide, row);
        bool rises = row == 0 ? offset == 0 : offset >= offset_at(offsets, is_wide, row - 1);
        if (!rises || (row == rows && offset != entries)) atomic_or(counters(flaws), 1);
        if (narrow) narrow[row] = offset;
    }
}

KERNEL check_indices(Constants k, global const uint* offsets, uint rows, uint columns, uint entries,
                     global const uint* indices, COUNTERS(flaws)) {
    FOR_EACH(at, entries) {
        bool is_in_order = at == 0 || indices[at - 1] < indices[at] ||
                           offsets[lower_bound(offsets, 0, rows, at)] == at;
        if (!is_in_order || indices[at] >= columns) atomic_or(counters(flaws), 1);
    }
}
