// jolt_hooks.h for MinGW.
#include "compat/hooks/jolt_hooks.h"

WEFT_JOLT_MEMBERS(extern, 1)
WEFT_JOLT_MEMBERS(extern, 2)
