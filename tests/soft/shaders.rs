//! Candidates from the shaders give the CPU's very results, and the shaders alone give them within their tolerance.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use bytemuck::Pod;
use fastrand::Rng;
use jostle::embed::{Column, GpuSoftContacts, GpuSoftMesh, Report, Status};
use jostle::glam::{Vec2, Vec3, Vec3Swizzles, vec3};
use jostle::{Backend, Element, ErrorKind, SoftMesh, SoftMesh3, Vector, wgpu};
use jostle_scenes::cloth::{Cloth, SoftContact, read_soft_contacts};
use jostle_scenes::host::Host;
use pollster::block_on;

use crate::{between, lattice, sheets, vector};

static HOST: LazyLock<Host> = LazyLock::new(|| block_on(Host::open()).unwrap());

#[derive(Clone, Copy)]
enum Query<'a, V> {
    Proximity(&'a [V], f32),
    Collisions(&'a [V], &'a [V], f32),
    Crossings(&'a [V]),
}

struct Resident<V: Vector> {
    mesh: GpuSoftMesh<V>,
    out: GpuSoftContacts,
}

impl<V: Vector + Pod> Resident<V> {
    fn new(mesh: &SoftMesh<V>) -> Self {
        let out = GpuSoftContacts::new(&HOST.gpu).unwrap();
        Self { mesh: GpuSoftMesh::new(&HOST.gpu, mesh).unwrap(), out }
    }

    fn record(
        mesh: &mut GpuSoftMesh<V>,
        query: Query<V>,
        encoder: &mut wgpu::CommandEncoder,
        out: &mut GpuSoftContacts,
    ) -> jostle::Result<()> {
        let column = |buffer| Column::new(buffer, 0, size_of::<V>() as u64);
        let buffers = match query {
            Query::Collisions(start, end, _) => [start, end],
            Query::Proximity(positions, _) | Query::Crossings(positions) => [positions; 2],
        };
        let [start, end] = &buffers.map(|positions| HOST.storage(positions));
        match query {
            Query::Proximity(_, distance) => {
                mesh.record_proximity(encoder, column(start), distance, out)
            }
            Query::Collisions(.., thickness) => {
                mesh.record_collisions(encoder, column(start), column(end), thickness, out)
            }
            Query::Crossings(_) => mesh.record_crossings(encoder, column(start), out),
        }
    }

    /// Runs it once, whatever comes of that.
    fn report(&mut self, query: Query<V>) -> Report {
        let pending = HOST.submit(|encoder| {
            Self::record(&mut self.mesh, query, encoder, &mut self.out).unwrap();
            self.out.request_report(encoder).unwrap()
        });
        block_on(HOST.report(pending)).unwrap()
    }

    fn contacts(&mut self, query: Query<V>) -> BTreeMap<[Element; 2], SoftContact> {
        let record =
            |encoder: &mut _, out: &mut _| Self::record(&mut self.mesh, query, encoder, out);
        let (contacts, _) = block_on(read_soft_contacts(&HOST, &mut self.out, record)).unwrap();
        let by_pair = BTreeMap::from_iter(contacts.iter().map(|it| (it.elements(), *it)));
        assert_eq!(by_pair.len(), contacts.len());
        by_pair
    }

    /// The least, and then each vertex's.
    fn safe_motion(&self, vertices: usize) -> Vec<f32> {
        block_on(HOST.read(self.out.safe_motion(), 1 + vertices)).unwrap()
    }

    fn check_lists(&self, vertices: usize, count: usize) {
        let contacts: Vec<SoftContact> = block_on(HOST.read(self.out.contacts(), count)).unwrap();
        let offsets: Vec<u32> = block_on(HOST.read(self.out.offsets(), vertices + 1)).unwrap();
        let lists: Vec<u32> =
            block_on(HOST.read(self.out.lists(), offsets[vertices] as usize)).unwrap();
        let mut listed = Vec::new();
        for (vertex, ends) in (0..).zip(offsets.windows(2)) {
            listed.extend(lists[ends[0] as usize..ends[1] as usize].iter().map(|&it| [it, vertex]));
        }
        listed.sort_unstable();
        let expected =
            (0..).zip(&contacts).flat_map(|(index, it)| it.vertices.map(|vertex| [index, vertex]));
        assert_eq!(listed, Vec::from_iter(BTreeSet::from_iter(expected)));
    }
}

/// Two crumpled sheets among loose edges and points, with some layers and some ignored vertices.
fn medley<V: Vector>(rng: &mut Rng, flatten: fn(Vec3) -> V) -> (SoftMesh<V>, [Vec<V>; 2]) {
    let (mut start, triangles) = sheets(rng);
    start.extend((0..60).map(|_| vector(rng) * vec3(3.0, 1.0, 3.0) + vec3(3.0, 0.4, 3.0)));
    let edges = Vec::from_iter((0..12).map(|rod| [100 + 2 * rod, 101 + 2 * rod]).chain([[3, 140]]));
    let mut mesh = SoftMesh::new(start.len(), &triangles, &edges).unwrap();
    let mut bits = || Vec::from_iter(start.iter().map(|_| rng.u32(0..8)));
    mesh.set_layers(&bits(), &bits()).unwrap();
    mesh.set_ignored(&Vec::from_iter((0..20).map(|vertex| [vertex, vertex + 49]))).unwrap();
    let end = Vec::from_iter(start.iter().map(|&at| flatten(at + vector(rng) * 0.7)));
    (mesh, [start.into_iter().map(flatten).collect(), end])
}

fn check_same_results<V: Vector>(mesh: &mut SoftMesh<V>, [start, end]: &[Vec<V>; 2], length: f32) {
    let [on_cpu, from_shaders] = [Backend::cpu(), Backend::from(&HOST.gpu)].map(|backend| {
        mesh.set_backend(backend).unwrap();
        let near = mesh.proximity(start, length).unwrap().to_vec();
        let hits = [0.0, length / 4.0].map(|it| mesh.collisions(start, end, it).unwrap().to_vec());
        (near, hits, mesh.crossings(end).unwrap().to_vec())
    });
    assert!(
        mesh.backend().is_gpu()
            && on_cpu.0.len() > 50
            && on_cpu.1[0].len() > 50
            && on_cpu.2.len() > 20
    );
    assert!(on_cpu == from_shaders);
}

#[test]
fn candidates_from_the_shaders_give_the_same_bits() {
    let rng = &mut Rng::with_seed(6);
    let (mut mesh, ends) = medley(rng, |point| point);
    check_same_results(&mut mesh, &ends, 0.5);
    // New rules reach the device.
    mesh.set_ignored(&[]).and(mesh.set_layers(&[1; 158], &[1; 158])).unwrap();
    let from_shaders = mesh.proximity(&ends[0], 0.5).unwrap().to_vec();
    mesh.set_backend(Backend::cpu()).unwrap();
    assert_eq!(mesh.proximity(&ends[0], 0.5).unwrap(), from_shaders);

    let (mut mesh, ends) = medley::<Vec2>(rng, Vec3::xz);
    check_same_results(&mut mesh, &ends, 0.3);
}

fn check_resident<V: Vector + Pod>(
    mesh: &mut SoftMesh<V>,
    [start, end]: &[Vec<V>; 2],
    widen: fn(V) -> Vec3,
) {
    let mut resident = Resident::new(mesh);
    let near = resident.contacts(Query::Proximity(start, 0.45));
    resident.check_lists(start.len(), near.len());
    let expected = mesh.proximity(start, 0.45).unwrap();
    let expected_pairs = Vec::from_iter(expected.iter().map(|it| it.elements()));
    assert_eq!(Vec::from_iter(near.keys().copied()), expected_pairs);
    for (found, expected) in near.values().zip(expected) {
        let corners = found.vertices.map(|vertex| widen(start[vertex as usize]));
        let way: Vec3 =
            corners.iter().zip(found.weights).map(|(corner, weight)| corner * weight).sum();
        assert!(way.abs_diff_eq(found.normal * found.distance, 1e-4), "{found:?}");
        assert!(way.abs_diff_eq(widen(expected.normal()) * expected.distance(), 1e-4), "{found:?}");
    }
    let radii = resident.safe_motion(start.len());
    for (found, expected) in radii[1..].iter().zip(mesh.safe_radii(start, 0.45 * 0.45).unwrap()) {
        assert!((expected - 1e-4..=expected + 1e-7).contains(found), "{found}, {expected}");
    }

    // The CPU's times at a little less and a little more thickness enclose the device's.
    let hits = resident.contacts(Query::Collisions(start, end, 0.05));
    let [later, earlier] = [0.05, 0.07].map(|thickness| {
        let found = mesh.collisions(start, end, thickness).unwrap();
        BTreeMap::from_iter(found.iter().map(|it| (it.elements(), it.time())))
    });
    let sure = mesh.collisions(start, end, 0.049).unwrap();
    assert!(later.len() > 100 && sure.iter().all(|it| hits[&it.elements()].time <= it.time()));
    assert!(hits.iter().all(|(pair, hit)| hit.time >= earlier[pair]));
    let shares = resident.safe_motion(start.len());
    let mut expected = vec![1.0_f32; shares.len()];
    for hit in hits.values() {
        for place in hit.vertices.map(|vertex| 1 + vertex as usize).into_iter().chain([0]) {
            expected[place] = expected[place].min(hit.time);
        }
    }
    assert_eq!(shares, expected);

    let crossings = resident.contacts(Query::Crossings(end));
    resident.check_lists(start.len(), crossings.len());
    assert!(crossings.keys().eq(mesh.crossings(end).unwrap()));
}

#[test]
fn the_shaders_alone_agree_with_the_cpu() {
    let rng = &mut Rng::with_seed(7);
    let (mut mesh, ends) = medley(rng, |point| point);
    check_resident(&mut mesh, &ends, |point| point);
    let (mut mesh, ends) = medley::<Vec2>(rng, Vec3::xz);
    check_resident(&mut mesh, &ends, |point| point.extend(0.0));
}

#[test]
fn no_collision_on_a_lattice_is_missed_or_late_by_exact_arithmetic() {
    let trials = lattice::trials();
    let mut triangles = Vec::new();
    let mut edges = Vec::new();
    let mut lengths = Vec::new();
    for (trial, first) in trials.iter().zip((0..).step_by(4)) {
        let [p, q, r, s] = trial.ends[0];
        if trial.is_triangle {
            triangles.push([first + 1, first + 2, first + 3]);
            lengths.extend([q.distance(r), r.distance(s), s.distance(q)]);
        } else {
            edges.extend([[first, first + 1], [first + 2, first + 3]]);
            lengths.extend([p.distance(q), r.distance(s)]);
        }
    }
    let mean_edge = lengths.iter().sum::<f32>() / lengths.len() as f32;
    let mut mesh = SoftMesh3::new(4 * trials.len(), &triangles, &edges).unwrap();
    let mut resident = Resident::new(&mesh);
    for (scale, offset) in lattice::SCALES_AND_OFFSETS {
        let ends @ [start, end] = &[0, 1].map(|which| {
            let place =
                |number: usize| vec3((number % 100) as f32, (number / 100) as f32, 0.0) * 16.0;
            let corners = trials
                .iter()
                .enumerate()
                .flat_map(|(k, it)| it.ends[which].map(|at| at + place(k)));
            Vec::from_iter(corners.map(|corner| corner * scale + offset))
        });
        let mut times = vec![None; trials.len()];
        for hit in resident.contacts(Query::Collisions(start, end, 0.0)).values() {
            assert!(times[hit.vertices[0] as usize / 4].replace(hit.time).is_none());
        }
        trials.iter().zip(times).for_each(|(trial, time)| trial.check(time, 1e-2 * mean_edge));
        if offset > 0.0 {
            let [on_cpu, from_shaders] =
                [Backend::cpu(), Backend::from(&HOST.gpu)].map(|backend| {
                    mesh.set_backend(backend).unwrap();
                    let touching = mesh.proximity(&ends[0], 0.0).unwrap().to_vec();
                    (touching, mesh.collisions(start, end, 0.0).unwrap().to_vec())
                });
            assert!(on_cpu == from_shaders);
        }
    }
}

/// Each rod sinks to just over the ground, or slides there, so none collides until they all go through.
#[test]
fn small_rods_over_a_vast_ground_collide_only_when_they_reach_it() {
    let rng = &mut Rng::with_seed(8);
    let mut start = vec![
        vec3(-30.0, 0.0, -30.0),
        vec3(30.0, 0.0, -30.0),
        vec3(-30.0, 0.0, 30.0),
        vec3(30.0, 0.0, 30.0),
    ];
    for rod in 0..3000 {
        // They lie along the ground's diagonal, where its edge is nearest too.
        let middle = vec3(1.0, 0.0, -1.0) * (rod as f32 * 0.019 - 28.0) + Vec3::Y * 0.01;
        start.extend(
            [1.0, -1.0].map(|side| middle + vec3(side * 0.05, 0.0, side * 0.05) * rng.f32()),
        );
    }
    let rods = Vec::from_iter((2..3002).map(|rod| [2 * rod, 2 * rod + 1]));
    let mut resident = Resident::new(
        &SoftMesh3::new(start.len(), &jostle_scenes::grid_triangles(1), &rods).unwrap(),
    );
    let lowered = |height| {
        Vec::from_iter(
            start
                .iter()
                .map(|at| if at.y > 0.0 { at.with_y(height) + 0.001 * Vec3::X } else { *at }),
        )
    };
    assert!(resident.contacts(Query::Collisions(&start, &lowered(0.002), 0.0)).is_empty());
    let hits = resident.contacts(Query::Collisions(&start, &lowered(-0.01), 0.0));
    assert!(hits.len() >= 6000 && hits.values().all(|hit| (0.4..=0.5).contains(&hit.time)));
}

/// Every rod of one layer falls through every rod of the other, which is far more than a thread or the first room
/// can take.
#[test]
fn the_safe_step_stays_safe_with_no_room_and_one_report_makes_enough() {
    const RODS: u32 = 3000;
    const UNDER: u32 = 60;
    let along_x = (0..RODS).flat_map(|rod| [0.0, 3.0].map(|x| vec3(x, 1.0, rod as f32 * 0.05)));
    let along_z =
        (0..UNDER).flat_map(|rod| [-1.0, 151.0].map(|z| vec3(rod as f32 * 0.05 + 0.02, 0.0, z)));
    let start = Vec::from_iter(along_z.chain(along_x));
    let end = Vec::from_iter(start.iter().map(|at| at.with_y(-at.y)));
    let rods = Vec::from_iter((0..RODS + UNDER).map(|rod| [2 * rod, 2 * rod + 1]));
    let mut mesh = SoftMesh3::new(start.len(), &[], &rods).unwrap();
    let mut resident = Resident::new(&mesh);
    resident.out = resident.out.with_pair_limit(1 << 20);
    let query = Query::Collisions(&start, &end, 0.0);
    for status in [Status::OutOfRoom, Status::Complete] {
        let report = resident.report(query);
        assert_eq!(report.status(), status);
        assert!(resident.safe_motion(start.len()).iter().all(|share| (0.45..0.5).contains(share)));
    }
    assert_eq!(resident.report(query).count(), (RODS * UNDER) as usize);
    let halfway = between(&start, &end, resident.safe_motion(0)[0]);
    assert!(halfway[2 * UNDER as usize..].iter().all(|at| at.y > 0.0));

    resident.out = resident.out.with_pair_limit(1000);
    assert_eq!(resident.report(query).status(), Status::OverLimit);
    assert!(resident.safe_motion(start.len()).iter().all(|&share| share == 0.0));

    mesh.set_backend(Backend::from(&HOST.gpu)).unwrap();
    assert_eq!(mesh.collisions(&start, &end, 0.0).unwrap().len(), (RODS * UNDER) as usize);
    mesh.set_backend(Backend::from(&HOST.gpu).with_pair_limit(1000)).unwrap();
    assert_eq!(mesh.collisions(&start, &end, 0.0).unwrap_err().kind(), ErrorKind::PairLimit);
}

#[test]
fn a_bad_vertex_is_counted_and_held_and_a_bad_buffer_is_refused() {
    let mesh = SoftMesh3::new(5, &[[0, 1, 2]], &[]).unwrap();
    let mut resident = Resident::new(&mesh);
    let start = [Vec3::X, Vec3::Z, vec3(-1.0, 0.0, -1.0), Vec3::Y, Vec3::NAN];
    let end = [start[0], start[1], start[2], Vec3::Y * 2.0, Vec3::Y];
    let report = resident.report(Query::Collisions(&start, &end, 0.0));
    assert_eq!((report.status(), report.invalid(), report.count()), (Status::Complete, 1, 0));
    assert_eq!(resident.safe_motion(5), [0.0, 1.0, 1.0, 1.0, 1.0, 0.0]);

    for (query, field) in
        [(Query::Crossings(&start[..4]), "positions"), (Query::Proximity(&start, -1.0), "distance")]
    {
        let recorded = HOST.submit(|encoder| {
            Resident::record(&mut resident.mesh, query, encoder, &mut resident.out)
        });
        assert_eq!(recorded.unwrap_err().field(), Some(field));
    }
    let mut empty = Resident::new(&SoftMesh3::new(0, &[], &[]).unwrap());
    assert!(empty.contacts(Query::Proximity(&[], 1.0)).is_empty());
}

#[test]
fn a_cloth_falls_over_a_post_and_nothing_crosses() {
    let mut cloth = Cloth::new(&HOST, 256).unwrap();
    for _ in 0..70 {
        HOST.submit(|encoder| cloth.step(encoder)).unwrap();
    }
    block_on(cloth.verify(&HOST)).unwrap();
    let vertices: Vec<[Vec3; 2]> = block_on(HOST.read(&cloth.vertices, cloth.count())).unwrap();
    let heights = || vertices.iter().map(|[position, _]| position.y);
    assert!(heights().all(|height| height > 0.0) && heights().any(|height| height < 0.1));
    assert!(heights().any(|height| height > 0.9));
}
