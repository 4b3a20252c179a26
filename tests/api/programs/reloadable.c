// A game library. Every string that it gives Weft goes away when it is unloaded.
#include <weft/weft.h>

weft_zone play(void);

weft_zone play(void) {
    weft_thread_name("named by the library");
    WEFT_PLOT("library plot", 1);
    weft_lock_acquired(weft_lock_create("library lock"));
    { WEFT_ZONE("library", "whole"); }
    WEFT_BEGIN(open, "library", "left open");
    return open;
}
