// A sphere with anything but a hull, in closed form.
// #use narrow/conclude shape/distance_field

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if !take_pair(SPHERES, thread) {
        return;
    }
    let a_is_sphere = kind_of(leaf_a) == POINT;
    let center = select(leaf_b.frame.position, leaf_a.frame.position, a_is_sphere);
    var other = leaf_a;
    if a_is_sphere {
        other = leaf_b;
    }
    let nearest = from_core(other, center);
    var cores = Closest(-nearest.xyz, nearest.w, center);
    if !a_is_sphere {
        cores = flipped(cores);
    }
    conclude(with_radii(cores));
}
