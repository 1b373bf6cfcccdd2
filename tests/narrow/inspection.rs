//! Kinds, triangle meshes and mass properties, each held to the others and to `contains`.

use std::collections::HashSet;

use jostle::glam::{DMat3, DVec3, IVec3, Mat3, Quat, Vec2, Vec3, ivec2, uvec2, vec2, vec3};
use jostle::{Pose, Ray, Result, Shape, Shape2, Shape3, ShapeKind, Vector};

use crate::zoo;

/// Volume, centre of mass, and the mean outer square of the offset from that.
type Measures = (f64, DVec3, DMat3);

/// By asking for the middle of each cell of a grid.
fn counted<V: Vector>(shape: &Shape<V>, cells: u32) -> Result<Measures> {
    let posed = shape.at(V::default())?;
    let aabb = posed.aabb().unwrap();
    let (low, size) = (aabb.min().to_vec3(), (aabb.max() - aabb.min()).to_vec3() / cells as f32);
    let middle = |k: u32| {
        let cell = [k % cells, k / cells % cells, k / cells / cells].map(|index| index as f32);
        low + (Vec3::from(cell) + 0.5) * size
    };
    let middles = (0..cells.pow(V::DIM as u32)).map(middle);
    let inside = middles.filter(|&point| posed.contains(V::from_vec3(point)));
    let inside: Vec<_> = inside.map(|point| point.as_dvec3()).collect();
    let (count, cell) = (inside.len() as f64, size.to_array()[..V::DIM].iter().product::<f32>());
    let center = inside.iter().sum::<DVec3>() / count;
    let square = |to: DVec3| DMat3::from_cols(to * to.x, to * to.y, to * to.z);
    let squares: DMat3 = inside.iter().map(|point| square(point - center)).sum();
    Ok((count * f64::from(cell), center, squares / count))
}

fn inertia_of(squares: DMat3) -> Mat3 {
    (DMat3::IDENTITY * (squares.x_axis.x + squares.y_axis.y + squares.z_axis.z) - squares).as_mat3()
}

/// What the triangles enclose, or in 2D cover. It is negative if they run the wrong way.
fn drawn_volume<V: Vector>(shape: &Shape<V>) -> Result<f32> {
    let mesh = shape.triangle_mesh(64)?;
    let corners = |it: &[u32; 3]| it.map(|index| mesh.vertices()[index as usize].to_vec3());
    let volume = |[a, b, c]: [Vec3; 3]| match V::DIM {
        2 => (b - a).cross(c - a).z / 2.0,
        _ => a.cross(b).dot(c) / 6.0,
    };
    Ok(mesh.triangles().iter().map(corners).map(volume).sum())
}

/// An arch, with one voxel apart from it.
fn arch() -> [IVec3; 6] {
    [(0, 0, 0), (0, 1, 0), (1, 1, 0), (2, 1, 0), (2, 0, 0), (-1, -1, 1)].map(IVec3::from)
}

/// The shapes, and their mirror images, that have a volume.
fn solids<V: Vector>(mut shapes: Vec<Shape<V>>) -> Result<Vec<Shape<V>>> {
    shapes.retain(|shape| shape.mass_properties().is_some_and(|it| it.volume() > 0.0));
    let mirror = |shape: &Shape<V>| shape.scaled(V::from_vec3(vec3(1.5, -1.5, 1.5)));
    let mirrored = shapes.iter().map(mirror).collect::<Result<Vec<_>>>()?;
    assert!(shapes.len() >= 11, "{}", shapes.len());
    Ok([shapes, mirrored].concat())
}

#[test]
fn mass_properties_are_those_of_the_points_inside() -> Result<()> {
    let is_near = |found: f32, counted: f64| (f64::from(found) / counted - 1.0).abs() < 0.03;
    let tiles = Shape2::voxels(&arch().map(IVec3::truncate), 0.5)?;
    for shape in solids([zoo::all_2d()?, vec![tiles]].concat())? {
        let (found, (area, center, squares)) =
            (shape.mass_properties().unwrap(), counted(&shape, 80)?);
        assert!(is_near(found.volume(), area), "{shape:?}");
        assert!(found.center().distance(center.as_vec3().truncate()) < 0.02, "{shape:?}");
        assert!(is_near(found.inertia() / found.volume(), squares.x_axis.x + squares.y_axis.y));
        assert!((drawn_volume(&shape)? / found.volume() - 1.0).abs() < 0.01, "{shape:?}");
    }
    let voxels = Shape3::voxels(&arch(), 0.5)?;
    let skin = voxels.triangle_mesh(3)?;
    assert_eq!(skin.triangles().len(), 2 * (6 * 6 - 2 * 4));
    let inside_out: Vec<_> = skin.triangles().iter().map(|&[a, b, c]| [a, c, b]).collect();
    let solid = |triangles| Shape::solid_mesh(skin.vertices(), triangles);
    let levels = vec![voxels, solid(skin.triangles())?, solid(&inside_out)?];
    for shape in solids([zoo::all_3d()?, levels].concat())? {
        let (found, (volume, center, squares)) =
            (shape.mass_properties().unwrap(), counted(&shape, 53)?);
        assert!(is_near(found.volume(), volume), "{shape:?}");
        assert!(found.center().distance(center.as_vec3()) < 0.02, "{shape:?}");
        let inertia = inertia_of(squares);
        let slack = 0.03 * (squares.x_axis.x + squares.y_axis.y + squares.z_axis.z) as f32;
        assert!((found.inertia() / found.volume()).abs_diff_eq(inertia, slack), "{shape:?}");
        assert!((drawn_volume(&shape)? / found.volume() - 1.0).abs() < 0.02, "{shape:?}");
    }
    Ok(())
}

#[test]
fn a_height_field_is_drawn_by_its_parts_and_weighed_by_its_ground() -> Result<()> {
    let mut field = Shape3::height_field(&[[0.0, 0.5, 0.2, 0.1]; 3], vec2(0.5, 0.75))?;
    field.set_heights(uvec2(2, 0), &[[Some(-0.25), None]])?;
    let field = field.with_ground_depth(0.75)?;
    let ShapeKind::HeightField { samples, spacing, ground_depth, .. } = field.kind() else {
        panic!()
    };
    assert_eq!((samples, spacing, ground_depth), (uvec2(4, 3), vec2(0.5, 0.75), 0.75));

    let (mesh, posed) = (field.triangle_mesh(3)?, field.at(Vec3::ZERO)?);
    assert_eq!((mesh.vertices().len(), mesh.triangles().len()), (11, 10));
    for (triangle, part) in mesh.triangles().iter().zip([0, 1, 2, 3, 6, 7, 8, 9, 10, 11]) {
        let [a, b, c] = triangle.map(|index| mesh.vertices()[index as usize]);
        let hit = posed.cast_ray(&Ray::new((a + b + c) / 3.0 + Vec3::Y, -Vec3::Y, 2.0)?).unwrap();
        assert!(hit.part() == part && (hit.distance() - 1.0).abs() < 1e-6);
        assert!(hit.normal().abs_diff_eq((b - a).cross(c - a).normalize(), 1e-6));
    }

    let (found, (_, center, squares)) = (field.mass_properties().unwrap(), counted(&field, 60)?);
    assert_eq!(found.volume(), 5.0 * 0.5 * 0.75 * 0.75);
    assert!(found.center().abs_diff_eq(center.as_vec3(), 0.002));
    assert!((found.inertia() / found.volume()).abs_diff_eq(inertia_of(squares), 0.002));
    Ok(())
}

#[test]
fn polylines_and_grids_are_read_back() -> Result<()> {
    let corners = [Vec2::ZERO, Vec2::X, Vec2::Y];
    let line = Shape2::one_sided_polyline(&corners, true)?;
    assert!(
        matches!(line.kind(), ShapeKind::OneSidedPolyline { points, closed: true, .. } if points == corners)
    );
    assert_eq!(line.triangle_mesh(3)?.triangles(), [[0, 1, 1], [1, 2, 2], [2, 0, 0]]);
    assert_eq!(line.mass_properties(), None);

    let mut tiles = Shape2::voxels(&[ivec2(3, -2)], 0.5)?;
    assert!(matches!(tiles.kind(), ShapeKind::Voxels { size: 0.5, .. }));
    assert_eq!(tiles.voxel_cells(), [ivec2(3, -2)]);
    tiles.set_voxels([(ivec2(3, -2), false)])?;
    assert!(tiles.triangle_mesh(3)?.triangles().is_empty());
    assert_eq!(tiles.mass_properties().unwrap().volume(), 0.0);
    Ok(())
}

#[test]
fn formulas_agree_with_the_hulls_of_fine_meshes() -> Result<()> {
    for shape in [
        Shape3::sphere(0.5),
        Shape::capsule(0.5, 2.0),
        Shape::cylinder(2.0, 0.5),
        Shape::cone(1.0, 2.0),
    ] {
        let exact = shape.clone()?.mass_properties().unwrap();
        let hull = Shape::convex_hull(shape?.triangle_mesh(128)?.vertices())?;
        let rough = hull.mass_properties().unwrap();
        assert!((0.998..1.0).contains(&(rough.volume() / exact.volume())));
        assert!(rough.center().abs_diff_eq(exact.center(), 1e-3));
        assert!((rough.inertia() * exact.inertia().inverse()).abs_diff_eq(Mat3::IDENTITY, 0.003));
    }
    Ok(())
}

#[test]
fn a_hull_far_from_its_origin_keeps_its_inertia() -> Result<()> {
    let cube = Shape3::cuboid(Vec3::splat(0.5))?.triangle_mesh(3)?;
    let corners: Vec<_> = cube.vertices().iter().map(|corner| corner + 1e6).collect();
    let found = Shape::convex_hull(&corners)?.mass_properties().unwrap();
    assert_eq!((found.volume(), found.center()), (1.0, Vec3::splat(1e6)));
    assert!(found.inertia().abs_diff_eq(Mat3::IDENTITY / 6.0, 1e-7));
    Ok(())
}

#[test]
fn a_drawn_convex_shape_is_closed_and_its_vertices_are_on_the_surface() -> Result<()> {
    for (shape, field) in zoo::convex_3d()? {
        if let ShapeKind::HalfSpace { .. } = shape.kind() {
            assert_eq!(shape.triangle_mesh(8).unwrap_err().field(), Some("shape"));
            assert_eq!(shape.mass_properties(), None);
            continue;
        }
        for segments in [3, 10] {
            let mesh = shape.triangle_mesh(segments)?;
            assert!(mesh.vertices().iter().all(|vertex| field(vertex.as_dvec3()).abs() < 1e-6));
            let edges = mesh.triangles().iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
            let edges: HashSet<_> = edges.collect();
            assert!(edges.len() >= 12 && edges.iter().all(|&(a, b)| edges.contains(&(b, a))));
        }
        for segments in [2, 1025] {
            assert_eq!(shape.triangle_mesh(segments).unwrap_err().field(), Some("segments"));
        }
    }
    Ok(())
}

#[test]
fn shapes_with_no_volume_or_no_inside() -> Result<()> {
    let rod = Shape2::convex_hull(&[Vec2::X, vec2(3.0, 2.0)])?.mass_properties().unwrap();
    assert_eq!((rod.volume(), rod.center(), rod.inertia()), (0.0, vec2(2.0, 1.0), 0.0));
    let sheet = Shape3::mesh(&Vec3::AXES, &[[0, 1, 2]])?;
    let both = Shape::compound([(sheet.clone(), Vec3::X), (Shape::sphere(1.0)?, Vec3::Y)])?;
    assert_eq!((sheet.mass_properties(), both.mass_properties()), (None, None));
    Ok(())
}

#[test]
fn a_vast_compound_is_weighed_at_once_and_too_large_to_draw() -> Result<()> {
    let mut shape = Shape3::cuboid(Vec3::splat(0.5))?;
    for _ in 0..16 {
        shape = Shape::compound((0..4).map(|k| (shape.clone(), Vec3::X * k as f32)))?;
    }
    assert_eq!(shape.mass_properties().unwrap().volume(), 4f32.powi(16));
    assert!(shape.triangle_mesh(3).unwrap_err().to_string().contains("limit is 67108864"));
    Ok(())
}

#[test]
fn a_kind_gives_back_the_arguments() -> Result<()> {
    let points = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::splat(0.25)];
    let hull = Shape2::convex_hull(&points)?;
    assert!(
        matches!(hull.kind(), ShapeKind::ConvexHull { points: kept, .. } if kept == points[..3])
    );

    let sheet = Shape3::one_sided_mesh(&Vec3::AXES, &[[0, 2, 1]])?;
    let pose = Pose::new(Vec3::Z, Quat::from_rotation_x(1.0));
    let whole = Shape::compound([(sheet, pose)])?.scaled(Vec3::splat(2.0))?.scaled(-Vec3::ONE)?;
    let ShapeKind::Scaled { shape, scale, .. } = whole.kind() else { panic!("{whole:?}") };
    let ShapeKind::Compound { parts: [(part, at)], .. } = shape.kind() else { panic!("{shape:?}") };
    let ShapeKind::OneSidedMesh { vertices, triangles, .. } = part.kind() else {
        panic!("{part:?}")
    };
    assert_eq!((scale, *at), (Vec3::splat(-2.0), pose));
    assert_eq!((vertices, triangles), (&Vec3::AXES[..], &[[0, 2, 1]][..]));
    Ok(())
}
