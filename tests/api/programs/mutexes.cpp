// <weft/weft.hpp>: its zones and mutexes, with the standard library's guards and exceptions.
// It leaves mutexes.weft behind.
#include <weft/results.h>
#include <weft/weft.hpp>

#include <condition_variable>
#include <cstdio>
#include <thread>

static weft::mutex made_before_init("global");

static void lock_every_way() {
    weft::shared_mutex shared("shared");
    weft::timed_mutex timed("timed");
    weft::recursive_mutex recursive("recursive");
    const weft::lock_guard guard(made_before_init);
    const std::shared_lock reader(shared);
    const std::scoped_lock both(timed, recursive);
    const std::lock_guard again(recursive);
    std::thread([&] {
        std::printf("%d %d %d\n", made_before_init.try_lock(),
                    timed.try_lock_for(std::chrono::microseconds(1)),
                    std::shared_lock(shared, std::try_to_lock).owns_lock());
    }).join();
}

static void throw_through_zones() {
    try {
        const weft::zone outer("c", "outer");
        WEFT_LABEL_ZONE(outer.handle(), "label");
        WEFT_ZONE("c", "inner");
        throw 1;
    } catch (int) {
        std::unique_lock lock(made_before_init);
        std::condition_variable_any().wait_for(lock, std::chrono::microseconds(1));
    }
}

int main() {
    weft_init(nullptr);
    lock_every_way();
    throw_through_zones();
    weft_collect();
    weft_status status = {};
    weft_status_get(&status);
    std::printf("%d zones, %d problems\n", int(status.zones_kept), int(status.problems));
    weft_save("mutexes.weft");
    weft_shutdown();
}
