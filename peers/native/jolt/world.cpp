// A Jolt world with its default settings, whose step reports the time of its collision jobs.

#include "pose.h"

#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/PhysicsSystem.h>

#include <chrono>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

using namespace JPH;

struct BodyRecord {
    const Shape *shape;
    Pose pose;
    bool is_static;
};

struct Options {
    size_t max_manifolds;
    int threads;
    float gravity;
    float angular_damping;
    float margin;
};

struct Event {
    uint32 bodies[2];
    bool began;
};

namespace {

// A thread pool that adds up the wall time during which any collision job runs.
class TimedJobs final : public JobSystem {
public:
    // The thread that steps also runs jobs.
    explicit TimedJobs(int threads) : pool(cMaxPhysicsJobs, cMaxPhysicsBarriers, threads - 1) {}

    double TakeSeconds() {
        std::lock_guard lock(mutex);
        return std::chrono::duration<double>(std::exchange(total, {})).count();
    }

    JobHandle CreateJob(const char *name, ColorArg color, const JobFunction &job,
                        uint32 dependencies) override {
        if (!IsCollisionJob(name)) return pool.CreateJob(name, color, job, dependencies);
        auto timed = [this, job] {
            Enter();
            job();
            Leave();
        };
        return pool.CreateJob(name, color, timed, dependencies);
    }

    int GetMaxConcurrency() const override { return pool.GetMaxConcurrency(); }
    Barrier *CreateBarrier() override { return pool.CreateBarrier(); }
    void DestroyBarrier(Barrier *barrier) override { pool.DestroyBarrier(barrier); }
    void WaitForJobs(Barrier *barrier) override { pool.WaitForJobs(barrier); }

private:
    using Clock = std::chrono::steady_clock;

    static bool IsCollisionJob(std::string_view name) {
        return name == "UpdateBroadPhasePrepare" || name == "FindCollisions" ||
               name == "UpdateBroadPhaseFinalize" || name == "ContactRemovedCallbacks";
    }

    void Enter() {
        std::lock_guard lock(mutex);
        if (running++ == 0) start = Clock::now();
    }

    void Leave() {
        std::lock_guard lock(mutex);
        if (--running == 0) total += Clock::now() - start;
    }

    // A job calls these on the pool that made it, so never on this.
    void QueueJob(Job *) override {}
    void QueueJobs(Job **, uint) override {}
    void FreeJob(Job *) override {}

    JobSystemThreadPool pool;
    std::mutex mutex;
    int running = 0;
    Clock::time_point start;
    Clock::duration total{};
};

// Lists the manifolds that begin and end, from any thread.
struct Events final : ContactListener {
    std::vector<Event> list;
    std::atomic<size_t> count = 0;

    // At most, every manifold of the last step ends and every one of this step begins.
    explicit Events(size_t max_manifolds) : list(2 * max_manifolds) {}

    void Push(BodyID a, BodyID b, bool began) {
        size_t at = count.fetch_add(1, std::memory_order_relaxed);
        if (at < list.size()) list[at] = {{a.GetIndex(), b.GetIndex()}, began};
    }

    void OnContactAdded(const Body &a, const Body &b, const ContactManifold &,
                        ContactSettings &) override {
        Push(a.GetID(), b.GetID(), true);
    }

    void OnContactRemoved(const SubShapeIDPair &pair) override {
        Push(pair.GetBody1ID(), pair.GetBody2ID(), false);
    }
};

// Static and moving bodies each have a layer, and so a tree.
enum Layer : ObjectLayer { STATIC, MOVING, LAYERS };

struct Trees final : BroadPhaseLayerInterfaceTable {
    Trees() : BroadPhaseLayerInterfaceTable(LAYERS, LAYERS) {
        for (Layer layer : {STATIC, MOVING}) {
            MapObjectToBroadPhaseLayer(layer, BroadPhaseLayer(layer));
        }
    }
};

struct Pairings final : ObjectLayerPairFilterTable {
    Pairings() : ObjectLayerPairFilterTable(LAYERS) {
        for (Layer layer : {STATIC, MOVING}) EnableCollision(MOVING, layer);
    }
};

// More than a step takes from its stack for each manifold, and for all else.
constexpr uint BYTES_PER_MANIFOLD = 1200, BASE_BYTES = 32 << 20;

} // namespace

struct World {
    Trees trees;
    Pairings pairings;
    ObjectVsBroadPhaseLayerFilterTable tree_filter{trees, LAYERS, pairings, LAYERS};
    TempAllocatorImpl stack;
    TimedJobs jobs;
    Events events;
    PhysicsSystem system;

    World(uint max_manifolds, int threads)
        : stack(BASE_BYTES + BYTES_PER_MANIFOLD * max_manifolds), jobs(threads),
          events(max_manifolds) {}
};

// A body's place in `bodies` is its index from then on. Null if there are too many for Jolt.
extern "C" World *jolt_world_new(const BodyRecord *bodies, size_t count, const Options *options) {
    const auto [max_manifolds, threads, gravity, angular_damping, margin] = *options;
    if (count > BodyID::cMaxBodyIndex) return nullptr;
    if (max_manifolds > (UINT32_MAX - BASE_BYTES) / BYTES_PER_MANIFOLD) return nullptr;
    World *world = new World(max_manifolds, threads);
    PhysicsSystem &system = world->system;
    system.Init(count, 0, 2 * max_manifolds, max_manifolds, world->trees, world->tree_filter,
                world->pairings);
    PhysicsSettings settings;
    settings.mSpeculativeContactDistance = margin;
    settings.mAllowSleeping = false;
    system.SetPhysicsSettings(settings);
    system.SetGravity(Vec3(0, -gravity, 0));
    system.SetContactListener(&world->events);

    BodyInterface &interface = system.GetBodyInterfaceNoLock();
    std::vector<BodyID> ids;
    for (size_t i = 0; i < count; ++i) {
        const BodyRecord &body = bodies[i];
        BodyCreationSettings creation(body.shape, body.pose.Position(), body.pose.Rotation(),
                                      body.is_static ? EMotionType::Static : EMotionType::Dynamic,
                                      body.is_static ? STATIC : MOVING);
        creation.mAngularDamping = angular_damping;
        ids.push_back(interface.CreateBodyWithID(BodyID(i), creation)->GetID());
    }
    BodyInterface::AddState state = interface.AddBodiesPrepare(ids.data(), count);
    interface.AddBodiesFinalize(ids.data(), count, state, EActivation::Activate);
    system.OptimizeBroadPhase();
    return world;
}

extern "C" void jolt_world_free(World *world) { delete world; }

extern "C" Pose jolt_world_pose(const World *world, uint32 body) {
    Vec3 position;
    Quat q;
    world->system.GetBodyInterfaceNoLock().GetPositionAndRotation(BodyID(body), position, q);
    return {{position.GetX(), position.GetY(), position.GetZ()},
            {q.GetX(), q.GetY(), q.GetZ(), q.GetW()}};
}

// Puts a body at rest at a pose.
extern "C" void jolt_world_place(World *world, uint32 body, const Pose *pose) {
    world->system.GetBodyInterfaceNoLock().SetPositionRotationAndVelocity(
        BodyID(body), pose->Position(), pose->Rotation(), Vec3::sZero(), Vec3::sZero());
}

// Gives the seconds spent on collisions, and events that last until the next step. The time is
// negative if Jolt ran out of room and dropped contacts.
extern "C" double jolt_world_step(World *world, float seconds, const Event **events,
                                  size_t *event_count) {
    world->events.count = 0;
    EPhysicsUpdateError error = world->system.Update(seconds, 1, &world->stack, &world->jobs);
    *events = world->events.list.data();
    *event_count = min(world->events.count.load(), world->events.list.size());
    return error == EPhysicsUpdateError::None ? world->jobs.TakeSeconds() : -1;
}
