// Weft for C++17: zones named at run time as objects, and standard mutexes that record themselves.
// The macros of <weft/weft.h> work in C++ as they are.
#ifndef WEFT_WEFT_HPP
#define WEFT_WEFT_HPP

#include "weft.h"

#include <chrono>
#include <mutex>
#include <shared_mutex>

// Always inlined, so that a build with Weft disabled has no symbol of these.
#ifdef __GNUC__
#define WEFT_MEMBER_ __attribute__((always_inline))
#else
#define WEFT_MEMBER_
#endif

namespace weft {

// As a default argument, it is the place of the call.
struct place {
    WEFT_MEMBER_ place(const char *in_file = __builtin_FILE(),
                       int at_line = __builtin_LINE()) noexcept
        : file(in_file), line(at_line) {
    }
    const char *file;
    int line;
};

// A zone that ends with the object. WEFT_ZONE is cheaper where the names are constants.
class zone {
  public:
    WEFT_MEMBER_ zone(const char *channel, const char *name, uint32_t style = 0,
                      place where = {}) noexcept
        : begun() {
        const weft_source source = {channel, name, where.file, nullptr, uint32_t(where.line),
                                    style};
        begun = weft_zone_begin(&source);
    }
    WEFT_MEMBER_ ~zone() {
        weft_zone_end(begun);
    }
    zone(const zone &) = delete;
    zone &operator=(const zone &) = delete;

    // For WEFT_LABEL_ZONE and WEFT_VALUE_ZONE.
    WEFT_MEMBER_ weft_zone handle() const noexcept {
        return begun;
    }

  private:
    weft_zone begun;
};

// Wraps any standard mutex, and has the members that it has. It may be a global, and works with
// the standard guards and std::condition_variable_any.
template <class Mutex> class lockable {
  public:
    WEFT_MEMBER_ explicit lockable(const char *name) : inner(), id(weft_lock_create(name)) {
    }

    WEFT_MEMBER_ void lock(place where = {}) {
        weft_lock_wait(id);
        inner.lock();
        taken(true, false, where);
    }
    WEFT_MEMBER_ bool try_lock(place where = {}) {
        return taken(inner.try_lock(), false, where);
    }
    template <class Duration>
    WEFT_MEMBER_ bool try_lock_for(const Duration &limit, place where = {}) {
        weft_lock_wait(id);
        return taken(inner.try_lock_for(limit), false, where);
    }
    template <class Time> WEFT_MEMBER_ bool try_lock_until(const Time &limit, place where = {}) {
        weft_lock_wait(id);
        return taken(inner.try_lock_until(limit), false, where);
    }
    WEFT_MEMBER_ void unlock() {
        weft_lock_released(id);
        inner.unlock();
    }

    WEFT_MEMBER_ void lock_shared(place where = {}) {
        weft_lock_wait(id);
        inner.lock_shared();
        taken(true, true, where);
    }
    WEFT_MEMBER_ bool try_lock_shared(place where = {}) {
        return taken(inner.try_lock_shared(), true, where);
    }
    template <class Duration>
    WEFT_MEMBER_ bool try_lock_shared_for(const Duration &limit, place where = {}) {
        weft_lock_wait(id);
        return taken(inner.try_lock_shared_for(limit), true, where);
    }
    template <class Time>
    WEFT_MEMBER_ bool try_lock_shared_until(const Time &limit, place where = {}) {
        weft_lock_wait(id);
        return taken(inner.try_lock_shared_until(limit), true, where);
    }
    WEFT_MEMBER_ void unlock_shared() {
        weft_lock_released(id);
        inner.unlock_shared();
    }

  private:
    WEFT_MEMBER_ bool taken(bool success, bool shared, place where) noexcept {
        if (success) {
            weft_lock_acquired_at(id, shared, where.file, where.line);
        } else {
            weft_lock_failed(id);
        }
        return success;
    }

    Mutex inner;
    weft_lock id;
};

using mutex = lockable<std::mutex>;
using recursive_mutex = lockable<std::recursive_mutex>;
using timed_mutex = lockable<std::timed_mutex>;
using shared_mutex = lockable<std::shared_mutex>;

// As std::lock_guard, but the place recorded is the caller's and not the standard library's.
template <class Mutex> class lock_guard {
  public:
    WEFT_MEMBER_ explicit lock_guard(lockable<Mutex> &to_hold, place where = {}) : held(to_hold) {
        held.lock(where);
    }
    WEFT_MEMBER_ ~lock_guard() {
        held.unlock();
    }
    lock_guard(const lock_guard &) = delete;
    lock_guard &operator=(const lock_guard &) = delete;

  private:
    lockable<Mutex> &held;
};

} // namespace weft

#undef WEFT_MEMBER_

#endif
