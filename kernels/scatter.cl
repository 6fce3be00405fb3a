// Combines a formula's values into the places that a list names. An absent value starts as IDENTITY.

KERNEL scatter(Constants k, uint len, global const uint* restrict places, global T* values,
               global uint* bits INPUTS) {
    local Chunk chunk;
    FOR_EACH_CHUNK(first, len) {
        uint word = min(first, len - 1) / 32;
        uint count = list_chunk(&chunk, first, len, candidates(word));
        FOR_EACH_IN_GROUP(slot, count) {
            uint i = chunk.indices[slot], place = places[i];
            T value;
            if (formula(i, true, &value) && (claim_bit(bits, place) || !MONOID_IS_ANY))
                fold_into(k, values + place, value);
        }
    }
}
