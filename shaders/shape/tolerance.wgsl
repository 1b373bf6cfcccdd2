// The tolerances of the shaders' narrow phase. A part's *size* is the radius of its bounding sphere. A
// pair's size is the smaller of the two, and its *scale* bounds every coordinate in the calculation.

// A share of the scale. A gap this small is touching, so that rounding never hides an exact contact.
const TOUCH: f32 = 5e-7;
// A share of the scale. Bounds grow by this, which is more than rounding and that gap together.
const PADDING: f32 = 2e-6;
// A share of the scale. Parts that are this near each other are flush.
const WELD: f32 = 1e-6;
// A share of the scale. Cores that are nearer have no reliable direction between them, and count as overlapping.
const CORES_MEET: f32 = 4e-6;

// A share of the size. GJK and EPA stop when their bounds are this close, or as close as TOUCH.
const CONVERGED_FLAT: f32 = 2e-5;
const CONVERGED_CURVED: f32 = 2e-4;
// A share of the size. Shapes that overlap are set this far apart to find their witness points.
const WITNESS_GAP: f32 = 0.01;
// Those points are within so many times the closeness of the bounds.
const WITNESS_ERROR: f32 = 4.0;
// A share of the size. Manifold points that are nearer are one, and a point this near the greatest depth
// stands for the deepest.
const MANIFOLD_SPACING: f32 = 4e-3;
const MANIFOLD_SLACK: f32 = 5e-4;

// Cosines. A cylinder that leans less (43°) meets the other shape with its end; a face that leans more
// (78°) meets it with an edge; and a normal that leans less (18°) is nearly the face's own.
const END_ON: f32 = 0.73;
const EDGE_ON: f32 = 0.2;
const FACE_ON: f32 = 0.95;
// Sines. A capsule that slopes more (18°) touches with its lower end alone; and edges that are closer to
// parallel (3°) touch at two points.
const CAPSULE_SLOPE: f32 = 0.31;
const ALONGSIDE: f32 = 0.05;

// The rule for surfaces. `src/math/tolerance.rs` gives the reasons for those of the same names.
const DEPTH_BOUND: f32 = 1.8;
const RING_SLACK: f32 = 0.25;
const WIDEST_RING: f32 = 0.85;
const PROVEN_SHARE: f32 = 0.6;
const OPPOSED: f32 = -0.5;
const BLUNT_EDGE: f32 = 0.9;
const COPLANAR: f32 = 0.99995;
const FACE_LEAN: f32 = 2e-4;
const MIN_LEAN: f32 = 1e-3;
// A multiple of the weld distance. A face is sampled this far within its edges.
const FACE_INSET: f32 = 8.0;
// A share of the size. The farthest that a contact's point is taken to be from the edge that it stands for.
const MAX_POINT_ERROR: f32 = 0.05;
