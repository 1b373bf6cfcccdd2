// Puts uploaded bodies in their places, so that a few changes cost one small copy.

struct Change {
    item: Item,
    ball: Ball,
    body: u32,
}

struct Changes {
    count: u32,
    list: array<Change>,
}

@group(0) @binding(1) var<storage, read> changes: Changes;
@group(0) @binding(2) var<storage, read_write> items: array<Item>;
@group(0) @binding(3) var<storage, read_write> balls: array<Ball>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if thread_index(thread) < min(changes.count, params.bodies) {
        let change = changes.list[thread_index(thread)];
        items[change.body] = change.item;
        balls[change.body] = change.ball;
    }
}
