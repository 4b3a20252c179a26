// The fates that need C++.
#include <weft/weft.hpp>

#include <cstdlib>
#include <stdexcept>

extern "C" void throw_uncaught() {
    WEFT_ZONE("game", "doomed");
    throw std::out_of_range("no such level");
}

extern "C" void throw_number() {
    throw 42;
}

extern "C" void abort_while_catching() {
    try {
        throw_uncaught();
    } catch (const std::exception &) {
        std::abort();
    }
}

extern "C" void fault_in_lambda() {
    int *volatile wild = reinterpret_cast<int *>(16);
    const auto fault = [&]() __attribute__((noinline)) {
        *wild = 1;
    };
    fault();
}
