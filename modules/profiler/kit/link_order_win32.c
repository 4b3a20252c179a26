// On Windows, Weft is built for the program's own Lua, and brings no other.
#include "kit/link_order.h"

bool weft_kit_check_link_order(void) {
    return true;
}
