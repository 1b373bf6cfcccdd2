// Rays at one triangle mesh, through Embree. `src/native/embree.rs` declares these functions.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <embree4/rtcore.h>

struct Ray {
    float origin[3];
    float motion[3];
};

// Null if Embree fails.
extern "C" RTCScene embree_scene_new(const float *vertices, size_t vertex_count,
                                     const uint32_t *triangles, size_t triangle_count,
                                     RTCBuildQuality quality) {
    // Never released, as it must outlive every scene.
    static RTCDevice device = rtcNewDevice(nullptr);
    if (device == nullptr) return nullptr;
    RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    auto fill = [mesh](RTCBufferType type, RTCFormat format, const void *triples, size_t count) {
        const size_t stride = 3 * sizeof(float);
        void *buffer = rtcSetNewGeometryBuffer(mesh, type, 0, format, stride, count);
        if (buffer != nullptr) std::memcpy(buffer, triples, stride * count);
    };
    fill(RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, vertices, vertex_count);
    fill(RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, triangles, triangle_count);
    rtcSetGeometryBuildQuality(mesh, quality);
    rtcCommitGeometry(mesh);

    RTCScene scene = rtcNewScene(device);
    rtcSetSceneBuildQuality(scene, quality);
    rtcAttachGeometry(scene, mesh);
    rtcCommitScene(scene);
    if (rtcGetDeviceError(device) != RTC_ERROR_NONE) {
        rtcReleaseScene(scene);
        scene = nullptr;
    }
    rtcReleaseGeometry(mesh);
    return scene;
}

extern "C" void embree_scene_free(RTCScene scene) { rtcReleaseScene(scene); }

// Gives the share of each ray's motion before its first hit, or infinity.
extern "C" void embree_cast_rays(RTCScene scene, const Ray *rays, float *answers, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        RTCRayHit query;
        query.ray = {rays[i].origin[0], rays[i].origin[1], rays[i].origin[2], /* tnear */ 0,
                     rays[i].motion[0], rays[i].motion[1], rays[i].motion[2], /* time */ 0,
                     /* tfar */ 1,      /* mask */ ~0u,    /* id */ 0,        /* flags */ 0};
        query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
        rtcIntersect1(scene, &query);
        answers[i] = query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? INFINITY : query.ray.tfar;
    }
}
