// A library with Jolt's hooks, and a mark of Tracy's. NAME tells one build of it from another.
#include "jolt_like.hpp"

#ifndef NAME
#define NAME "A"
#endif

#ifdef JPH_SHARED_LIBRARY
void (*JPH::ProfileStartMeasurement)(const char *, uint32_t, uint8_t *) = [](auto...) {};
void (*JPH::ProfileEndMeasurement)(uint8_t *) = [](uint8_t *) {};
#define ZoneScopedN(name)
#else
#include <tracy/Tracy.hpp>
#endif

extern "C" void step_physics();

void step_physics() {
    ZoneScopedN("library");
    const JPH::ExternalProfileMeasurement whole("void JPH::System" NAME "::Update(float)");
    for (uint32_t i = 0; i < 4; i++) {
        char name[] = "job 0";
        name[4] = static_cast<char>('0' + i % 2);
        const JPH::ExternalProfileMeasurement job(name);
        // Red is lowest, and one name comes in two colours.
        const JPH::ExternalProfileMeasurement part("solve", i ? 0xff0080ff : 0xff0000ff);
    }
}
