// Folding values of type T with the monoid `combine`.

// A result so far, which may have met no value.
typedef struct {
    T value;
    uint found;
} Partial;

HELPER Partial partial(T value, uint found) {
    Partial result = {value, found};
    return result;
}

#define NOTHING partial(IDENTITY, 0)

HELPER Partial add(Constants k, Partial total, T value) {
    return partial(combine(total.value, value), 1);
}

HELPER Partial join(Constants k, Partial total, Partial more) {
    return more.found ? add(k, total, more.value) : total;
}

HELPER ulong2 pack(Partial total) { return (ulong2)(T_to_word(total.value), (ulong)total.found); }
HELPER Partial unpack(ulong2 words) { return partial(T_from_word(words.x), (uint)words.y); }

// Joins the items' results in a fixed order, and stores the group's. The whole group must call it.
HELPER void store_group_total(Constants k, global ulong2* totals, Partial mine,
                              local Partial* scratch) {
    scratch[ITEM] = mine;
    for (uint half_width = GROUP / 2; half_width > 0; half_width /= 2) {
        SYNC();
        if (ITEM < half_width) scratch[ITEM] = join(k, scratch[ITEM], scratch[ITEM + half_width]);
    }
    if (ITEM == 0) totals[THIS_GROUP] = pack(scratch[0]);
}
