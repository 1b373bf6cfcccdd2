use crate::*;

fn lines(mut lines: DebugLines3) -> Vec<(Vec3, Vec3, LineKind)> {
    let mut all = Vec::new();
    lines.shapes(|from, to, kind| all.push((from, to, kind)));
    lines.contacts(2.0, |from, to, kind| all.push((from, to, kind)));
    all
}

#[test]
fn lines_follow_colliders_and_contacts() {
    let mut app = app();
    let cube = Collider3::new(Cuboid::default()).unwrap().with_static(true);
    let cube = spawn(&mut app, (cube, at(10.0)));
    spawn(&mut app, (ball(), at(10.9)));
    for scale in [1.0, 1.125] {
        insert(&mut app, cube, at(10.0).with_scale(Vec3::splat(scale)));
        app.update();
        let all = app.world_mut().run_system_cached(lines).unwrap();
        let of = |kind| Vec::from_iter(all.iter().filter(|it| it.2 == kind).map(|it| [it.0, it.1]));
        let is_corner = |end: &Vec3| (*end - Vec3::X * 10.0).abs() == Vec3::splat(0.5 * scale);
        assert_eq!(
            of(LineKind::Static).as_flattened().iter().filter(|it| is_corner(it)).count(),
            24
        );
        assert_eq!((of(LineKind::Moving).len(), of(LineKind::Contact).len()), (72, 3));
        let [[from, to]] = of(LineKind::Normal)[..] else { panic!() };
        assert!((to - from).abs().abs_diff_eq(Vec3::X * 2.0, 1e-5));
    }
}

#[cfg(feature = "gizmos")]
#[test]
fn the_debug_plugin_hands_its_lines_to_the_gizmos() {
    use bevy_asset::prelude::*;
    use bevy_gizmos::{GizmoAsset, GizmoPlugin};

    let mut app = app();
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default()))
        .add_plugins((GizmoPlugin, JostleDebugPlugin));
    spawn(&mut app, Collider3::new(Cuboid::default()).unwrap());
    app.update();
    let drawn = app.world().resource::<Assets<GizmoAsset>>().iter();
    assert_eq!(drawn.map(|(_, it)| it.buffer().list_positions.len()).sum::<usize>(), 24);
}
