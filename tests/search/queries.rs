//! Queries in a host's own shader, and in batches, against the CPU's.

use std::sync::{LazyLock, Mutex};

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;
use jostle::embed::{BodySource, Column, GpuContacts, GpuHits, GpuNearest, GpuWorld, GpuWorld3};
use jostle::embed::{LEVEL, PointSource, RaySource, Status, query_wgsl};
use jostle::glam::{Vec2, Vec3, vec3};
use jostle::{Body, ErrorKind, Period, Pose, Query, Ray, Shape, Shape2, Shape3, ShapeKind, wgpu};
use jostle_scenes::host::Kernel;
use jostle_scenes::resident::{Hit, Nearest};
use jostle_scenes::sparks::Sparks;

use crate::bodies::{
    Both, Dimension, HOST, composite, convex, heap, hills, read, rock, spiral, terrain, vector,
};

/// The statuses of `jostle::embed::WGSL`.
const UNFINISHED: u32 = 0;
const COMPLETE: u32 = 1;
const OVER_LIMIT: u32 = 3;
const INVALID: u32 = 4;
const NO_BODY: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Question {
    point: Vec3,
    reach: f32,
    direction: Vec3,
    radius: f32,
    mask: u32,
    space: u32,
    excluded: u32,
    budget: u32,
}

const PLAIN: Question = Question {
    point: Vec3::ZERO,
    reach: f32::INFINITY,
    direction: Vec3::X,
    radius: 0.0,
    mask: u32::MAX,
    space: u32::MAX,
    excluded: NO_BODY,
    budget: 0,
};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Tally {
    count: u32,
    sum_of_numbers: u32,
    error: f32,
    status: u32,
}

#[derive(Clone, Copy)]
enum Ask {
    Nearest,
    Ray,
    Any,
    Sphere,
    Bodies,
    Parts,
}

static KERNELS: LazyLock<Mutex<[Kernel; 6]>> = LazyLock::new(|| {
    let names = ["ask_nearest", "ask_ray", "ask_any", "ask_sphere", "ask_bodies", "ask_parts"];
    Mutex::new(HOST.querying_kernels(include_str!("queries.wgsl"), names))
});

fn ask<V: Dimension, T: Pod + Send>(
    kind: Ask,
    seen: (&mut GpuWorld<V>, &BodySource<'_, V>),
    questions: &[Question],
) -> Vec<T> {
    let (asked, answers) =
        (HOST.storage(questions), HOST.storage(&vec![T::zeroed(); questions.len()]));
    HOST.submit(|encoder| {
        let kernel = &mut KERNELS.lock().unwrap()[kind as usize];
        kernel.query(encoder, seen, questions.len(), &[(0, &asked), (1, &answers)])
    })
    .unwrap();
    read(&answers, questions.len())
}

/// Bodies of every kind on two layers and in two spaces, with questions about them.
struct Scene<V: Dimension> {
    both: Both<V>,
    questions: Vec<Question>,
}

impl<V: Dimension> Scene<V> {
    fn new(mut level: Vec<Body<V>>, period: Period<V>) -> Self {
        let rng = &mut Rng::with_seed(1);
        let shapes =
            [convex::<V>(rng, 1.0)[usize::from(V::DIM == 3)..].to_vec(), composite(rng)].concat();
        level.extend(heap(rng, &shapes, 20, (V::default(), 5.0)));
        let filtered = |(k, body): (u32, Body<V>)| {
            body.with_layers(1 + k % 2).with_space((k % 3 > 0).then_some(k % 3))
        };
        let moving =
            Vec::from_iter((0..).zip(heap(rng, &shapes, 70, (V::default(), 3.0))).map(filtered));
        let question = |k: u32| Question {
            point: vector::<V>(rng).to_vec3() * 20.0,
            reach: [f32::INFINITY, 1.5, 6.0][k as usize % 3],
            direction: vector::<V>(rng).to_vec3() * 3.0,
            radius: 0.05 + rng.f32(),
            mask: [u32::MAX, 1, 2, 3][k as usize % 4],
            space: [u32::MAX, 1, 2, 7, u32::MAX][k as usize % 5],
            ..PLAIN
        };
        Self {
            both: Both::in_period(&moving, &level, period),
            questions: (0..1000).map(question).collect(),
        }
    }

    fn ask<T: Pod + Send>(&mut self, kind: Ask) -> Vec<T> {
        ask(kind, (&mut self.both.gpu, &self.both.rows.source()), &self.questions)
    }

    /// Holds each answer to `check`, which is given the CPU's query. A few may differ, as a graze may go either way.
    fn compare<T: std::fmt::Debug>(
        &self,
        answers: &[T],
        check: impl Fn(Query<'_, V>, &Question, &T) -> Result<(), String>,
    ) {
        let fault = |(question, answer): (&Question, &T)| {
            let space = (question.space != u32::MAX).then_some(question.space);
            let query = self.both.cpu.query().with_mask(question.mask).with_space(space);
            let theirs = check(query, question, answer).err()?;
            Some(format!("{question:?} has {answer:?}, not {theirs}"))
        };
        let faults = Vec::from_iter(self.questions.iter().zip(answers).filter_map(fault));
        assert!(faults.len() <= 2, "{} differ: {:#?}", faults.len(), &faults[..3]);
    }

    fn check_nearest(&self, answers: &[Nearest]) {
        assert!(answers.iter().all(|it| it.status == COMPLETE));
        assert!(answers.iter().filter(|it| it.distance < 0.0).count() > 3);
        self.compare(answers, |query, question, ours| {
            let theirs = query.nearest(V::from_vec3(question.point), question.reach).unwrap();
            let is_same = theirs.map_or(ours.body == NO_BODY, |(body, contact)| {
                let kind = self.both.bodies[body.index()].shape().kind();
                let is_composite =
                    matches!(kind, ShapeKind::Compound { .. } | ShapeKind::Polygon { .. });
                // Inside such a shape, the shaders measure to the surface of a part.
                if contact.distance() < 0.0 && is_composite {
                    return (contact.distance() - 1e-4..=0.0).contains(&ours.distance);
                }
                self.both.index_of(ours.body) == body.index()
                    && (ours.distance - contact.distance()).abs() < 2e-4
                    && ours.normal.dot(contact.normal().to_vec3()) < -0.999
                    && ours.point.distance(question.point - ours.normal * ours.distance) < 1e-4
            });
            is_same.then_some(()).ok_or(format!("{theirs:?}"))
        });
    }

    fn check_casts(&self, answers: &[Hit], has_radii: bool) {
        assert!(answers.iter().all(|it| it.status == COMPLETE));
        assert!(answers.iter().filter(|it| it.body != NO_BODY && it.distance > 0.0).count() > 80);
        self.compare(answers, |query, question, ours| {
            let [point, along] = [question.point, question.direction.normalize()].map(V::from_vec3);
            let ball = Shape::sphere(question.radius).unwrap();
            let theirs = match has_radii {
                true => query
                    .cast_shape(&ball.at(point).unwrap(), along * question.reach.min(60.0))
                    .unwrap(),
                false => query.cast_ray(&Ray::new(point, along, question.reach.min(60.0)).unwrap()),
            };
            let is_same =
                theirs.map_or(ours.body == NO_BODY || ours.distance > 60.0, |(body, hit)| {
                    let is_alike = self.both.index_of(ours.body) == body.index()
                        && ours.normal.dot(hit.normal().to_vec3()) > 0.999;
                    ours.body != NO_BODY
                        && (ours.distance - hit.distance()).abs() < 1e-3
                        && (is_alike || hit.distance() == 0.0)
                });
            is_same.then_some(()).ok_or(format!("{theirs:?}"))
        });
    }

    fn check_all(mut self) {
        let nearest = self.ask(Ask::Nearest);
        self.check_nearest(&nearest);
        let rays: Vec<Hit> = self.ask(Ask::Ray);
        self.check_casts(&rays, false);
        let spheres = self.ask(Ask::Sphere);
        self.check_casts(&spheres, true);
        for (any, first) in self.ask::<Hit>(Ask::Any).iter().zip(&rays) {
            assert!(
                (any.body == NO_BODY) == (first.body == NO_BODY)
                    && any.distance >= first.distance - 1e-4
            );
        }
        let near: Vec<Tally> = self.ask(Ask::Bodies);
        assert!(near.iter().all(|it| it.status == COMPLETE) && near.iter().any(|it| it.count > 1));
        self.compare(&near, |query, question, ours| {
            let (mut found, mut numbers) = (Vec::new(), 0);
            while let Some((body, _)) = query
                .excluding(&found)
                .nearest(V::from_vec3(question.point), question.radius)
                .unwrap()
            {
                found.push(body);
                numbers += body.index() as u32 % 70;
            }
            ((ours.count, ours.sum_of_numbers) == (found.len() as u32, numbers))
                .then_some(())
                .ok_or(format!("{found:?}"))
        });
    }

    fn check_batches(mut self) {
        let (count, buffer) = (self.questions.len(), HOST.storage(&self.questions));
        let [points, directions] = [0, 16].map(|offset| Column::<V>::new(&buffer, offset, 48));
        let [reaches, radii] = [12, 28].map(|offset| Column::<f32>::new(&buffer, offset, 48));
        let [masks, spaces] = [32, 36].map(|offset| Column::<u32>::new(&buffer, offset, 48));
        let spheres = RaySource::new(count, points, directions, reaches)
            .with_radii(radii)
            .with_masks(masks)
            .with_spaces(spaces);
        let points = PointSource::new(count, points, reaches).with_masks(masks).with_spaces(spaces);
        let (mut hits, mut nearest) =
            (GpuHits::new(&HOST.gpu).unwrap(), GpuNearest::new(&HOST.gpu).unwrap());
        let Both { gpu: world, rows, .. } = &mut self.both;
        let pending = HOST.submit(|encoder| {
            world.record_rays(encoder, &rows.source(), &spheres, &mut hits)?;
            world.record_nearest(encoder, &BodySource::recorded(), &points, &mut nearest)?;
            nearest.request_report(encoder)
        });
        let report = pollster::block_on(HOST.report(pending.unwrap())).unwrap();
        assert_eq!(
            (report.status(), report.count(), report.stats().dispatches()),
            (Status::Complete, count, 2)
        );
        self.check_casts(&read(hits.hits(), count), true);
        self.check_nearest(&read(nearest.nearest(), count));
    }
}

fn level_3d() -> Vec<Body<Vec3>> {
    let rng = &mut Rng::with_seed(2);
    let (vertices, triangles) = terrain(20, 7.0, |at| at.x.sin() * at.y.cos());
    let shapes = [
        Shape3::mesh(&vertices, &triangles).unwrap(),
        hills(rng, 0.6).with_ground_depth(2.0).unwrap(),
        rock(rng, 3.0),
    ];
    shapes
        .map(|it| Body::new(&it).at(Pose::new(vector::<Vec3>(rng) * 9.0, Vec3::any_rotation(rng))))
        .to_vec()
}

fn level_2d() -> Vec<Body<Vec2>> {
    let ground = Body::new(&Shape2::half_space(Vec2::Y).unwrap()).at(Vec2::Y * -9.0);
    vec![Body::new(&Shape2::polyline(&spiral(), false).unwrap()), ground]
}

#[test]
fn a_hosts_shader_gets_the_cpus_answers() {
    Scene::new(level_3d(), Period::default()).check_all();
    Scene::new(level_2d(), Period::default()).check_all();
}

#[test]
fn it_does_in_space_that_repeats() {
    let ground = Body::new(&Shape3::half_space(Vec3::Y).unwrap()).at(Vec3::Y * -8.0);
    Scene::new(vec![ground], Period::new(vec3(13.0, 0.0, 11.0)).unwrap()).check_all();
}

#[test]
fn batches_of_spheres_and_points_get_them_too() {
    Scene::new(level_3d(), Period::default()).check_batches();
    Scene::new(level_2d(), Period::default()).check_batches();
}

#[test]
fn each_triangle_near_a_sphere_comes_once_with_the_weights_of_its_own_vertices() {
    let rng = &mut Rng::with_seed(3);
    let (vertices, triangles) = terrain(12, 4.0, |at| at.x.sin() * at.y.cos());
    for scale in [Vec3::ONE, vec3(-1.0, 0.5, 1.2)] {
        let mesh = Shape3::mesh(&vertices, &triangles).unwrap().scaled(scale).unwrap();
        let pose = Pose::new(vector(rng), Vec3::any_rotation(rng));
        let place = |vertex: Vec3| pose.position() + pose.rotation() * (vertex * scale);
        let corners = |part: usize| triangles[part].map(|it| place(vertices[it as usize]));
        let question = |_| Question {
            point: place(vector::<Vec3>(rng) * vec3(9.0, 2.0, 9.0)),
            radius: rng.f32(),
            ..PLAIN
        };
        let questions = Vec::from_iter((0..200).map(question));
        let Both { gpu: world, rows, .. } = &mut Both::new(&[Body::new(&mesh).at(pose)], &[], 0.0);

        let nearest: Vec<Nearest> = ask(Ask::Nearest, (&mut *world, &rows.source()), &questions);
        for found in nearest {
            let [a, b, c] = corners(found.part as usize);
            let weighted = jostle::glam::Mat3::from_cols(a, b, c) * found.barycentrics;
            assert!(weighted.distance(found.point) < 1e-4, "{found:?}");
        }
        let dot = Shape3::sphere(0.0).unwrap();
        let parts = Vec::from_iter(
            (0..triangles.len()).map(|it| Shape3::convex_hull(&corners(it)).unwrap()),
        );
        let tallies: Vec<Tally> =
            ask(Ask::Parts, (&mut *world, &BodySource::recorded()), &questions);
        for (question, tally) in questions.iter().zip(&tallies) {
            let gap = |part: &Shape3| {
                part.at(Vec3::ZERO).unwrap().distance(&dot.at(question.point).unwrap()).distance()
            };
            let near = Vec::from_iter(
                (0..).zip(&parts).filter(|(_, it)| gap(it) <= question.radius).map(|it| it.0),
            );
            assert_eq!(
                (tally.count, tally.sum_of_numbers),
                (near.len() as u32, near.iter().sum()),
                "{question:?}"
            );
            assert!(tally.error < 1e-4 && tally.status == COMPLETE, "{tally:?}");
        }
        assert!(tallies.iter().any(|tally| tally.count > 8));
    }
}

#[test]
fn a_query_that_is_invalid_out_of_budget_or_of_a_dropped_level_says_so() {
    let Scene { both: Both { gpu: mut world, rows, .. }, .. } =
        Scene::new(level_3d(), Period::default());
    let questions = [
        PLAIN,
        Question { budget: 3, ..PLAIN },
        Question { point: Vec3::NAN, ..PLAIN },
        Question { reach: -1.0, radius: -1.0, ..PLAIN },
    ];
    let statuses = |world: &mut GpuWorld3| {
        let hits = ask::<_, Hit>(Ask::Sphere, (&mut *world, &rows.source()), &questions);
        let nearest = ask::<_, Nearest>(Ask::Nearest, (&mut *world, &rows.source()), &questions);
        let near = ask::<_, Tally>(Ask::Bodies, (&mut *world, &rows.source()), &questions);
        Vec::from_iter((0..4).map(|k| [hits[k].status, nearest[k].status, near[k].status]))
    };
    assert_eq!(statuses(&mut world), [COMPLETE, OVER_LIMIT, INVALID, INVALID].map(|it| [it; 3]));
    world
        .record_level(&mut HOST.device.create_command_encoder(&Default::default()), &level_3d())
        .unwrap();
    assert_eq!(statuses(&mut world)[0], [UNFINISHED; 3]);

    world.set_shapes(&[]).unwrap();
    let layout = world.query_layout().unwrap();
    let error =
        HOST.submit(|it| world.record_queries(it, &BodySource::recorded(), &layout)).unwrap_err();
    assert_eq!((error.kind(), error.field()), (ErrorKind::InvalidInput, Some("bodies")));
}

/// The work of rays that go through a cube from each of its sides, by their direction.
fn work_by_direction(world: &mut GpuWorld3, bodies: &BodySource<'_, Vec3>) -> [u32; 6] {
    let rng = &mut Rng::with_seed(4);
    [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, Vec3::Z, -Vec3::Z].map(|direction| {
        let point = |_| (vector::<Vec3>(rng) * 20.0).reject_from(direction) - direction * 15.0;
        let questions =
            Vec::from_iter((0..300).map(point).map(|point| Question { point, direction, ..PLAIN }));
        ask::<_, Hit>(Ask::Ray, (&mut *world, bodies), &questions)
            .iter()
            .map(|hit| hit.subpart)
            .sum()
    })
}

fn assert_alike(work: [u32; 6]) {
    let [least, most] = [work.iter().min(), work.iter().max()].map(|it| f64::from(*it.unwrap()));
    assert!(most <= 1.5 * least && most <= 300.0 * 150.0, "{work:?}");
}

#[test]
fn rays_take_like_work_in_every_direction_however_the_bodies_move() {
    let rng = &mut Rng::with_seed(5);
    let mut scatter = || Vec::from_iter((0..10_000).map(|_| vector::<Vec3>(rng) * 20.0));
    let ball = Shape3::sphere(0.4).unwrap();
    let mut world = GpuWorld3::new(&HOST.gpu, std::slice::from_ref(&ball)).unwrap();
    let mut contacts = GpuContacts::new(&HOST.gpu).unwrap();
    // The second has the first's tree until that is seen to be useless.
    for positions in [HOST.storage(&scatter()), HOST.storage(&scatter())] {
        let bodies = BodySource::new(10_000, Column::new(&positions, 0, 12), 0);
        HOST.submit(|encoder| world.record(encoder, &bodies, &mut contacts)).unwrap();
        assert_alike(work_by_direction(&mut world, &BodySource::recorded()));
    }
    let cloud = Shape3::compound(scatter().into_iter().map(|at| (ball.clone(), at))).unwrap();
    HOST.submit(|encoder| world.record_level(encoder, &[Body::new(&cloud)])).unwrap();
    assert_alike(work_by_direction(&mut world, &BodySource::none()));
}

#[test]
fn a_fragment_shader_can_query() {
    const SHADER: &str = "
        @vertex
        fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4<f32> {
            return vec4(f32(corner / 2u) * 4.0 - 1.0, f32(corner % 2u) * 4.0 - 1.0, 0.0, 1.0);
        }
        @fragment
        fn name_body(@builtin(position) pixel: vec4<f32>) -> @location(0) u32 {
            return jostle_cast_ray(vec3(pixel.x, 9.0, 0.0), vec3(0.0, -1.0, 0.0), 20.0, jostle_everything()).body;
        }";
    let ball = |x: f32| Body::new(&Shape3::sphere(0.4).unwrap()).at(Vec3::X * x);
    let Both { gpu: mut world, rows, .. } = Both::new(&[ball(0.5), ball(3.5)], &[ball(1.5)], 0.0);
    let (device, layout) = (&HOST.device, world.query_layout().unwrap());
    let source = wgpu::ShaderSource::Wgsl((query_wgsl(0) + SHADER).into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let layouts = wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&layout)],
        ..Default::default()
    };
    let format = wgpu::TextureFormat::R32Uint;
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layouts)),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let size = wgpu::Extent3d { width: 4, height: 1, depth_or_array_layers: 1 };
    let target = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let pixels = HOST.storage(&[0_u32; 64]);
    HOST.submit(|encoder| {
        let queries = world.record_queries(encoder, &rows.source(), &layout).unwrap();
        let view = &target.create_view(&Default::default());
        let attachment = wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let color_attachments = &[Some(attachment)];
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments,
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &queries, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        let to = wgpu::TexelCopyBufferInfo { buffer: &pixels, layout: Default::default() };
        encoder.copy_texture_to_buffer(target.as_image_copy(), to, size);
    });
    assert_eq!(read::<u32>(&pixels, 4), [0, LEVEL, NO_BODY, 1]);
}

#[test]
fn the_sparks_bounce_as_on_the_cpu() {
    let mut sparks = Sparks::new(&HOST, 1500).unwrap();
    (0..110).try_for_each(|_| HOST.submit(|encoder| sparks.step(encoder))).unwrap();
    let verdict = pollster::block_on(sparks.verify(&HOST)).unwrap();
    assert!(!verdict.contains("with 0 bounces"), "{verdict}");
}
