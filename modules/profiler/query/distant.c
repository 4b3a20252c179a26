// Merges pieces by the rule that made them: what merged at one grain does at every coarser one.
#include "query/distant.h"

#include "base/sort.h"

static bool is_below_grain(const weft_piece *piece, int64_t grain) {
    return piece->count > 1 || piece->end - piece->begin < grain;
}

// False if the piece stays apart from the row's last.
static bool join_last_piece(weft_piece_list *row, const weft_piece *piece, int64_t grain) {
    if (!row->count) {
        return false;
    }
    weft_piece *last = &row->items[row->count - 1];
    const bool goes_on = last->what & WEFT_SPAN_CONTINUES && piece->what & WEFT_SPAN_CONTINUED &&
                         last->end == piece->begin;
    const bool is_one_call = goes_on && last->count == 1 && piece->count == 1;
    const bool merges = is_below_grain(last, grain) && is_below_grain(piece, grain) &&
                        piece->begin - last->end < grain;
    if (!is_one_call && !merges) {
        return false;
    }
    const uint32_t taken =
        WEFT_SPAN_CONTINUES | (is_one_call ? WEFT_SPAN_BROKEN | WEFT_PIECE_CUT : 0);
    last->end = piece->end;
    last->count += piece->count - goes_on;
    last->what = (last->what & ~(uint32_t)WEFT_SPAN_CONTINUES) | (piece->what & taken);
    return true;
}

void weft_distant_add(weft_distant_zones *zones, const weft_window *window,
                      const weft_stretch_list *stretches, weft_memory *memory,
                      weft_piece_list *scratch) {
    if (!weft_array_reserve(memory, &zones->rows, stretches->depth + (size_t)1)) {
        return;
    }
    zones->list.depth = WEFT_MAX(zones->list.depth, stretches->depth);
    for (uint32_t depth = 0; depth <= stretches->depth; depth++) {
        weft_piece_list *row = &zones->rows.items[depth];
        weft_pieces_of(window, stretches, depth, memory, scratch);
        for (size_t i = 0; i < scratch->count; i++) {
            weft_piece piece = scratch->items[i];
            if (join_last_piece(row, &piece, window->grain)) {
                continue;
            }
            if (!weft_array_append(memory, &zones->list.stretches,
                                   stretches->stretches.items[piece.stretch])) {
                return;
            }
            piece.stretch = (uint32_t)zones->list.stretches.count - 1;
            (void)weft_array_append(memory, row, piece);
        }
    }
}

void weft_distant_pieces(const weft_distant_zones *zones, const weft_window *window, uint32_t depth,
                         weft_memory *memory, weft_piece_list *out) {
    out->count = 0;
    if (depth >= zones->rows.capacity) {
        return;
    }
    const weft_piece_list *row = &zones->rows.items[depth];
    size_t i;
    WEFT_SEARCH(i, row->count, row->items[i].end > window->begin);
    for (; i < row->count && row->items[i].begin < window->end; i++) {
        if (!join_last_piece(out, &row->items[i], window->grain)) {
            (void)weft_array_append(memory, out, row->items[i]);
        }
    }
}

void weft_distant_release(weft_distant_zones *zones, weft_memory *memory) {
    for (size_t depth = 0; depth < zones->rows.capacity; depth++) {
        weft_array_release(memory, &zones->rows.items[depth]);
    }
    weft_array_release(memory, &zones->rows);
    weft_array_release(memory, &zones->list.stretches);
    zones->list.depth = 0;
}
