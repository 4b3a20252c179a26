// Loads libmicrohttpd, and keeps it for the life of the process.
#ifdef WEFT_WITH_MICROHTTPD

#include "remote/microhttpd.h"

#include "base/error.h"
#include "base/os.h"
#include "remote/server_system.h"

#include <string.h>

weft_http_functions weft_http;

// Only pointers of one type may be compared. Nothing is evaluated, so nothing is linked.
#define HTTP_TYPE_CHECK(name) _Static_assert(sizeof(weft_http.name == &MHD_##name), #name);
WEFT_HTTP_FUNCTIONS(HTTP_TYPE_CHECK)

static bool find_http_functions(void) {
    void *library = weft_http_library_open();
    if (!library) {
        return false;
    }
#define HTTP_FUNCTION_PLACE(name) {"MHD_" #name, &weft_http.name},
    const struct {
        const char *name;
        void *place;
    } wanted[] = {WEFT_HTTP_FUNCTIONS(HTTP_FUNCTION_PLACE)};
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        void *found = weft_http_library_find(library, wanted[i].name);
        if (!found) {
            return weft_fail("cannot serve: libmicrohttpd has no %s; install 0.9.71 or later",
                             wanted[i].name);
        }
        memcpy(wanted[i].place, &found, sizeof found);
    }
    if (weft_http.is_feature_supported(MHD_FEATURE_UPGRADE) != MHD_YES) {
        return weft_fail("cannot serve: libmicrohttpd was built with --disable-httpupgrade, and "
                         "the viewer needs a WebSocket");
    }
    return true;
}

bool weft_http_load(void) {
    static weft_mutex lock = WEFT_MUTEX_INIT;
    static bool loaded;
    weft_mutex_lock(&lock);
    loaded = loaded || find_http_functions();
    const bool result = loaded;
    weft_mutex_unlock(&lock);
    return result;
}

#else
typedef int weft_http_is_left_out; // a file may not be empty
#endif
