// Balancing work on all of a matrix's rows (the merge path of Merrill and Garland, SC 2016).
//
// Write down each row's entries and then a mark for its end, and cut that sequence every TILE
// items. A tile costs the same whether it lies inside one long row or holds many empty ones.
// `tile_rows[t]` is the row that tile t starts in. A block's tiles cover only its own rows, from
// `tile_rows[0]` up to `rows`.

#define TILES global const uint *restrict tile_rows, uint tile_count, uint rows, uint entries
#define tile_at(t) make_tile(tile_rows, entries, t)

// Rows first_row..open_row end in the tile, and open_row, if there is one, goes on.
typedef struct {
    uint first_row, open_row, begin, end;
} Tile;

HELPER Tile make_tile(global const uint* tile_rows, uint entries, uint t) {
    Tile tile = {tile_rows[t], tile_rows[t + 1], 0, 0};
    tile.begin = (ulong)t * TILE - (tile.first_row - tile_rows[0]);
    tile.end = min((ulong)(t + 1) * TILE - (tile.open_row - tile_rows[0]), (ulong)entries);
    return tile;
}

// The number of rows that the tile touches.
HELPER uint rows_of(Tile tile, uint rows) { return min(tile.open_row + 1, rows) - tile.first_row; }

// Loops over all entries, each in its tile.
#define FOR_EACH_POSITION(tile, at)                                          \
    FOR_EACH_GROUP(t, tile_count)                                            \
        for (Tile tile = tile_at(t); tile.begin < tile.end; tile.end = 0)    \
            for (uint at = tile.begin + ITEM; at < tile.end; at += GROUP)

// The row of a position in the tile.
HELPER uint row_at(global const uint* offsets, Tile tile, uint at) {
    return lower_bound(offsets + 1, tile.first_row, tile.open_row, at + 1);
}
