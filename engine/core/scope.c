// Named scopes.
#include "engine/core/scope.h"

#include "engine/trace.h"

void scope_run(const char *name, scope_function *function, void *context) {
    TRACE_BEGIN_NAMED(zone, "game", name);
    function(context);
    TRACE_END(zone);
}
