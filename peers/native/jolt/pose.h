// The pose that crosses the C interface. `src/native/jolt` declares that interface.

#pragma once

#include <Jolt/Jolt.h>

struct Pose {
    JPH::Float3 position;
    float rotation[4];

    JPH::Vec3 Position() const { return JPH::Vec3(position); }
    JPH::Quat Rotation() const { return {rotation[0], rotation[1], rotation[2], rotation[3]}; }
};
