// Updates the dense rows that have a key. A group lists those among some rows, and shares them out.

KERNEL update_rows(Constants k, uint rows, uint width, global const K* restrict keys,
                   global const uint* restrict bits, global T* restrict values) {
    local uint listed[GROUP], count;
    FOR_EACH_TOGETHER(row, rows) {
        if (ITEM == 0) count = 0;
        SYNC();
        if (row_base + ITEM < rows && is_set(bits, row_base + ITEM))
            listed[atomic_inc(&count)] = row_base + ITEM;
        SYNC();
        uint cells = count * width;
        FOR_EACH_IN_GROUP(cell, cells) {
            uint row = listed[cell / width], column = cell % width;
            T old = values[row * width + column], updated = update(old, keys[row], column);
            if (T_to_word(updated) != T_to_word(old)) values[row * width + column] = updated;
        }
        SYNC();
    }
}
