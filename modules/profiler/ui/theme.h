// The colours of panels and widgets, and round numbers for scales.
#pragma once

#include "base/color.h"
#include "base/show.h"
#include "ui/canvas.h"

#define WEFT_INK_BAR WEFT_RGB(0x181c27u) // the menu bar and pop-ups
#define WEFT_INK_RAISED WEFT_RGB(0x232938u)
#define WEFT_INK_HOVER WEFT_RGB(0x2f374bu)
#define WEFT_INK_LINE WEFT_RGB(0x2a3040u)
#define WEFT_INK_BORDER WEFT_RGB(0x434c63u)
#define WEFT_INK_MUTED WEFT_RGB(0x9aa4b8u)
#define WEFT_INK_BRIGHT WEFT_RGB(0xffffffu)
#define WEFT_INK_ACCENT WEFT_RGB(0x5ec8ffu)
#define WEFT_INK_CHOSEN WEFT_RGB(0x214463u)
#define WEFT_INK_CPU WEFT_RGB(0x5b8fc7u)
#define WEFT_INK_GPU WEFT_RGB(0x44bb99u)

// Dark or light, whichever reads better on `background`.
weft_color weft_ink_on(weft_color background);
// `within`, or a warning's colour past the reference time, or an error's past twice that.
weft_color weft_pace_color(int64_t ns, int64_t reference_ns, weft_color within);

// The next of 1, 2, 5, 10, 20 and so on, at or above a positive value.
double weft_round_step(double value);
// The same among finer steps, for the top of a graph.
double weft_round_top(double value);
