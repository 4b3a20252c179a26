// Windows reports the key left of 1 by its position on every layout. Wine loses it on some.
#pragma once

typedef struct weft_wine_keys weft_wine_keys;

// Under Wine, mends that key in the calling thread's messages. Anywhere else it returns NULL.
weft_wine_keys *weft_wine_keys_mend(void);
// Takes NULL.
void weft_wine_keys_release(weft_wine_keys *keys);
