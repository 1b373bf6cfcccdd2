// Instanced meshes under a sun and a sky, with shadows and haze, and lines over them.

struct Frame {
    to_clip: mat4x4<f32>,
    to_shadow: mat4x4<f32>,
    eye: vec3<f32>,
    // From the eye to what it orbits.
    distance: f32,
    sun: vec3<f32>,
    // In metres.
    shadow_texel: f32,
    haze: vec3<f32>,
    // The floor's height.
    floor: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var shadow_map: texture_depth_2d;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;

const SUNLIGHT = vec3(1.35, 1.22, 1.05);
const SKYLIGHT = vec3(0.40, 0.47, 0.60);
const BOUNCE = vec3(0.17, 0.16, 0.17);

struct Corner {
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) place_and_scale: vec4<f32>,
    @location(3) rotation: vec4<f32>,
    @location(4) colour_and_gloss: vec4<f32>,
}

struct Surface {
    @builtin(position) clip: vec4<f32>,
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) @interpolate(flat, either) colour_and_gloss: vec4<f32>,
}

fn rotate(rotation: vec4<f32>, v: vec3<f32>) -> vec3<f32> {
    return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

fn in_world(corner: Corner) -> vec4<f32> {
    let offset = rotate(corner.rotation, corner.position) * corner.place_and_scale.w;
    return vec4(corner.place_and_scale.xyz + offset, 1.0);
}

// The share of a point's own colour that reaches the eye.
fn clarity(position: vec3<f32>) -> f32 {
    let beyond = max(distance(position, frame.eye) / frame.distance - 0.8, 0.0);
    return exp(-1.3 * beyond * beyond);
}

fn sunlit(position: vec3<f32>, normal: vec3<f32>) -> f32 {
    let at = (frame.to_shadow * vec4(position + normal * frame.shadow_texel * 2.0, 1.0)).xyz;
    let uv = at.xy * vec2(0.5, -0.5) + 0.5;
    let texel = 1.0 / vec2<f32>(textureDimensions(shadow_map));
    var lit = 0.0;
    for (var tap = 0u; tap < 4u; tap++) {
        let offset = vec2(f32(tap & 1u), f32(tap >> 1u)) - 0.5;
        lit += textureSampleCompareLevel(shadow_map, shadow_sampler, uv + offset * texel, at.z);
    }
    // Shadows fade out at the map's edge.
    return mix(lit / 4.0, 1.0, smoothstep(0.9, 1.0, max(abs(at.x), abs(at.y))));
}

@vertex
fn shadow_vertex(corner: Corner) -> @builtin(position) vec4<f32> {
    return frame.to_shadow * in_world(corner);
}

@vertex
fn solid_vertex(corner: Corner) -> Surface {
    let position = in_world(corner);
    let normal = rotate(corner.rotation, corner.normal);
    return Surface(frame.to_clip * position, position.xyz, normal, corner.colour_and_gloss);
}

@fragment
fn solid_fragment(surface: Surface) -> @location(0) vec4<f32> {
    let normal = normalize(surface.normal);
    let view = normalize(frame.eye - surface.position);
    let sun = max(dot(normal, frame.sun), 0.0) * sunlit(surface.position, normal);
    // Less of the sky reaches the foot of a body.
    let openness = mix(0.5, 1.0, saturate((surface.position.y - frame.floor) / 1.4));
    let ambient = mix(BOUNCE, SKYLIGHT, normal.y * 0.5 + 0.5) * openness;
    let glint = pow(max(dot(normal, normalize(view + frame.sun)), 1e-4), 48.0) * sun * 0.5;
    let rim = pow(max(1.0 - dot(normal, view), 1e-4), 4.0) * 0.25;
    let lit = surface.colour_and_gloss.rgb * (SUNLIGHT * sun + ambient)
        + surface.colour_and_gloss.a * (SUNLIGHT * glint + ambient * rim);
    let exposed = 1.0 - exp(-1.25 * lit);
    return vec4(pow(mix(frame.haze, exposed, clarity(surface.position)), vec3(1.0 / 2.2)), 1.0);
}

struct Span {
    @location(2) start: vec4<f32>,
    @location(3) end: vec4<f32>,
}

struct Line {
    @builtin(position) clip: vec4<f32>,
    @location(0) colour: vec4<f32>,
}

// Moving a point along its line of sight by `lift` changes only what hides it.
fn line_point(position: vec3<f32>, lift: f32, colour: vec4<f32>) -> Line {
    let lifted = position + normalize(frame.eye - position) * lift;
    return Line(frame.to_clip * vec4(lifted, 1.0), vec4(colour.rgb, colour.a * clarity(position)));
}

// Twelve edges: four along each axis.
@vertex
fn bounds_vertex(span: Span, @builtin(vertex_index) index: u32) -> Line {
    let corner = (vec3(index & 7u) >> ((vec3(0u, 1u, 2u) + index / 8u) % 3u)) & vec3(1u);
    let position = select(span.start.xyz, span.end.xyz, corner == vec3(1u));
    return line_point(position, 0.02, vec4(0.55, 0.95, 0.8, 0.55));
}

// A normal lies inside the bodies that touch, so it is lifted out in front of them.
@vertex
fn normal_vertex(span: Span, @builtin(vertex_index) index: u32) -> Line {
    let position = select(span.start.xyz, span.end.xyz, index == 1u);
    return line_point(position, 0.6, vec4(1.0, 1.0, 0.85, 1.0));
}

@fragment
fn line_fragment(line: Line) -> @location(0) vec4<f32> {
    return line.colour;
}
