// Zones with 100 names, nested three deep.
#pragma once

// `count` is a multiple of 10.
void record_zone_trees(int count);
