//! The checker, against the pair queries on every pair.

use jostle::glam::{Quat, Vec2, Vec3, ivec3, vec3};
use jostle::{
    CollisionChecker, CollisionChecker3, Pose, Pose3, Posed, Result, Shape, Shape3, ShapeKind,
};
use jostle_scenes::Space;

use crate::chance::Chance;
use crate::mesh_pairs::lumpy_ball;
use crate::zoo;

const BODIES: usize = 4;
const IGNORED: [[u32; 2]; 2] = [[1, 0], [2, 5]];

struct Trial<V: Space> {
    /// The bodies, and then the obstacles.
    shapes: Vec<Shape<V>>,
    obstacles: Vec<Pose<V>>,
    checker: CollisionChecker<V>,
}

impl<V: Space> Trial<V> {
    fn new(zoo: &[Shape<V>], chance: &mut Chance, reach: f32) -> Result<Self> {
        let bounded = zoo.iter().filter(|it| !matches!(it.kind(), ShapeKind::HalfSpace { .. }));
        let bounded: Vec<_> = bounded.collect();
        let mut shapes: Vec<_> =
            (0..BODIES + 3).map(|_| bounded[chance.0.usize(..bounded.len())].clone()).collect();
        let mut obstacles: Vec<_> = (0..3).map(|_| chance.pose(reach)).collect();
        shapes.push(Shape::half_space(V::from_vec3(Vec3::Y))?);
        obstacles.push(V::from_vec3(Vec3::Y * -(reach + 1.0)).into());
        let placed: Vec<_> = shapes[BODIES..].iter().cloned().zip(obstacles.clone()).collect();
        let checker = CollisionChecker::new(&shapes[..BODIES], &placed, &IGNORED)?;
        Ok(Self { shapes, obstacles, checker })
    }

    fn posed(&self, number: usize, poses: &[Pose<V>]) -> Posed<'_, V> {
        let pose = poses.iter().chain(&self.obstacles).nth(number).unwrap();
        self.shapes[number].at(*pose).unwrap()
    }

    fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        let pairs = (0..BODIES).flat_map(|a| (a + 1..self.shapes.len()).map(move |b| [a, b]));
        pairs.filter(|pair| ![[0, 1], [2, 5]].contains(pair))
    }
}

fn agrees_with_the_pair_queries<V: Space>(zoo: &[Shape<V>], reach: f32) -> Result<()> {
    let mut chance = Chance::new(1);
    let mut collisions = 0;
    let mut blocked_between = 0;
    for _ in 0..150 {
        let trial = Trial::new(zoo, &mut chance, reach)?;
        let poses = [(); BODIES].map(|()| chance.pose::<V>(reach));
        let distance = |[a, b]: [usize; 2]| {
            trial.posed(a, &poses).distance(&trial.posed(b, &poses)).distance()
        };
        let least = trial.pairs().map(distance).fold(f32::INFINITY, f32::min);
        assert_eq!(trial.checker.collides(&poses)?, least == 0.0);
        collisions += usize::from(least == 0.0);

        let (pair, gap) = trial.checker.clearance(&poses)?.unwrap();
        assert!((gap.distance() - least).abs() <= 1e-3, "{gap:?}, not {least}");
        assert!((distance(pair.map(|it| it as usize)) - least).abs() <= 1e-3);
        assert_eq!(gap.closest_points().is_none(), least == 0.0);
        if let Some((a, b)) = gap.closest_points() {
            assert!(((b - a).to_vec3().length() - gap.distance()).abs() <= 1e-5);
        }

        let ends = poses.map(|pose| {
            let step = chance.pose::<V>(2.0);
            step.with_position(pose.position() + step.position())
        });
        let meets = |[a, b]: [usize; 2]| {
            let [a_to, b_to] = [a, b].map(|it| trial.posed(it, &ends).pose());
            trial.posed(a, &poses).sweep(a_to, &trial.posed(b, &poses), b_to).unwrap().is_some()
        };
        let is_free = !trial.pairs().any(meets);
        assert_eq!(trial.checker.is_move_free(&poses, &ends)?, is_free);
        blocked_between += usize::from(!is_free && least > 0.0 && !trial.checker.collides(&ends)?);
    }
    assert!((15..135).contains(&collisions), "{collisions} collide");
    assert!(blocked_between >= 2, "{blocked_between} moves are blocked between free ends");
    Ok(())
}

#[test]
fn answers_are_those_of_the_pair_queries_in_2d() -> Result<()> {
    let mut zoo = zoo::all_2d()?;
    zoo.push(Shape::polyline(&[Vec2::X, Vec2::ZERO, Vec2::Y, Vec2::NEG_ONE], false)?);
    agrees_with_the_pair_queries(&zoo, 7.0)
}

#[test]
fn answers_are_those_of_the_pair_queries_in_3d() -> Result<()> {
    let mut zoo = zoo::all_3d()?;
    zoo.push(Shape3::voxels(&[ivec3(0, 0, 0), ivec3(1, 1, 0)], 0.5)?);
    agrees_with_the_pair_queries(&zoo, 3.5)
}

#[test]
fn answers_are_those_of_the_pair_queries_for_solid_meshes() -> Result<()> {
    let (vertices, triangles) = lumpy_ball(8);
    let ball = Shape3::solid_mesh(&vertices, &triangles)?;
    let shapes = [ball.scaled(vec3(0.3, -1.2, 0.5))?, ball.scaled(Vec3::splat(0.1))?, ball];
    agrees_with_the_pair_queries(&shapes, 3.5)
}

#[test]
fn the_nearest_of_many_obstacles_is_found() -> Result<()> {
    let (plank, mut chance) = (Shape3::cuboid(vec3(0.8, 0.1, 0.3))?, Chance::new(4));
    let obstacles: Vec<(_, Pose3)> = (0..200).map(|_| (plank.clone(), chance.pose(5.0))).collect();
    let checker = CollisionChecker::new(std::slice::from_ref(&plank), &obstacles, &[])?;
    for _ in 0..100 {
        let body = plank.at(chance.pose(6.0))?;
        let distances = obstacles.iter().map(|(it, pose)| it.at(*pose).unwrap().distance(&body));
        let least = distances.map(|gap| gap.distance()).fold(f32::INFINITY, f32::min);
        assert!((checker.clearance(&[body.pose()])?.unwrap().1.distance() - least).abs() < 1e-5);
        assert_eq!(checker.collides(&[body.pose()])?, least == 0.0);
    }
    Ok(())
}

#[test]
fn a_move_that_skims_a_mesh_is_free() -> Result<()> {
    let (vertices, triangles) = zoo::terrain(4, |at| if at.x.abs() > 0.9 { 1.0 } else { 0.0 });
    let trough = (Shape3::mesh(&vertices, &triangles)?, Pose3::default());
    let checker = CollisionChecker3::new(&[Shape3::cuboid(Vec3::splat(0.125))?], &[trough], &[])?;
    let at = |height: f32, z: f32| [Pose3::new(vec3(0.0, height, z), Quat::from_rotation_y(z))];
    assert!(checker.is_move_free(&at(0.1251, -0.8), &at(0.1251, 0.8))?);
    assert!(!checker.is_move_free(&at(0.1251, -0.8), &at(0.1249, 0.8))?);
    Ok(())
}

#[test]
fn bad_input_is_named_and_no_pair_gives_no_clearance() -> Result<()> {
    let (ball, floor) = (Shape3::sphere(1.0)?, Shape3::half_space(Vec3::Y)?);
    let balls = [ball.clone(), ball.clone()];
    let lost = Pose3::from(Vec3::NAN);
    let message = |made: Result<CollisionChecker3>| made.unwrap_err().to_string();
    assert!(message(CollisionChecker::new(&[floor], &[], &[])).contains("half-space"));
    assert!(message(CollisionChecker::new(&balls, &[(ball, lost)], &[])).starts_with("obstacle 0"));
    assert!(message(CollisionChecker::new(&balls, &[], &[[0, 2]])).contains("below 2"));
    assert!(message(CollisionChecker::new(&balls, &[], &[[1, 1]])).contains("twice"));

    let checker = CollisionChecker::new(&balls, &[], &[[0, 1]])?;
    let poses = [Pose3::default(); 2];
    assert_eq!(checker.collides(&[poses[0], lost]).unwrap_err().index(), Some(1));
    assert!(checker.is_move_free(&poses, &poses[..1]).is_err());
    assert_eq!((checker.collides(&poses)?, checker.clearance(&poses)?), (false, None));
    Ok(())
}
