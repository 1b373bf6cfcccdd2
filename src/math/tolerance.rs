//! Every tolerance of the Rust code, and the limits on its iterations.
//!
//! A tolerance says how near counts as equal. A number that only steers a search toward a quicker
//! route, or keeps a divisor from zero, is no tolerance and stays beside its code.
//!
//! Each comment opens with the unit. Most are in units of one of these lengths:
//! - a shape's *size*, the radius of its bounding sphere; for a pair, the smaller shape's;
//! - a shape's *reach*, the greatest distance from its origin;
//! - a pair's *scale*, both reaches plus the offset between the shapes, which bounds every
//!   coordinate in the calculation and so its rounding.

// Convex shapes.

/// In units of the scale. A gap this small is touching: far above double-precision rounding, so
/// that exact contact is never missed, and far below what single-precision input can express.
pub(crate) const TOUCH: f64 = 1e-10;

/// In units of the scale. What a few double-precision sums and products can lose.
pub(crate) const ROUNDING: f64 = 1e-14;

/// In units of the scale. In clipping, a point that is this far outside an edge is on it.
pub(crate) const CLIP_ROUNDING: f64 = 16.0 * ROUNDING;

/// In units of the size. GJK and EPA stop when their bounds are this close. Shapes with flat faces
/// nearly always reach the exact answer first.
pub(crate) const CONVERGED_FLAT: f64 = 1e-6;

/// In units of the size. The same for a curved shape, where each further digit costs iterations: a
/// tenth of the documented accuracy.
pub(crate) const CONVERGED_CURVED: f64 = 1e-4;

/// In units of the scale. The closest that the bounds need come for a curved shape, however small
/// the other shape is: the rounding of a single-precision support function.
pub(crate) const CONVERGED_FLOOR: f64 = 1e-7;

/// A sine. Box edges closer to parallel give no axis: it would be mostly rounding, and a face's
/// axis is as good to within single precision.
pub(crate) const PARALLEL: f64 = 1e-7;

/// In units of the scale. What the ranking of a hull's separating axes can lose in single
/// precision.
pub(crate) const SINGLE_RANKING: f64 = 8.0 * f32::EPSILON as f64;

/// In units of the size. Two shapes that reach no farther together keep that loss within the
/// documented accuracy.
pub(crate) const LIKE_SIZES: f64 = 12.0;

/// A sine. Rounding can confuse two sides of a polygon that are closer to parallel.
pub(crate) const CLEAR_CORNER: f64 = 1e-6;

/// A ratio of squares. A triangle with one side this much shorter than another is a needle, whose
/// normal would lose three digits or more if taken from the long sides.
pub(crate) const NEEDLE: f64 = 1e-6;

/// In units of the reach. How far apart single-precision vertices can be that were meant to share a
/// plane, an edge or a place.
pub(crate) const WELD: f64 = 4.0 * f32::EPSILON as f64;

/// A cosine. Faces of a hull that differ by more (0.6°) never merge, however narrow they are.
pub(crate) const COPLANAR: f64 = 0.99995;

/// In units of the reach. Bounds grow by this much, which is more than any gap that counts as
/// touching.
pub(crate) const PADDING: f64 = 8.0 * f32::EPSILON as f64;

/// In units of the reach. Bounds that are worked out in single precision grow by this too: twice
/// what a rotation's entries and the sums of their products can lose.
pub(crate) const PADDING_SINGLE: f64 = 16.0 * f32::EPSILON as f64;

/// In units of the reach. As `PADDING`, for a support function of the user's, whose rounding can
/// stall GJK.
pub(crate) const PADDING_CUSTOM: f64 = 2.0 * CONVERGED_CURVED;

// Manifolds.

/// In units of the size. A manifold point this close to the greatest depth stands for the deepest,
/// so that a slight tilt moves no point: half the documented accuracy.
pub(crate) const MANIFOLD_SLACK: f64 = 5e-5;

/// In units of the size. The same with a curved shape.
pub(crate) const MANIFOLD_SLACK_CURVED: f64 = 4e-4;

/// In units of the size. A point that widens a manifold by less is left out, unless a face is that
/// narrow.
pub(crate) const MANIFOLD_SPACING: f64 = 2.3e-3;

/// In units of the size. A manifold point this near a corner takes its name, so that faces that are
/// flush keep their ids whichever is outermost. No round number, as ids do change at this distance.
pub(crate) const CORNER_REACH: f64 = 0.043;

/// A sine. Edges of two faces that are closer to parallel, and no farther apart than that spacing,
/// are flush. Noise decides where they cross, so that is no corner.
pub(crate) const FLUSH: f64 = 4.1e-3;

/// A share. The most by which reduction favours one side of a patch, so that noise does not choose
/// between equal corners.
pub(crate) const REDUCTION_BIAS: f64 = 0.1;

/// A cosine and a sine. That side lies at this angle (32.1°) to an edge, and so is square to no
/// edge of a regular polygon or of faces that are turned by a round angle.
pub(crate) const REDUCTION_SKEW: [f64; 2] = [0.847, 0.531];

/// A ratio of squares. One side of a manifold is the longer only by this much, which is no round
/// number because the order of its points changes there.
pub(crate) const OBLONG: f64 = 1.17;

/// A ratio. A face or an axis displaces an earlier one only when this much larger, so that rounding
/// does not choose between equals.
pub(crate) const HYSTERESIS: f64 = 1.001;

/// A cosine. A cylinder that leans less (43°) meets the other shape with its end.
pub(crate) const END_ON: f64 = 0.73;

/// A cosine. A face more steeply inclined to the normal (78°) meets the other shape with an edge.
pub(crate) const EDGE_ON: f64 = 0.2;

/// A sine. Edges closer to parallel (3°) lie along each other and touch at two points.
pub(crate) const ALONGSIDE: f64 = 0.05;

/// The cosine of that angle. A face whose normal is closer to the contact's meets it squarely.
pub(crate) const SQUARE_ON: f64 = 1.0 - ALONGSIDE * ALONGSIDE / 2.0;

/// A cosine. A capsule that slopes more (18°) touches with its lower end alone.
pub(crate) const CAPSULE_SLOPE: f64 = 0.95;

/// Radians. A shape known only by its support function is probed this far around the normal for
/// the corners of a face.
pub(crate) const PROBE_TILT: f64 = 0.01;

/// In units of the size. Probed points closer than this lie on one curve, and are not separate
/// corners.
pub(crate) const PROBE_SPACING: f64 = 0.1;

// Iterations.

/// Flat shapes need about ten iterations of GJK, and curved ones in exact contact about forty.
pub(crate) const GJK_ITERATIONS: usize = 128;

/// GJK is taken to be cycling once this many of its iterations have brought no measurable gain.
pub(crate) const GJK_STALLS: usize = 16;

/// Enough points for EPA to trace both rims of coaxial cylinders to `CONVERGED_CURVED`.
pub(crate) const EPA_POINTS: usize = 640;

/// A cosine. EPA seeks its witness among the facets whose normals are this near the closest one's.
pub(crate) const EPA_SAME_PLANE: f64 = 0.99;

/// When those do not suffice, the normals of a round side are tried at this many angles.
pub(crate) const RING_SAMPLES: usize = 256;

/// The step about each best angle is then halved this often, which leaves 10⁻⁵ rad.
pub(crate) const RING_HALVINGS: usize = 11;

// Casts.

/// In units of the gap that counts as touching. A cast aims to stop this far short, so that it
/// never steps through a triangle and the closest points still give a normal.
pub(crate) const CAST_GAP: f64 = 2.0;

/// In units of a pair's tolerance. A straight cast ends when the next step would be this short.
pub(crate) const CAST_FINISH: f64 = 0.01;

/// In units of the distance. How far the gap along a cast's axis may fall short of it. With a
/// looser axis the steps would close in on a plane that stands off the shapes.
pub(crate) const CAST_AXIS: f64 = 0.1;

/// A straight cast takes a handful of steps. This many suffice for a wheel that rolls half a turn
/// at 10⁻⁵ of its radius above the ground.
pub(crate) const CAST_ITERATIONS: usize = 1024;

/// Radians. A sweep searches a tree of parts once for each such turn, so that a straight box stays
/// close to the curved path.
pub(crate) const SWEEP_SLICE: f64 = 0.25;

// Culling.

/// A field of view is widened by this in its cosine to cull boxes: more than a target's test
/// rounds.
pub(crate) const CONE_COSINE: f32 = 4e-6;

/// In units of a box's far distance from the apex. It is culled only if it is this far outside a
/// cone.
pub(crate) const CONE_DISTANCE: f32 = 1e-4;

/// A length. Nothing this near a cone is culled, as the squares in a target's test may underflow.
pub(crate) const CONE_NEAR: f32 = 1e-15;

/// In units of the scale. A search of a composite culls in single precision, and loses less than
/// this.
pub(crate) const PADDING_CULL: f64 = 16.0 * f32::EPSILON as f64;

/// In units of the scale. A ray is this thick in a height field's grid, which is more than any gap
/// at which it touches a triangle.
pub(crate) const PADDING_RAY: f64 = 1e-8;

// Surfaces.

/// In welds. A face is sampled this far within its edges, where only what covers it can touch it.
pub(crate) const FACE_INSET: f64 = 4.0;

/// A ratio. No re-aimed contact is deeper than this times a depth that the shapes are proven to
/// have. It is under 2, and over the √3 by which a box's corner is deeper in a floor than in its
/// triangles.
pub(crate) const DEPTH_BOUND: f64 = 1.8;

/// In units of a corner's depth behind a face. The surface must come this near to points that are
/// as far from the corner's foot as it is deep, which allows for slopes of 14°.
pub(crate) const RING_SLACK: f64 = 0.25;

/// In units of that depth. A solid must go on this far round a point halfway from the corner to the face.
/// A narrower ring lets a few contacts in a wedge be over twice too deep, and a wider one leaves more
/// ghost contacts near a solid's edge.
pub(crate) const WIDEST_RING: f64 = 0.85;

/// In units of that depth. The corner must then move at least about this far to get out in any
/// direction.
pub(crate) const PROVEN_SHARE: f64 = 0.6;

/// A cosine. Pushes that are farther apart (120°) oppose each other.
pub(crate) const OPPOSED: f64 = -0.5;

/// A cosine. An edge whose normal leans less from a face's (26°) is too blunt for a part to hook
/// over.
pub(crate) const BLUNT_EDGE: f64 = 0.9;

/// A ratio of sizes. A closed mesh that is at most this much larger than what it meets is a body,
/// and not a level.
pub(crate) const BODY_SIZE: f64 = 2.0;

/// In units of the size. A mesh counts as convex if its hull stands off it by no more: the
/// documented accuracy.
pub(crate) const STAND_IN_SLACK: f64 = 1e-4;

/// In units of the size. The farthest that a contact's point is taken to be from the edge that it
/// stands for.
pub(crate) const MAX_POINT_ERROR: f64 = 0.05;

/// A sine. A normal that leans less from a face's is that face's.
pub(crate) const FACE_LEAN: f64 = 2e-4;

/// A sine. A normal that leans more over a flat surface is found out, however narrow its parts are.
pub(crate) const MIN_LEAN: f64 = 1e-3;

/// In units of a pair's tolerance. How far a contact's points may be from the features that they
/// stand for.
pub(crate) const WITNESS: f64 = 4.0;

/// In units of the scale. A smaller radius is too near rounding to give a normal at an edge by a
/// formula.
pub(crate) const ROUND_ENOUGH: f64 = 1e-6;

/// A cosine. Faces of two surfaces that are inclined by less (18°) bear on each other.
pub(crate) const FACE_ON: f64 = 0.95;

/// In units of a radius. Round shapes' contacts that are this close, and share a normal, are the
/// same one.
pub(crate) const SAME_CONTACT: f64 = 0.01;

/// In welds. How far before a hit on a seam the surface is asked for its normal.
pub(crate) const CAST_BACK_OFF: f64 = 8.0;

/// A sine. The steepest motion into a surface that may be rounding of one along it.
pub(crate) const SLIDING_SLOPE: f64 = 1e-3;

// Characters.

/// In units of the size. A character keeps this *skin* from what it touches, where there is room.
pub(crate) const MOVER_SKIN: f64 = 2e-4;

/// In units of the skin. A character rests at any gap between these, which are wider apart than
/// rounding.
pub(crate) const MOVER_REST: [f64; 2] = [0.75, 1.25];

/// In units of the skin. A character hits what it would come nearer to.
pub(crate) const MOVER_HIT: f64 = 0.5;

/// In units of the skin. A part that is sure to stay farther away is not cast at. It is less than
/// the gap of a hit, so that a character can slide on from one that only grazes.
pub(crate) const MOVER_CULL: f64 = 0.45;

/// In skins. A character passes a corner that stands this far into its path. It is more than the
/// widest gap of rest, so that a character which rests on one side of a passage fits the other.
pub(crate) const MOVER_GRAZE: f64 = 2.0;

/// A sine. A motion that is this nearly along a plane is along it, but for rounding.
pub(crate) const MOVER_ALONG: f64 = 1e-5;

/// In units of the skin. A passage that is this much narrower than a character was meant to fit it
/// exactly.
pub(crate) const MOVER_FIT: f64 = 0.05;

/// A cosine. Parts whose normals are more opposed (172°) share the room between them.
pub(crate) const MOVER_OPPOSED: f64 = -0.99;

/// In units of the size. The most that is allowed for the rounding of a character's position.
pub(crate) const MOVER_ROUNDING: f64 = 0.05;

/// A sine. A motion that goes more steeply into the ground (12°) was not aimed along it.
pub(crate) const MOVER_AIMED: f64 = 0.2;

/// In skins. Ground is sought this far beyond the end of a fall.
pub(crate) const MOVER_PROBE: f64 = 8.0;

/// In units of the size. How far behind an edge its top is sought, if the edge is rounded.
pub(crate) const MOVER_NOSING: f64 = 0.05;

/// In units of a move. A step must take a character this much farther than sliding does.
pub(crate) const MOVER_STEP_GAIN: f64 = 1e-3;

/// Radians. A slope that is meant to be the steepest ground still is, however it was rounded.
pub(crate) const MOVER_SLOPE_SLACK: f64 = 1e-3;

/// A cosine. Nothing steeper (89°) is ground.
pub(crate) const MOVER_STEEPEST: f64 = 0.02;

// Soft meshes.

/// In units of the mean edge. How far beyond the thickness two elements of a soft mesh may be at
/// their time of collision: half the documented accuracy.
pub(crate) const SOFT_CONTACT: f64 = 5e-4;

/// In units of their gap at the start. Elements that start nearly that close collide only when no
/// more than this is left.
pub(crate) const SOFT_GAP_SHARE: f64 = 0.1;

/// In units of their extent. A smaller gap gives no direction that is good enough to advance along.
pub(crate) const SOFT_FLOOR: f64 = 1e-7;

// Speculative contacts.

/// In units of a shape's size plus its expected motion. A path is kept this far off the planes that
/// it slides along, which is more than a cast can be wrong by.
pub(crate) const SPECULATIVE_CLEARANCE: f64 = 1e-3;

// Shapes and meshes.

/// A cosine. A hull's faces at a sharper edge (8°) are too nearly opposed to blend their normals.
pub(crate) const SHARPEST_EDGE: f64 = -0.99;

/// In units of a stretch of a line through a solid. It is tested this far within its ends, which
/// may be on triangles.
pub(crate) const STRETCH_INSET: f64 = 1e-3;

/// A length. It is more than that of any axis whose square is lost to underflow in single
/// precision.
pub(crate) const SHORTEST_AXIS: f32 = 1e-18;

/// In thicknesses of a ray. Newton's method answers only for a point this far within a height
/// field's triangle.
pub(crate) const NEWTON_INSET: f64 = 64.0;

/// In units of the greatest coordinate. A new corner of an enclosing hull stands off by this, so
/// that rounding can't bring it inside.
pub(crate) const STAND_OFF: f64 = f32::EPSILON as f64;

/// In units of the size. A thinner hull is thickened before it is enclosed, as no point could see
/// both its sides.
pub(crate) const THINNEST_HULL: f64 = 1e-4;

/// In units of the scale. A signed distance this near 0 or the margin is left to the general
/// search, which decides what touches.
pub(crate) const SIGN_ERROR: f64 = 16.0 * TOUCH;

/// In units of the way to its middle. A triangle of a mesh with holes is tested this far within its
/// edges.
pub(crate) const RIM_INSET: f64 = 0.01;

/// In welds. Touched parts are gathered this far past the margin, so that rounding hides no
/// neighbour.
pub(crate) const GATHER_SLACK: f64 = 4.0;

/// In units of a face's width. A face in a file that is warped by more has no outline to be concave
/// in.
#[cfg(feature = "files")]
pub(crate) const FACE_FLATNESS: f64 = 1e-3;

/// A squared sine. A triangle with a smaller angle has no area, and is measured by its edges.
pub(crate) const NO_AREA: f64 = 1e-20;

// Convex decomposition.

/// In units of the mesh's diagonal. A vertex this near a cut is on it, so that a cut can follow a
/// face.
pub(crate) const ON_CUT: f64 = 2e-5;

/// In units of `ON_CUT`. An edge of a cell is tested this far within it, clear of any face on a
/// cut.
pub(crate) const CELL_EDGE_INSET: f64 = 2.0;

/// A squared sine. Cuts that are closer to parallel have no edge.
pub(crate) const PARALLEL_CUTS: f64 = 1e-10;

/// A cosine. Polygons whose normals are closer may be of one face.
pub(crate) const SAME_FACE: f64 = 0.9999;

/// In units of the mesh's diagonal. A hull is measured as if it were this much thicker all round,
/// so that a flat one is measured by its area.
pub(crate) const HULL_SKIN: f64 = 2e-4;

/// In units of the sum of its terms. A closed mesh whose signed volume is more negative is inside
/// out.
pub(crate) const INSIDE_OUT: f64 = 1e-6;

/// In units of a cell's size. The cell is outside a hull's plane only if it clears the plane by
/// this much.
pub(crate) const CELL_PADDING: f64 = 1e-9;

// Searches, in single precision.

/// A ratio. It is more than the rounding of the sphere test, so that spheres that touch always
/// pass.
pub(crate) const SPHERE_SLACK: f32 = 1.000_001;

/// A ratio. It covers the rounding of the few operations that give the distance or the time to a
/// node.
pub(crate) const SHORTEN: f32 = 1.0 - 8.0 * f32::EPSILON;

/// A ratio. A search keeps whatever ties with the best distance so far, however that was rounded.
pub(crate) const WIDEN_LIMIT: f32 = 1.0 + 4.0 * f32::EPSILON;

/// A ratio. It widens an agent's radius by more than the rounding of the distance test.
pub(crate) const WIDEN_RADIUS: f32 = 1.0 + 8.0 * f32::EPSILON;

/// A length. The square of a shorter distance rounds to zero.
pub(crate) const VANISHING: f32 = 1e-18;

/// In units of the coordinates involved. It is more than the rounding of moving something by whole
/// periods.
pub(crate) const PADDING_PERIOD: f32 = 4.0 * f32::EPSILON;

/// A sine. A half-space that slopes less along a periodic axis stays within that padding.
pub(crate) const LEVEL_SLOPE: f64 = 2.0 * f32::EPSILON as f64;

/// In units of the greatest coordinate. The bounds of a shape's nodes grow by this for a traversal
/// in single precision.
pub(crate) const PADDING_NODE: f32 = 4.0 * f32::EPSILON;
