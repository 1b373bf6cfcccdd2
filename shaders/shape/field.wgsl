// A height field, as `src/gpu/field.rs` lays it out. It has the nodes and triangles of any other tree, but those
// within a tile are worked out from its heights.
//
// A tile has 16 × 16 cells and a page 16 × 16 tiles, both in Morton order. The field's record is followed by a
// heap of nodes over its pages, and each page is a heap of nodes over its tiles. Such a node is (least corner,
// the page's row or the tile's slot) (greatest corner, whether it has any ground). The record's data and
// subpart are the cursors at which the tree ends and starts.
// #use shape/rows

// A node of height h covers 4^h cells.
const FIELD_TILE_HEIGHT: u32 = 4u;
const FIELD_PAGE_HEIGHT: u32 = 8u;
// A cursor is a node's first cell, and below it a code: CELL less the height, or from CELL + 1 on a triangle.
const CODE_BITS: u32 = 5u;
const CELL: u32 = 15u;

// A tile starts at its slot times this. Its first rows are (width of a cell, depth of the ground, length of a
// cell, whether it is mirrored) (first column, first row, cells across the field, padding of its boxes).
const FIELD_TILE_ROWS: u32 = 101u;
// The rest is in words: the least and greatest height in each 4 × 4 cells and then each 8 × 8; a byte for each
// cell, with a bit for each wall and IS_GROUND; and 17 rows of 17 heights.
const TILE_RANGES: u32 = 8u;
const TILE_CELLS: u32 = 48u;
const TILE_HEIGHTS: u32 = 112u;
const IS_GROUND: u32 = 16u;

// A triangle has no rows. Its record is this bit, its tile's slot, its cell's row and column there, and its number
// in the cell: 0 and 1 are the top, and then come two for each wall.
const IN_FIELD: u32 = 1u << 31u;
const SLOT_SHIFT: u32 = 12u;
// For each corner of each of those, three bits: one column on, one row on, and at the foot of the ground.
const CORNER_STEPS: vec3<u32> = vec3(0x1068b040u, 0x24dbfb53u, 0x32ee9819u);

fn tile_word(tile: u32, word: u32) -> u32 {
    return geometry[tile + word / 4u][word % 4u];
}

fn height_at(tile: u32, sample: vec2<u32>) -> f32 {
    return bitcast<f32>(tile_word(tile, TILE_HEIGHTS + sample.x + 17u * sample.y));
}

fn place_in_field(tile: u32, sample: vec2<u32>, height: f32) -> vec3<f32> {
    let across = vec2<f32>(geometry[tile + 1u].xy + sample) * row_vector(tile).xz;
    return vec3(across.x, height, across.y);
}

fn field_corner(tile: u32, cell: vec2<u32>, steps: u32) -> vec3<u32> {
    let sample = cell + (vec2(steps, steps >> 1u) & vec2(1u));
    let height = height_at(tile, sample) - select(0.0, row_vector(tile).y, (steps & 4u) != 0u);
    return bitcast<vec3<u32>>(place_in_field(tile, sample, height));
}

fn field_triangle(record: u32) -> Rows {
    let tile = ((record - IN_FIELD) >> SLOT_SHIFT) * FIELD_TILE_ROWS;
    let cell = vec2(record >> 4u, record >> 8u) & vec2(15u);
    let number = record & 15u;
    let is_mirrored = geometry[tile].w != 0u;
    let steps = select(CORNER_STEPS, CORNER_STEPS.xzy, is_mirrored) >> vec3(3u * number);
    // A wall has the part number of the triangle at its top, and a path of its own.
    let place = geometry[tile + 1u].xy + cell;
    let part = 2u * (place.y * geometry[tile + 1u].z + place.x) + u32(number == 1u || number >= 6u);
    let tag = TRIANGLE | ONE_SIDED | IS_PART | select(0u, FLIPPED, is_mirrored) | select(BOUNDS_INSIDE, (number - 1u) << 8u, number >= 2u);
    return Rows(vec4(field_corner(tile, cell, steps.x), tag), vec4(field_corner(tile, cell, steps.y), part), vec4(field_corner(tile, cell, steps.z), part));
}

fn height_of(cursor: u32) -> u32 {
    return CELL - min(cursor % (1u << CODE_BITS), CELL);
}

// The tallest node that starts where this one's cells end.
fn after_cells(cursor: u32) -> u32 {
    let next = (cursor >> CODE_BITS) + (1u << (2u * height_of(cursor)));
    return (next << CODE_BITS) + CELL - firstTrailingBit(next) / 2u;
}

fn field_parent(cursor: u32) -> u32 {
    let height = height_of(cursor) + 1u;
    let low_bits = CODE_BITS + 2u * height;
    return ((cursor >> low_bits) << low_bits) + CELL - height;
}

fn heap_row(heap: u32, depth: u32, index: u32) -> u32 {
    return heap + NODE_ROWS * ((0x55555555u & ((1u << (2u * depth)) - 1u)) + index);
}

// Fills in a node that lies within a tile.
fn node_in_tile(slot: u32, cursor: u32, stored: TreeNode) -> TreeNode {
    var node = stored;
    let tile = slot * FIELD_TILE_ROWS;
    let height = height_of(cursor);
    let index = (cursor >> CODE_BITS) & 255u;
    var cell = vec2(index, index >> 1u) & vec2(0x55u);
    cell = (cell | (cell >> vec2(1u))) & vec2(0x33u);
    cell = (cell | (cell >> vec2(2u))) & vec2(0x0fu);

    let word = TILE_RANGES + 2u * select(index / 16u, 16u + index / 64u, height == 3u);
    var range = bitcast<vec2<f32>>(vec2(tile_word(tile, word), tile_word(tile, word + 1u)));
    var has_children = range.x <= range.y;
    if height == 0u {
        let flags = (tile_word(tile, TILE_CELLS + index / 4u) >> (8u * (index % 4u))) & 255u;
        let corners = vec4(height_at(tile, cell), height_at(tile, cell + vec2(1u, 0u)), height_at(tile, cell + vec2(0u, 1u)), height_at(tile, cell + 1u));
        let drop = select(0.0, row_vector(tile).y, flags > IS_GROUND);
        range = vec2(min(-largest(-corners.xyz), corners.w) - max(drop, 0.0), max(largest(corners.xyz), corners.w) - min(drop, 0.0));
        let code = cursor % (1u << CODE_BITS);
        has_children = code == CELL && flags != 0u;
        if code > CELL {
            let number = code - CELL - 1u;
            let is_present = number < 2u || ((flags >> (number / 2u - 1u)) & 1u) != 0u;
            node.record = select(0u, IN_FIELD | (slot << SLOT_SHIFT) | (cell.y << 8u) | (cell.x << 4u) | number, is_present);
            node.after = select(cursor + 1u, node.after, number == select(1u, 9u, flags > IS_GROUND));
        }
    }
    let start = place_in_field(tile, cell, range.x);
    let end = place_in_field(tile, cell + (1u << height), range.y);
    let padding = bitcast<f32>(geometry[tile + 1u].w);
    node.lo = min(start, end) - padding;
    node.hi = max(start, end) + padding;
    node.below = select(node.after, cursor + 1u, has_children);
    return node;
}

fn field_node(root: u32, cursor: u32) -> TreeNode {
    let cell = cursor >> CODE_BITS;
    let height = height_of(cursor);
    let over_pages = max(height, FIELD_PAGE_HEIGHT);
    var row = heap_row(root + RECORD_ROWS, height_of(geometry[root + 3u].w) - over_pages, cell >> (2u * over_pages));
    if height < FIELD_PAGE_HEIGHT {
        let over_tiles = max(height, FIELD_TILE_HEIGHT);
        row = heap_row(geometry[row].w, FIELD_PAGE_HEIGHT - over_tiles, (cell & 0xffffu) >> (2u * over_tiles));
    }
    let after = after_cells(cursor);
    let node = TreeNode(row_vector(row), row_vector(row + 1u), select(after, cursor + 1u, geometry[row + 1u].w != 0u), after, 0u);
    if height < FIELD_TILE_HEIGHT {
        return node_in_tile(geometry[row].w, cursor, node);
    }
    return node;
}
