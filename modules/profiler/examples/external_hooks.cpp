// Routes a library's external-profiler hooks into Weft. Libraries such as Jolt Physics declare a
// measurement class with a little storage, and leave its constructor and destructor to the host.
#include <weft/results.h>

#include <cstdio>
#include <cstring>

// ---- What the library has ----
namespace physics {

class Measurement {
  public:
    explicit Measurement(const char *name, uint32_t color = 0); // red is the lowest byte
    ~Measurement();
    Measurement(const Measurement &) = delete;
    Measurement &operator=(const Measurement &) = delete;

  private:
    alignas(16) unsigned char storage[64];
};

void step() {
    Measurement whole("step", 0x0080ff);
    for (int island = 0; island < 3; island++) {
        Measurement part("solve island");
    }
}

} // namespace physics

// ---- What the host adds ----
physics::Measurement::Measurement(const char *name, uint32_t color) {
    const uint32_t rgb = (color & 0xff) << 16 | (color & 0xff00) | (color >> 16 & 0xff);
    const weft_source source = {"physics", name, nullptr, nullptr, 0, rgb};
    const weft_zone zone = weft_zone_begin(&source);
    static_assert(sizeof zone <= sizeof storage);
    std::memcpy(storage, &zone, sizeof zone);
}

physics::Measurement::~Measurement() {
    weft_zone zone;
    std::memcpy(&zone, storage, sizeof zone);
    weft_zone_end(zone);
}

static bool print_call(void *, const weft_call *call) {
    std::printf("%*s%s #%06x\n", 2 * int(call->depth), "", call->source->name, call->source->style);
    return true;
}

int main() {
    if (weft_init(nullptr) != 0) {
        return 1;
    }
    physics::step();
    weft_frame();
    const int status = weft_frame_walk(0, print_call, nullptr);
    weft_shutdown();
    return status;
}
