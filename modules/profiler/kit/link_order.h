// A program that names the kit before its own Lua gets the kit's Lua for every function that both
// have, and its own for the rest.
#pragma once

#include <stdbool.h>

// False, with the error set, if the program was linked that way.
bool weft_kit_check_link_order(void);
