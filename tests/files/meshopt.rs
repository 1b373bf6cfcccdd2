//! Quantised and compressed glTF, as an optimiser writes it.
//!
//! gltfpack 1.3 made the fixtures from a scene of three nodes that share one mesh: a grid of 18 × 18 cells
//! with its vertices at (x, [`height`], z). The second node is turned a quarter about y and moved 40 along
//! x, and the third is moved 80.

use jostle::glam::{Vec3, vec3};

use crate::{areas, parse};

/// By the options that made each.
pub const FIXTURES: [(&str, &[u8]); 4] = [
    ("-vpn", include_bytes!("fixtures/normalised.glb")),
    ("-c -mi", include_bytes!("fixtures/instanced.glb")),
    ("-cc -vpf -mi", include_bytes!("fixtures/filtered.glb")),
    ("-cz -ce khr", include_bytes!("fixtures/second_version.glb")),
];

fn height(x: f32, z: f32) -> f32 {
    (x * x + 3.0 * z) % 7.0 / 4.0
}

#[test]
fn every_encoding_gives_each_cell_of_each_grid() {
    for (options, bytes) in FIXTURES {
        let mesh = parse("glb", bytes);
        let in_grid = |Vec3 { x, y, z }| match (x / 40.0).round() as i32 {
            1 => vec3(-z, y, x - 40.0),
            copy => vec3(x - 40.0 * copy as f32, y, z),
        };
        for point in mesh.vertices().iter().copied().map(in_grid) {
            let wanted = point.round().with_y(height(point.x.round(), point.z.round()));
            assert!(point.abs_diff_eq(wanted, 0.02), "{options}: {point}");
        }
        assert!(areas(&mesh).iter().all(|area| (area.y - 0.5).abs() < 0.02), "{options}");
        let middle = |it: &[u32; 3]| it.iter().map(|&k| mesh.vertices()[k as usize]).sum::<Vec3>();
        let places = mesh.triangles().iter().map(|it| middle(it).with_y(0.0).round().as_ivec3());
        assert_eq!(places.collect::<std::collections::HashSet<_>>().len(), 3 * 648, "{options}");
    }
}
