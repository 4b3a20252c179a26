// Zones with 100 names, nested three deep.
#include "tests/bench/support/zone_trees.h"

#include <weft/weft.h>

#include <stdio.h>

enum { NAMES = 100, ZONES_PER_TREE = 10 };

static weft_site_ sites[NAMES];
static char names[NAMES][16];

static void make_sites(void) {
    for (int i = 0; i < NAMES; i++) {
        snprintf(names[i], sizeof names[i], "zone %d", i);
        sites[i] = (weft_site_)WEFT_SITE_("bench", names[i], __func__, 0);
    }
}

// Each tree is a root with three children, each of which has two.
void record_zone_trees(int count) {
    if (!sites[0].source.name) {
        make_sites();
    }
    for (int tree = 0; tree < count / ZONES_PER_TREE; tree++) {
        weft_site_ *site = &sites[tree % (NAMES / ZONES_PER_TREE) * ZONES_PER_TREE];
        WEFT_ZONE_SHARED(site[0]);
        for (int child = 0; child < 3; child++) {
            WEFT_ZONE_SHARED(site[1 + 3 * child]);
            for (int leaf = 0; leaf < 2; leaf++) {
                WEFT_ZONE_SHARED(site[2 + 3 * child + leaf]);
            }
        }
    }
}
