// What Jolt's header declares when it is built with JPH_EXTERNAL_PROFILE.
#pragma once

#include <cstdint>

namespace JPH {

#ifdef JPH_SHARED_LIBRARY
extern void (*ProfileStartMeasurement)(const char *name, uint32_t color, uint8_t *storage);
extern void (*ProfileEndMeasurement)(uint8_t *storage);
#endif

class alignas(16) ExternalProfileMeasurement {
  public:
#ifdef JPH_SHARED_LIBRARY
    explicit ExternalProfileMeasurement(const char *name, uint32_t color = 0) {
        ProfileStartMeasurement(name, color, storage);
    }
    ~ExternalProfileMeasurement() {
        ProfileEndMeasurement(storage);
    }
#else
    explicit ExternalProfileMeasurement(const char *name, uint32_t color = 0);
    ~ExternalProfileMeasurement();
#endif

  private:
    [[maybe_unused]] uint8_t storage[64];
};

} // namespace JPH
