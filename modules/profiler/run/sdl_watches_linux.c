// SDL gives each event to the program's filter and watches before it can be polled. These stand in
// front of them, and keep back what is typed in the console.
#include "base/os.h"
#include "run/hooks.h"
#include "run/sdl.h"

#include <SDL.h>

enum { MOST_LISTENERS = 64 }; // any more see every event

typedef struct listener {
    SDL_EventFilter call;
    void *context;
} listener;

// None is ever changed, so SDL may be calling one on any thread.
static struct {
    weft_mutex lock;
    listener items[MOST_LISTENERS];
    size_t count;
} listeners = {.lock = WEFT_MUTEX_INIT};

static int pass_to_listener(void *context, SDL_Event *event) {
    const listener *own = context;
    return weft_run_sdl_is_typed(event) ? 1 : own->call(own->context, event);
}

// What to give SDL. It is the same each time that it is asked for.
static listener stand_in_for(const void *real, listener own) {
    if (!own.call || !weft_run_is_sdl2_call(real)) {
        return own;
    }
    size_t at = 0;
    weft_mutex_lock(&listeners.lock);
    while (at < listeners.count &&
           (listeners.items[at].call != own.call || listeners.items[at].context != own.context)) {
        at++;
    }
    if (at == listeners.count && at < MOST_LISTENERS) {
        listeners.items[listeners.count++] = own;
    }
    weft_mutex_unlock(&listeners.lock);
    return at < MOST_LISTENERS ? (listener){pass_to_listener, &listeners.items[at]} : own;
}

// SDL 3's gives a result, which passes through.
#define HOOK_LISTENER(name)                                                                 \
    WEFT_RUN_HOOK(int, name, (SDL_EventFilter call, void *context), (call, context)) {      \
        const listener given = stand_in_for((const void *)real, (listener){call, context}); \
        return real(given.call, given.context);                                             \
    }
HOOK_LISTENER(SDL_AddEventWatch)
HOOK_LISTENER(SDL_DelEventWatch)
HOOK_LISTENER(SDL_SetEventFilter)

// SDL 1.2's takes no arguments, and returns the filter.
WEFT_RUN_HOOK(uintptr_t, SDL_GetEventFilter, (SDL_EventFilter * call, void **context),
              (call, context)) {
    if (!weft_run_is_sdl2_call((const void *)real)) {
        return real(call, context);
    }
    listener found = {0};
    const uintptr_t result = real(&found.call, &found.context);
    found = found.call == pass_to_listener ? *(const listener *)found.context : found;
    if (call) {
        *call = found.call;
    }
    if (context) {
        *context = found.context;
    }
    return result;
}
