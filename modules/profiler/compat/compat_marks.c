// Other profilers' variables, spans, categories, fibers, flows and locks.
#include "compat/compat_names.h"
#include "compat/compat_start.h"

#include "base/os.h"
#include "base/text.h"

#include <stdio.h>

// ---- Variables -------------------------------------------------------------------------------

static double add_to_variable(weft_compat_name_ *variable, double amount) {
    double before = atomic_load(&variable->value);
    while (!atomic_compare_exchange_weak(&variable->value, &before, before + amount)) {
    }
    return before + amount;
}

weft_compat_name_ *weft_compat_variable_(const char *name, uint32_t style) {
    const weft_source source = {.name = name, .style = style};
    return weft_compat_name_of(WEFT_COMPAT_VARIABLE, &source, 0);
}

weft_compat_name_ *weft_compat_property_(weft_compat_name_ **known, const char *name,
                                         double first_value, bool is_reset) {
    _Atomic(weft_compat_name_ *) *kept = (_Atomic(weft_compat_name_ *) *)known;
    weft_compat_name_ *variable = atomic_load(kept);
    if (variable) {
        return variable;
    }
    variable = weft_compat_variable_(name, WEFT_STEP);
    if (!atomic_exchange(&variable->has_first_value, true)) {
        add_to_variable(variable, first_value); // as another thread may have added already
        atomic_store(&variable->reset_value, first_value);
        atomic_store(&variable->is_reset, is_reset);
        weft_compat_name_list(variable);
    }
    atomic_store(kept, variable);
    return variable;
}

// A variable's `id` has the bits in which its style differs from its site's, which never changes.
void weft_compat_style_(const char *name, uint32_t style) {
    weft_compat_name_ *variable = weft_compat_variable_(name, style);
    atomic_store_explicit(&variable->id, style ^ variable->site.source.style, memory_order_relaxed);
}

static void plot_variable(weft_compat_name_ *variable, double value) {
    weft_compat_start();
    const uint32_t change = (uint32_t)atomic_load_explicit(&variable->id, memory_order_relaxed);
    if (change) {
        weft_source restyled = variable->site.source;
        restyled.style ^= change;
        weft_mark(WEFT_MARK_PLOT, &restyled, value);
    } else {
        weft_mark_(WEFT_MARK_PLOT, &variable->site, value);
    }
}

double weft_compat_update_(weft_compat_name_ *variable, weft_compat_change_ change, double value) {
    if (change == WEFT_COMPAT_ADD_ || change == WEFT_COMPAT_ADD_LATER_) {
        value = add_to_variable(variable, value);
    } else if (change == WEFT_COMPAT_SET_ || change == WEFT_COMPAT_SET_LATER_) {
        atomic_store_explicit(&variable->value, value, memory_order_relaxed);
    }
    switch (change) {
    case WEFT_COMPAT_SET_:
    case WEFT_COMPAT_ADD_:
        atomic_store_explicit(&variable->is_unplotted, false, memory_order_relaxed);
        plot_variable(variable, value);
        return value;
    case WEFT_COMPAT_SET_LATER_:
    case WEFT_COMPAT_ADD_LATER_:
        atomic_store_explicit(&variable->is_unplotted, true, memory_order_release);
        weft_compat_name_list(variable);
        return value;
    case WEFT_COMPAT_READ_:
        break;
    }
    return atomic_load(&variable->value);
}

void weft_compat_follow_(weft_compat_name_ *variable, const void *address, size_t size) {
    if (!weft_compat_name_is_shared(variable)) {
        atomic_store(&variable->followed, NULL);
        atomic_store(&variable->follows_32_bits, size == sizeof(int32_t));
        atomic_store(&variable->followed, address);
        weft_compat_name_list(variable);
    }
}

void weft_compat_sample_(void) {
    for (weft_compat_name_ *variable = weft_compat_first_listed(WEFT_COMPAT_VARIABLE); variable;
         variable = atomic_load(&variable->next_listed)) {
        const void *followed = atomic_load(&variable->followed);
        if (followed) {
            const double value = atomic_load(&variable->follows_32_bits)
                                     ? atomic_load((const _Atomic int32_t *)followed)
                                     : (double)atomic_load((const _Atomic int64_t *)followed);
            weft_compat_update_(variable, WEFT_COMPAT_SET_, value);
        }
    }
}

void weft_compat_snapshot_(void) {
    for (weft_compat_name_ *variable = weft_compat_first_listed(WEFT_COMPAT_VARIABLE); variable;
         variable = atomic_load(&variable->next_listed)) {
        if (atomic_exchange(&variable->is_unplotted, false)) {
            plot_variable(variable, atomic_load(&variable->value));
        }
    }
}

void weft_compat_reset_(void) {
    for (weft_compat_name_ *variable = weft_compat_first_listed(WEFT_COMPAT_VARIABLE); variable;
         variable = atomic_load(&variable->next_listed)) {
        if (atomic_load(&variable->is_reset)) {
            weft_compat_update_(variable, WEFT_COMPAT_SET_LATER_,
                                atomic_load(&variable->reset_value));
        }
    }
}

// ---- Spans, categories and fibers ------------------------------------------------------------

uint32_t weft_compat_span_(const char *name, uint32_t color) {
    const weft_source source = {.name = name, .style = (color & 0xffffff) | WEFT_PROCESS};
    return weft_compat_name_number(weft_compat_name_of(WEFT_COMPAT_SPAN, &source, 0));
}

void weft_compat_span_mark_(uint32_t span, bool ends) {
    const weft_compat_name_ *name = weft_compat_span_numbered(span);
    if (name) {
        char text[WEFT_COMPAT_TEXT_SIZE_];
        snprintf(text, sizeof text, "%.1000s%s", name->site.source.name, ends ? " (end)" : "");
        weft_compat_mark_(WEFT_MARK_INSTANT, text, name->site.source.style, 0);
    }
}

void weft_compat_categorize_(const char *channel, const char *category) {
    const weft_source source = {.channel = channel, .name = category};
    weft_compat_name_list(weft_compat_name_of(WEFT_COMPAT_CATEGORY, &source, 0));
}

void weft_compat_switch_category_(const char *category, bool on) {
    weft_compat_start();
    for (weft_compat_name_ *member = weft_compat_first_listed(WEFT_COMPAT_CATEGORY); member;
         member = atomic_load(&member->next_listed)) {
        if (category && strcmp(member->site.source.name, category) == 0) {
            weft_channel_set_policy(member->site.source.channel,
                                    on ? WEFT_ON_BY_DEFAULT : WEFT_OFF_BY_DEFAULT);
        }
    }
}

WEFT_OUT_OF_LINE void weft_compat_fiber_enter_(const char *name, int group) {
    weft_compat_start();
    weft_compat_name_ *known =
        weft_compat_name_of(WEFT_COMPAT_FIBER, &(weft_source){.name = name}, (uintptr_t)name);
    // A fiber runs on one thread at a time, so none races to make it.
    weft_fiber fiber = {atomic_load(&known->id)};
    if (!fiber.id) {
        fiber = weft_fiber_create(known->site.source.name, group);
        atomic_store(&known->id, fiber.id);
    }
    weft_fiber_enter(fiber);
}

// ---- Flows -----------------------------------------------------------------------------------

enum { FLOW_SET_BITS = 12, FLOW_WAYS = 8 };

// The flows that the program has numbered. Each set keeps its latest, newest first.
typedef struct numbered_flow {
    uint64_t number;
    weft_flow flow;
} numbered_flow;

static numbered_flow numbered_flows[1 << FLOW_SET_BITS][FLOW_WAYS];
static weft_mutex numbered_flows_lock = WEFT_MUTEX_INIT;

static numbered_flow *flow_set_of(uint64_t number) {
    return numbered_flows[number * 0x9e3779b97f4a7c15u >> (64 - FLOW_SET_BITS)];
}

void weft_compat_flow_begin_(uint64_t id, const char *name) {
    weft_compat_start();
    const numbered_flow begun = {id, weft_flow_begin(name)};
    numbered_flow *set = flow_set_of(id);
    weft_mutex_lock(&numbered_flows_lock);
    memmove(set + 1, set, (FLOW_WAYS - 1) * sizeof *set);
    set[0] = begun;
    weft_mutex_unlock(&numbered_flows_lock);
}

void weft_compat_flow_end_(uint64_t id) {
    const numbered_flow *set = flow_set_of(id);
    weft_flow flow = {0};
    weft_mutex_lock(&numbered_flows_lock);
    for (size_t i = 0; i < FLOW_WAYS && !flow.id; i++) {
        flow = set[i].number == id ? set[i].flow : flow;
    }
    weft_mutex_unlock(&numbered_flows_lock);
    if (flow.id) {
        weft_flow_end(flow);
    }
}

// ---- Locks -----------------------------------------------------------------------------------

// Set in `users` while the name changes. A user that meets it waits, which takes nanoseconds.
#define LOCK_IS_RENAMED (UINT64_C(1) << 63)

void weft_compat_lock_name_(weft_compat_lock_ *lock, const char *name, size_t size) {
    char text[WEFT_COMPAT_TEXT_SIZE_];
    const weft_lock named = weft_lock_create(weft_compat_copy_(text, name, size));
    _Atomic uint64_t *users = (_Atomic uint64_t *)&lock->users;
    if (atomic_compare_exchange_strong(users, &(uint64_t){0}, LOCK_IS_RENAMED)) {
        atomic_store((_Atomic uint64_t *)&lock->id, named.id);
        atomic_fetch_and(users, ~LOCK_IS_RENAMED);
    }
}

void weft_compat_lock_step_(weft_compat_lock_ *lock, weft_compat_step_ step) {
    weft_compat_start();
    _Atomic uint64_t *users = (_Atomic uint64_t *)&lock->users;
    if (step == WEFT_COMPAT_WAITS_ || step == WEFT_COMPAT_TRIED_AND_HOLDS_ ||
        step == WEFT_COMPAT_TRIED_AND_SHARES_) {
        for (uint64_t seen = atomic_fetch_add(users, 1); seen & LOCK_IS_RENAMED;) {
            seen = atomic_load(users);
        }
    }
    const weft_lock marked = {atomic_load((_Atomic uint64_t *)&lock->id)};
    if (step == WEFT_COMPAT_WAITS_) {
        weft_lock_wait(marked);
    } else if (step == WEFT_COMPAT_TRIED_AND_FAILED_) {
        weft_lock_failed(marked);
    } else if (step == WEFT_COMPAT_RELEASES_) {
        weft_lock_released(marked);
        atomic_fetch_sub(users, 1);
    } else {
        const bool shares = step == WEFT_COMPAT_SHARES_ || step == WEFT_COMPAT_TRIED_AND_SHARES_;
        weft_lock_acquired_at(marked, shares, NULL, 0);
    }
}
