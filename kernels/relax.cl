// Relaxation, best values first.
//
// A step is two launches. `split` takes the pending rows inside a window of values, and `expand`
// offers their products. A group then follows up its own improvements for some rounds from local
// memory (the bucket fusion of Zhang et al., CGO 2020). Each step leaves what the next needs in
// fresh counters, so the host queues many steps without waiting.

// A step's counters. Only PENDING is read by the host.
#define PENDING 0  // rows waiting after the step
#define BEST 1     // the least key among them, coded so that zero means none
#define WORK 2     // entries visited
#define HELD 3     // whether the window kept a row back
#define WIDTH 4    // of the window, as a float
#define LIMIT 5    // the greatest key that a group may follow up, as a float
#define RANGES 6   // ranges taken by `split`
#define TAKEN 7    // entries in them

// The rows that a group can hold for its next round, and for the next step.
#define QUEUE 256
#define STAGE 1024
// A group follows up rows of at most this length, for at most this many rounds.
#define FUSED_LENGTH 16
#define FUSED_ROUNDS 32

HELPER float key_of(T value) {
    return fmin(fmax((DESCENDING ? -1 : 1) * (float)value, -1e37f), 1e37f);
}
HELPER uint flip_key(uint bits) { return bits >> 31 ? bits : bits ^ 0x7fffffffu; }
HELPER bool is_better(T a, T b) { return DESCENDING ? a > b : a < b; }

// What a group has for the next step, gathered so that it takes few global atomics.
typedef struct {
    uint count, start, best, work, held;
    uint rows[STAGE];
} Outbox;

// An item's part of an Outbox.
typedef struct {
    uint best, work, held;
} Notes;

#define OUTBOX local Outbox *outbox, global uint *waiting, global uint *next
#define pass_outbox outbox, waiting, next

HELPER void open_outbox(local Outbox* outbox) {
    if (ITEM == 0) outbox->count = outbox->best = outbox->work = outbox->held = 0;
    SYNC();
}

HELPER void post(OUTBOX, uint row) {
    uint slot = atomic_inc(&outbox->count);
    if (slot < STAGE) outbox->rows[slot] = row;
    else waiting[atomic_inc(next + PENDING)] = row;
}

HELPER void note_key(Notes* notes, float key) {
    notes->best = max(notes->best, flip_key(as_uint(key)));
}

HELPER void send(OUTBOX, Notes notes, uint work_counter) {
    if (notes.best) atomic_max(&outbox->best, notes.best);
    if (notes.work) atomic_add(&outbox->work, notes.work);
    if (notes.held) atomic_or(&outbox->held, 1);
    SYNC();
    uint count = min(outbox->count, (uint)STAGE);
    if (ITEM == 0) {
        if (count) outbox->start = atomic_add(next + PENDING, count);
        if (outbox->best) atomic_max(next + BEST, outbox->best);
        if (outbox->work) atomic_add(next + work_counter, outbox->work);
        if (outbox->held) atomic_or(next + HELD, 1);
    }
    SYNC();
    FOR_EACH_IN_GROUP(i, count) waiting[outbox->start + i] = outbox->rows[i];
}

// Gives absent entries a value to improve on, and lists the pending rows.
KERNEL begin(Constants k, uint len, global T* restrict values, global const uint* restrict bits,
             global const uint* restrict closed, global const uint* restrict pending,
             global uint* restrict waiting, COUNTERS(first)) {
    FOR_EACH(i, len) {
        if (closed && is_set(closed, i)) values[i] = UNBEATABLE;
        else if (!is_set(bits, i)) values[i] = IDENTITY;
        if (is_set(pending, i)) waiting[atomic_inc(counters(first) + PENDING)] = i;
    }
}

// Presence is read off the values at the end, which spares each improvement an atomic.
KERNEL end(Constants k, uint len, global const T* restrict values, global uint* bits,
           global const uint* restrict closed) {
    FOR_EACH(word, (len + 31) / 32) {
        uint reached = 0;
        for (uint i = word * 32; i < min(word * 32 + 32, len); i++)
            reached |= values[i] != IDENTITY ? bit(i) : 0;
        bits[word] |= reached & ~(closed ? closed[word] : 0);
    }
}

// Aims at a step that keeps the device busy, and outweighs the sorting of the pending rows.
HELPER float next_width(global const uint* last, float best) {
    float target = fmax(4.0f * last[PENDING], (float)LEAST_WORK);
    float work = fmax((float)last[WORK] + last[TAKEN], 1.0f);
    float width = as_float(last[WIDTH]) * clamp(target / work, 0.125f, last[HELD] ? 2.0f : 1.0f);
    return clamp(width, fabs(best) * (width == 0 ? 1.0f / 64 : FLT_EPSILON), 1e37f);
}

// With a `snapshot`, rounds are strict: every row is taken, with the value that it has now.
KERNEL split(Constants k, global const T* restrict values, global T* restrict snapshot,
             BANK_OFFSETS(a), global uint* pending, global const uint* restrict listed,
             global uint* waiting, global uint2* restrict ranges, COUNTERS(last), COUNTERS(next)) {
    local Outbox box;
    local uint scratch[2];
    global uint *last = counters(last), *next = counters(next);
    bool has_window = last[BEST] && !snapshot;
    float best = as_float(flip_key(last[BEST])), width = has_window ? next_width(last, best) : 0;
    float limit = has_window ? best + width : INFINITY;
    if (ITEM_OF_ALL == 0) {
        next[WIDTH] = as_uint(width);
        next[LIMIT] = as_uint(has_window ? limit : -INFINITY);
    }

    open_outbox(&box);
    Notes notes = {0, 0, 0};
    uint count = last[PENDING];
    FOR_EACH_TOGETHER(item, count) {
        uint row = 0, begin = 0, end = 0;
        if (item_base + ITEM < count) {
            row = listed[item_base + ITEM];
            T value = values[row];
            if (key_of(value) <= limit) {
                clear_bit(pending, row);
                if (snapshot) snapshot[row] = value;
                begin = offsets_for(a, row)[row];
                end = offsets_for(a, row)[row + 1];
            } else {
                post(&box, waiting, next, row);
                note_key(&notes, key_of(value));
                notes.held = 1;
            }
        }
        notes.work += end - begin;
        store_ranges(ranges, reserve(next + RANGES, ranges_in(end - begin), scratch), row, begin,
                     end);
    }
    send(&box, waiting, next, notes, TAKEN);
}

// Improvements that a group follows up itself. A round reads one side and fills the other. Of the
// three counts, it reads one, raises the next and clears the third, so one barrier is enough.
typedef struct {
    T values[2][QUEUE];
    uint rows[2][QUEUE];
    uint counts[3];
} Queue;

HELPER void defer(OUTBOX, Notes* notes, global uint* pending, uint row, T value) {
    note_key(notes, key_of(value));
    if (claim_bit(pending, row)) post(pass_outbox, row);
}

HELPER void offer(Constants k, OUTBOX, Notes* notes, local Queue* queue, uint round, float limit,
                  global T* values, global uint* bits, global uint* pending, uint row, T product) {
    T value = combine(IDENTITY, product);
    if (is_better(BOUND, value)) return;
    // An offer of the identity changes no value, but it does make an entry.
    bool changes = fold_into(k, values + row, value) ||
                   (value == IDENTITY && peek(values + row) == IDENTITY && claim_bit(bits, row));
    if (!changes) return;
    uint slot = QUEUE;
    if (key_of(value) > limit) notes->held = 1;
    else if (round < FUSED_ROUNDS) slot = atomic_inc(queue->counts + round % 3);
    if (slot < QUEUE) {
        queue->rows[round % 2][slot] = row;
        queue->values[round % 2][slot] = value;
    } else {
        defer(pass_outbox, notes, pending, row, value);
    }
}

KERNEL expand(Constants k, global T* values, global uint* bits, global const T* snapshot,
              BANK(A, a), global uint* pending, global uint* waiting,
              global const uint2* restrict ranges, COUNTERS(next)) {
    local Outbox box;
    local Queue queue;
    global uint* next = counters(next);
    float limit = as_float(next[LIMIT]);
    FOR_EACH_IN_GROUP(i, 3) queue.counts[i] = 0;
    open_outbox(&box);
    Notes notes = {0, 0, 0};

    // Ranges are dealt out across groups, so that a small frontier leaves each few to follow up.
    uint count = next[RANGES], shift = team_shift(k, count, next[TAKEN]), team = 1u << shift;
    uint first = (ITEM >> shift) * GROUPS + THIS_GROUP;
    for (uint r = first; r < count; r += ALL_ITEMS >> shift) {
        uint2 range = ranges[r];
        ROWS_FOR(A, a, range.x);
        uint end = range_end(a_offsets, range);
        T value = snapshot ? snapshot[range.x] : peek(values + range.x);
        for (uint at = range.y + (ITEM & (team - 1)); at < end; at += team)
            offer(k, &box, waiting, next, &notes, &queue, 0, limit, values, bits, pending,
                  a_indices[at], multiply(value, value_of(a, at), range.x));
    }

    team = min(4, GROUP);
    SYNC();
    uint queued = min(queue.counts[0], (uint)QUEUE);
    for (uint round = 0; queued > 0; round++) {
        if (ITEM == 0) queue.counts[(round + 2) % 3] = 0;
        for (uint slot = ITEM / team; slot < queued; slot += GROUP / team) {
            uint row = queue.rows[round % 2][slot];
            ROWS_FOR(A, a, row);
            uint begin = a_offsets[row], end = a_offsets[row + 1];
            T value = queue.values[round % 2][slot];
            // Whoever improved the row again sees to it.
            if (is_better(peek(values + row), value)) continue;
            if (end - begin > FUSED_LENGTH) {
                if (ITEM % team == 0) defer(&box, waiting, next, &notes, pending, row, value);
                continue;
            }
            for (uint at = begin + ITEM % team; at < end; at += team, notes.work++)
                offer(k, &box, waiting, next, &notes, &queue, round + 1, limit, values, bits,
                      pending, a_indices[at], multiply(value, value_of(a, at), row));
        }
        SYNC();
        queued = min(queue.counts[(round + 1) % 3], (uint)QUEUE);
    }
    send(&box, waiting, next, notes, WORK);
}
