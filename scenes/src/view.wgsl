// A pinhole camera.

struct View {
    eye: vec3<f32>,
    width: u32,
    // From the eye to the picture's top left corner, and across a pixel each way. The picture is a metre ahead.
    corner: vec3<f32>,
    right: vec3<f32>,
    down: vec3<f32>,
}

@group(0) @binding(0) var<storage, read> view: View;

// From the eye to the middle of a pixel.
fn direction_of(pixel: u32) -> vec3<f32> {
    let place = vec2<f32>(vec2(pixel % view.width, pixel / view.width)) + 0.5;
    return view.corner + view.right * place.x + view.down * place.y;
}
