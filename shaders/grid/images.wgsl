// In space that repeats, a body of the lowest level stays in the grid though it lies across a seam. Those near
// a seam search again from their images, which are listed in `sorted` after the bodies.

// On an image: the body that it would meet on the lowest level has an image that finds the pair.
const ABOVE_ONLY: u32 = 1u << 31u;

// As `image_room` in `src/gpu/passes/grid.rs`. A binding's limit can leave less.
fn image_room() -> u32 {
    return min(params.bodies / 2u + GROUP, arrayLength(&sorted) - params.bodies);
}
