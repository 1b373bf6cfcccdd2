// The coordinates of a pair of bodies have the axes of b and their origin at a. So positions are
// subtracted first, and a level's vertices are never turned.
//
// Body a has the lower number, unless only it has triangles: the rule for surfaces wants those on b.
// #use shared/period shape/poses

// The pair's coordinates in the world's.
var<private> pair_frame: Frame;
var<private> body_a: Placed;
var<private> body_b: Placed;

// A body in the pair's coordinates, at the image that the `first` meets. Both are given in the world's.
fn placed_beside(first: Placed, second: Placed) -> Placed {
    var apart = second.frame.position - first.frame.position;
    if WRAPS {
        // The middles of their bounds say which image is met.
        apart -= whole_periods(apart + to_middle(second) - to_middle(first));
    }
    let rotation = compose(reversed(pair_frame.rotation), second.frame.rotation);
    return Placed(Frame(unrotate(pair_frame.rotation, apart), rotation, second.frame.scale), second.shape, second.is_level);
}

fn load_bodies(a: u32, b: u32) {
    let first = pose_of(a);
    let second = pose_of(b);
    pair_frame = Frame(first.frame.position, second.frame.rotation, 1.0);
    let rotation = compose(reversed(pair_frame.rotation), first.frame.rotation);
    body_a = Placed(Frame(vec3(0.0), rotation, first.frame.scale), first.shape, first.is_level);
    body_b = placed_beside(first, second);
    body_b.frame.rotation = UNTURNED;
}
