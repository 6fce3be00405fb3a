// A bank is up to BLOCKS blocks of one matrix, which one launch takes together. Each has its own
// arguments, and a row picks those of the first block that ends after it.

#if BLOCKS == 1
#define EACH(type, name) type name##_0
#define PICK(name, ends, row) name##_0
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
#endif

#define BANK_OFFSETS(name) \
    EACH(uint, name##_ends), EACH(global const uint* restrict, name##_offsets)
#define offsets_for(name, row) PICK(name##_offsets, name##_ends, row)

#define BANK(type, name)                                                   \
    BANK_OFFSETS(name), EACH(global const uint* restrict, name##_indices), \
        EACH(global const type* restrict, name##_values), EACH(uint, name##_value_mask)
#define pass_bank(name)                                                    \
    EACH(, name##_ends), EACH(, name##_offsets), EACH(, name##_indices), \
        EACH(, name##_values), EACH(, name##_value_mask)

// Declares what ROWS(type, name) would, for the block that has a row.
#define ROWS_FOR(type, name, row)                                              \
    global const uint* name##_offsets = offsets_for(name, row);                \
    global const uint* name##_indices = PICK(name##_indices, name##_ends, row); \
    global const type* name##_values = PICK(name##_values, name##_ends, row);  \
    uint name##_value_mask = PICK(name##_value_mask, name##_ends, row)
