// The coordinates of a pair of bodies have the axes of b and their origin at a. So positions are
// subtracted first, and a level's vertices are never turned.
// #use shared/period shape/leaf

var<storage, read> poses: array<Pose>;
var<storage, read> level: array<Pose>;

struct Placed {
    frame: Frame,
    // Of its whole shape.
    shape: u32,
    is_level: bool,
}

// The pair's coordinates in the world's.
var<private> pair_frame: Frame;
var<private> body_a: Placed;
var<private> body_b: Placed;

fn load_bodies(a: u32, b: u32) {
    let first = poses[a];
    var second: Pose;
    if b < params.bodies {
        second = poses[b];
    } else {
        second = level[b - params.bodies];
    }
    pair_frame = Frame(first.position, second.rotation);
    body_a = Placed(Frame(vec3(0.0), compose(reversed(second.rotation), first.rotation)), first.shape, false);
    body_b = Placed(Frame(to_local(pair_frame, second.position), UNTURNED), second.shape, b >= params.bodies);
    if WRAPS {
        // The middles of their bounds say which image of b is met.
        let apart = second.position - first.position;
        let middles = rotate(second.rotation, row_vector(root_of(body_b))) - rotate(first.rotation, row_vector(root_of(body_a)));
        body_b.frame.position = unrotate(second.rotation, apart - whole_periods(apart + middles));
    }
}

fn root_of(body: Placed) -> u32 {
    return record_of(body.shape, body.is_level);
}
