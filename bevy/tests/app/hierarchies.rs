use bevy_asset::prelude::*;
use bevy_jostle::jostle::ShapeKind;
use bevy_mesh::{Mesh, Mesh3d, PrimitiveTopology};

use crate::*;

fn app_with_meshes() -> App {
    let mut app = app();
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default())).init_asset::<Mesh>();
    app
}

fn meshes(app: &mut App) -> Mut<'_, Assets<Mesh>> {
    app.world_mut().resource_mut()
}

/// A node with one primitive, as glTF has them. Returns the primitive.
fn node(app: &mut App, name: &'static str, mesh: &Handle<Mesh>, parent: Entity) -> Entity {
    let node = spawn(app, (Name::new(name), Transform::IDENTITY, ChildOf(parent)));
    spawn(app, (Name::new("Cube.Material"), Mesh3d(mesh.clone()), ChildOf(node)))
}

fn kind_of(app: &App, entity: Entity) -> Option<&'static str> {
    let world = app.world().resource::<CollisionWorld3>();
    Some(match world.body(world.body_of(entity)?).unwrap().shape().kind() {
        ShapeKind::Mesh { .. } => "surface",
        ShapeKind::SolidMesh { .. } => "solid",
        ShapeKind::ConvexHull { .. } => "hull",
        ShapeKind::Compound { .. } => "parts",
        _ => "other",
    })
}

#[test]
fn colliders_come_by_name_when_entities_and_meshes_have_arrived() {
    let mut app = app_with_meshes();
    let rules = ColliderHierarchy::new(MeshCollider::surface())
        .with_named("Crate", MeshCollider::convex_hull().with_sensor(true))
        .with_named("Rock", MeshCollider::solid())
        .with_named("Chair", MeshCollider::convex_parts())
        .with_named("Grass", None);
    let (level, elsewhere) = (spawn(&mut app, rules), spawn(&mut app, Transform::IDENTITY));
    let visitor = spawn(&mut app, (ball(), at(0.9)));
    app.update();

    let mesh = meshes(&mut app).reserve_handle();
    let names = ["Wall", "Crate", "Rock", "Chair", "Grass", "Wall"];
    let nodes = names.map(|name| node(&mut app, name, &mesh, level));
    let outside = node(&mut app, "Wall", &mesh, elsewhere);
    insert(&mut app, nodes[5], ball());
    assert_eq!(pairs::<Vec3>(&mut app), sorted([[visitor, nodes[5]]]));

    meshes(&mut app).insert(&mesh, Cuboid::default().into()).unwrap();
    let touched = [0, 1, 2, 3, 5].map(|at| [visitor, nodes[at]]);
    assert_eq!(pairs::<Vec3>(&mut app), sorted(touched));
    let kinds = [Some("surface"), Some("hull"), Some("solid"), Some("parts"), None, Some("other")];
    assert_eq!((nodes.map(|it| kind_of(&app, it)), kind_of(&app, outside)), (kinds, None));
    assert!(app.world().get::<Collider3>(nodes[1]).unwrap().body().is_sensor());

    insert(
        &mut app,
        level,
        ColliderHierarchy::new(None).with_named("Grass", MeshCollider::solid()),
    );
    assert_eq!(pairs::<Vec3>(&mut app), sorted([[visitor, nodes[4]], [visitor, nodes[5]]]));
}

#[test]
fn a_mesh_that_changes_is_taken_in_again_and_a_bad_one_is_logged_once() {
    let mut app = app_with_meshes();
    logged();
    let level = spawn(&mut app, ColliderHierarchy::new(MeshCollider::solid()));
    let mesh = meshes(&mut app).add(Cuboid::default());
    let lines = meshes(&mut app).add(Mesh::new(PrimitiveTopology::LineList, Default::default()));
    let (wall, broken) = (node(&mut app, "Wall", &mesh, level), node(&mut app, "", &lines, level));
    let visitor = spawn(&mut app, (ball(), at(2.0)));
    assert!(pairs::<Vec3>(&mut app).is_empty());

    meshes(&mut app).insert(&mesh, Cuboid::from_length(4.0).into()).unwrap();
    app.update();
    assert_eq!(pairs::<Vec3>(&mut app), sorted([[wall, visitor]]));
    let lines = logged();
    assert!(lines.len() == 1 && lines[0].starts_with(&broken.to_string()), "{lines:?}");
}
