// Named scopes: a game hands the engine a function and its name, and needs no trace marks.
#pragma once

typedef void scope_function(void *context);

// Calls `function` now. A profile shows it under `name`, in the channel "game".
void scope_run(const char *name, scope_function *function, void *context);
