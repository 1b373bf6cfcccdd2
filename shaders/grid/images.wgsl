// In space that repeats, a body of the lowest level stays in the grid though it lies across a seam. Those near
// a seam search again from their images, which are listed in `sorted` after the bodies.

// A flag of an image that searches only the higher levels. Its pairs on the lowest are found by the other body's image.
const ABOVE_ONLY: u32 = 1u << 31u;

// As `image_capacity` in `src/gpu/passes/grid.rs`. A binding's limit can leave less.
fn image_capacity() -> u32 {
    return min(params.bodies / 2u + GROUP, arrayLength(&sorted) - params.bodies);
}
