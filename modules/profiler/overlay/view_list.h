// The views, in the order of their tabs. A view is a file in views/ that defines weft_NAME_view,
// and a row here, which also makes it a choice of the setting "view".
#pragma once

#define WEFT_VIEWS(VIEW)     \
    VIEW(HUD, hud)           \
    VIEW(BARS, bars)         \
    VIEW(TIMELINE, timeline) \
    VIEW(GRAPHS, graphs)     \
    VIEW(HITCHES, hitches)   \
    VIEW(LOCKS, locks)       \
    VIEW(MEMORY, memory)     \
    VIEW(MESSAGES, messages) \
    VIEW(CPU, cpu)           \
    VIEW(FLAME, flame)       \
    VIEW(THREADS, threads)   \
    VIEW(STATUS, status)     \
    VIEW(GLANCE, glance)     \
    VIEW(CHANNELS, channels)

#define WEFT_VIEW_NUMBER(CONSTANT, name) WEFT_VIEW_##CONSTANT,
enum { WEFT_VIEWS(WEFT_VIEW_NUMBER) WEFT_VIEW_COUNT };
