// wine_keys.h where there is no Wine.
#include "console/wine_keys.h"

#include <stddef.h>

weft_wine_keys *weft_wine_keys_mend(void) {
    return NULL;
}

void weft_wine_keys_release(weft_wine_keys *keys) {
    (void)keys;
}
