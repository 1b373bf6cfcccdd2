// Queries on two shapes, in batches. Each answer is one number, and infinity for a miss.

#include "pose.h"

#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/ManifoldBetweenTwoFaces.h>
#include <Jolt/Physics/Collision/RayCast.h>

using namespace JPH;

struct Sample {
    Pose a;
    Pose b;
    Float3 motion;
};

namespace {

const Vec3 UNSCALED = Vec3::sReplicate(1);

Mat44 CenterOfMass(const Shape *shape, const Pose &pose) {
    Mat44 origin = Mat44::sRotationTranslation(pose.Rotation(), pose.Position());
    return origin.PreTranslated(shape->GetCenterOfMass());
}

// Makes a manifold of at most four points from each hit, with the routines of Jolt's own step.
struct Manifolds final : CollideShapeCollector {
    float margin;
    float distance = INFINITY;

    explicit Manifolds(float margin) : margin(margin) {}

    void AddHit(const CollideShapeResult &hit) override {
        ContactPoints on_first, on_second;
        ManifoldBetweenTwoFaces(hit.mContactPointOn1, hit.mContactPointOn2, hit.mPenetrationAxis,
                                Square(margin), hit.mShape1Face, hit.mShape2Face, on_first,
                                on_second);
        if (on_first.size() > 4) {
            PruneContactPoints(hit.mPenetrationAxis.Normalized(), on_first, on_second);
        }
        distance = min(distance, -hit.mPenetrationDepth);
    }
};

} // namespace

// Gives the least signed distance.
extern "C" void jolt_manifolds(const Shape *a, const Shape *b, float margin, const Sample *samples,
                               float *answers, size_t count) {
    CollideShapeSettings settings;
    settings.mCollectFacesMode = ECollectFacesMode::CollectFaces;
    settings.mMaxSeparationDistance = margin;
    for (size_t i = 0; i < count; ++i) {
        Manifolds manifolds(margin);
        // Jolt's direct route to a mesh has the mesh second.
        CollisionDispatch::sCollideShapeVsShape(b, a, UNSCALED, UNSCALED,
                                                CenterOfMass(b, samples[i].b),
                                                CenterOfMass(a, samples[i].a), {}, {}, settings,
                                                manifolds);
        answers[i] = manifolds.distance;
    }
}

// Gives the share of b's motion before it touches a, which is at the origin.
extern "C" void jolt_cast_shapes(const Shape *a, const Shape *b, const Sample *samples,
                                 float *answers, size_t count) {
    ShapeCastSettings settings;
    for (size_t i = 0; i < count; ++i) {
        ShapeCast cast(b, UNSCALED, CenterOfMass(b, samples[i].b), Vec3(samples[i].motion));
        ClosestHitCollisionCollector<CastShapeCollector> first;
        CollisionDispatch::sCastShapeVsShapeLocalSpace(cast, settings, a, UNSCALED, {},
                                                       Mat44::sIdentity(), {}, {}, first);
        answers[i] = first.HadHit() ? first.mHit.mFraction : INFINITY;
    }
}

// The same for a ray from b's position.
extern "C" void jolt_cast_rays(const Shape *a, const Sample *samples, float *answers,
                               size_t count) {
    for (size_t i = 0; i < count; ++i) {
        RayCast ray(samples[i].b.Position(), Vec3(samples[i].motion));
        RayCastResult hit;
        answers[i] = a->CastRay(ray, {}, hit) ? hit.mFraction : INFINITY;
    }
}
