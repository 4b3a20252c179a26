// The runs that let a walk pass over blocks of later frames.
#include "history/chain.h"

#include "base/compiler.h"

void weft_chain_link(weft_chain_runs *runs, weft_block *block) {
    weft_block_run run = {block->previous, block->frame};
    size_t level = 0;
    for (; block->serial >> level & 1; level++) {
        run.before = runs->latest[level].before;
        run.least_frame = WEFT_MIN(run.least_frame, runs->latest[level].least_frame);
    }
    runs->latest[level] = block->run = run;
}

size_t weft_chain_seek(weft_chain *chain, uint64_t end_frame) {
    size_t read = 0;
    for (; chain->count && chain->block->frame >= end_frame; read++) {
        const weft_block *block = chain->block;
        if (block->run.least_frame < end_frame) {
            weft_chain_step(chain);
            continue;
        }
        const uint64_t length = (block->serial + 1) & ~block->serial;
        chain->block = block->run.before;
        chain->count -= WEFT_MIN(chain->count, length);
    }
    return read;
}
