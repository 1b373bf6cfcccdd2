// Jolt's shapes, with its default convex radius. Each function gives a counted reference, or null.

#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/RegisterTypes.h>

using namespace JPH;

static const Shape *Create(const ShapeSettings &settings) {
    Shape::ShapeResult result = settings.Create();
    if (!result.IsValid()) return nullptr;
    result.Get()->AddRef();
    return result.Get();
}

// Must run once, before any other function.
extern "C" void jolt_start() {
    RegisterDefaultAllocator();
    Factory::sInstance = new Factory();
    RegisterTypes();
}

extern "C" const Shape *jolt_sphere(float radius) { return Create(SphereShapeSettings(radius)); }

extern "C" const Shape *jolt_box(float x, float y, float z) {
    return Create(BoxShapeSettings(Vec3(x, y, z)));
}

extern "C" const Shape *jolt_capsule(float radius, float half_height) {
    return Create(CapsuleShapeSettings(half_height, radius));
}

extern "C" const Shape *jolt_cylinder(float radius, float half_height) {
    return Create(CylinderShapeSettings(half_height, radius));
}

extern "C" const Shape *jolt_hull(const Float3 *points, size_t count) {
    Array<Vec3> wide;
    for (size_t i = 0; i < count; ++i) wide.emplace_back(points[i]);
    return Create(ConvexHullShapeSettings(wide));
}

extern "C" const Shape *jolt_mesh(const Float3 *vertices, size_t vertex_count,
                                  const uint32 (*triangles)[3], size_t triangle_count) {
    IndexedTriangleList list;
    for (size_t i = 0; i < triangle_count; ++i) {
        list.emplace_back(triangles[i][0], triangles[i][1], triangles[i][2]);
    }
    return Create(MeshShapeSettings(VertexList(vertices, vertices + vertex_count), list));
}

// Of `count` rows of `count` heights, with its first sample at the origin.
extern "C" const Shape *jolt_height_field(const float *heights, uint32 count, float spacing) {
    return Create(HeightFieldShapeSettings(heights, Vec3::sZero(), Vec3(spacing, 1, spacing), count));
}

extern "C" void jolt_shape_free(const Shape *shape) { shape->Release(); }
