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

fn pose_of(body: u32) -> Pose {
    if body < params.bodies {
        return poses[body];
    }
    return level[body - params.bodies];
}

// Body `b` in the pair's coordinates, at the image that a body at `first` meets.
fn placed_beside(first: Pose, b: u32) -> Placed {
    let second = pose_of(b);
    var body = Placed(Frame(vec3(0.0), compose(reversed(pair_frame.rotation), second.rotation)), second.shape, b >= params.bodies);
    var apart = second.position - first.position;
    if WRAPS {
        // The middles of their bounds say which image of b is met.
        let middles = rotate(second.rotation, row_vector(root_of(body))) - rotate(first.rotation, row_vector(root_of(body_a)));
        apart -= whole_periods(apart + middles);
    }
    body.frame.position = unrotate(pair_frame.rotation, apart);
    return body;
}

fn load_bodies(a: u32, b: u32) {
    let first = poses[a];
    pair_frame = Frame(first.position, pose_of(b).rotation);
    body_a = Placed(Frame(vec3(0.0), compose(reversed(pair_frame.rotation), first.rotation)), first.shape, false);
    body_b = placed_beside(first, b);
    body_b.frame.rotation = UNTURNED;
}

fn root_of(body: Placed) -> u32 {
    return record_of(body.shape, body.is_level);
}
