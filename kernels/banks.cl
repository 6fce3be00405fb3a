// A bank is up to BLOCKS blocks of one matrix, which one launch takes together. A row belongs to the
// first block that ends after it.
//
// Each block has its own indices and values. Their offsets stand in one array, one block's after
// another's. A block has one more offset than rows, so a row's lies as far behind its own place as
// blocks come before.

#if BLOCKS == 1
#define EACH(type, name) type name##_0
#define PICK(name, ends, row) name##_0
#define BANK_OFFSETS(name) global const uint* restrict name##_all_offsets
#define pass_offsets(name) name##_all_offsets
#define offsets_for(name, row) name##_all_offsets
#else
#define FOUR(type, name) type name##0, type name##1, type name##2, type name##3
#define EACH(type, name) \
    FOUR(type, name##_0), FOUR(type, name##_1), FOUR(type, name##_2), FOUR(type, name##_3)
#define PICK_OF_FOUR(name, ends, row)                         \
    ((row) < ends##1 ? ((row) < ends##0 ? name##0 : name##1) \
                     : ((row) < ends##2 ? name##2 : name##3))
#define PICK(name, ends, row)                                                  \
    ((row) < ends##_13 ? ((row) < ends##_03 ? PICK_OF_FOUR(name##_0, ends##_0, row)  \
                                            : PICK_OF_FOUR(name##_1, ends##_1, row)) \
                       : ((row) < ends##_23 ? PICK_OF_FOUR(name##_2, ends##_2, row)  \
                                            : PICK_OF_FOUR(name##_3, ends##_3, row)))
#define PASSED_OF_FOUR(ends, row) \
    (((row) >= ends##0) + ((row) >= ends##1) + ((row) >= ends##2) + ((row) >= ends##3))
#define BLOCKS_BEFORE(ends, row)                                      \
    (PASSED_OF_FOUR(ends##_0, row) + PASSED_OF_FOUR(ends##_1, row) + \
     PASSED_OF_FOUR(ends##_2, row) + PASSED_OF_FOUR(ends##_3, row))
#define BANK_OFFSETS(name) global const uint* restrict name##_all_offsets, EACH(uint, name##_ends)
#define pass_offsets(name) name##_all_offsets, EACH(, name##_ends)
#define offsets_for(name, row) (name##_all_offsets + BLOCKS_BEFORE(name##_ends, row))
#endif

// Where nothing reads the values, the first block's stand for all.
#if BLOCKS_WITH_VALUES == 1
#define EACH_VALUE(type, name) type name##_0
#define PICK_VALUE(name, ends, row) name##_0
#else
#define EACH_VALUE EACH
#define PICK_VALUE PICK
#endif

#define BANK(type, name)                                                   \
    BANK_OFFSETS(name), EACH(global const uint* restrict, name##_indices), \
        EACH_VALUE(global const type* restrict, name##_values), EACH_VALUE(uint, name##_value_mask)
#define pass_bank(name)                                                       \
    pass_offsets(name), EACH(, name##_indices), EACH_VALUE(, name##_values), \
        EACH_VALUE(, name##_value_mask)

// Declares what ROWS(type, name) would, for the block that has a row.
#define ROWS_FOR(type, name, row)                                                   \
    global const uint* name##_offsets = offsets_for(name, row);                     \
    global const uint* name##_indices = PICK(name##_indices, name##_ends, row);     \
    global const type* name##_values = PICK_VALUE(name##_values, name##_ends, row); \
    uint name##_value_mask = PICK_VALUE(name##_value_mask, name##_ends, row)
