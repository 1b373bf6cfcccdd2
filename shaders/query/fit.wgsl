// Fitting the nodes of a tree for queries.
//
// Sorting the moving bodies costs far more than fitting nodes to them. So round 0 fits the tree in its last order,
// and adds up the areas of its nodes, which is what a search of it costs. Only if that has grown are the bodies
// sorted, and round 1 fits the tree again. The level has only round 1.
// #use shared/round query/tree

var<storage, read_write> query_tree: array<vec4<u32>>;

// In place of an age: the leaves wait to be sorted.
const UNSORTED: u32 = 0xffffffffu;

struct Branch {
    lo: vec3<f32>,
    hi: vec3<f32>,
    layers: u32,
    spaces: vec2<u32>,
    cost: f32,
}

const EMPTY: Branch = Branch(vec3(NO_RADIUS), vec3(-NO_RADIUS), 0u, vec2(NONE, 0u), 0.0);

// Whether the leaves are an order of the moving bodies that there are now.
fn has_order() -> bool {
    return (query_tree[0].x == params.bodies) & (query_tree[0].z != UNSORTED);
}

fn joined(a: Branch, b: Branch) -> Branch {
    let spaces = vec2(min(a.spaces.x, b.spaces.x), max(a.spaces.y, b.spaces.y));
    return Branch(min(a.lo, b.lo), max(a.hi, b.hi), a.layers | b.layers, spaces, a.cost + b.cost);
}

fn store_branch(row: u32, branch: Branch) {
    let girth = clamp(dot(branch.hi - branch.lo, vec3(1.0)), 0.0, 1e15);
    let cost = branch.cost + girth * select(1.0, girth, params.dim == 3u);
    query_tree[row] = vec4(bitcast<vec3<u32>>(branch.lo), branch.layers);
    query_tree[row + 1u] = vec4(bitcast<vec3<u32>>(branch.hi), 0u);
    query_tree[row + 2u] = vec4(bitcast<u32>(cost), 0u, branch.spaces);
}

fn load_branch(row: u32) -> Branch {
    let corners = mat2x3(bitcast<vec3<f32>>(query_tree[row].xyz), bitcast<vec3<f32>>(query_tree[row + 1u].xyz));
    return Branch(corners[0], corners[1], query_tree[row].w, query_tree[row + 2u].zw, bitcast<f32>(query_tree[row + 2u].x));
}

// For a height from 2 up.
fn fit_branch(leaf_count: u32, height: u32, node: u32) {
    var branch = EMPTY;
    for (var child = 4u * node; child < min(4u * node + 4u, nodes_over(leaf_count, height - 1u)); child++) {
        branch = joined(branch, load_branch(entry_row(leaf_count, height - 1u, child)));
    }
    store_branch(entry_row(leaf_count, height, node), branch);
}
