// Threads that have gone quiet. The collector leaves them alone until their next mark, and takes
// back their chunks when the pool runs short.
//
// It first watches the thread, which closes its short path. The next mark then finds the watch on
// the general path, and wakes the thread under the pool's lock before it touches its chunk.
#pragma once

#include "record/pool.h"

// For the collector, which has read the stream. It watches in one collection and rests in a later
// one. Resting fails if the thread has stirred since. If not, the stream's `next` is the pool's,
// until weft_pool_take_streams hands it out again.
void weft_stream_watch(weft_pool *pool, weft_stream *stream);
bool weft_stream_rest(weft_pool *pool, weft_stream *stream);
// Has weft_pool_take_streams hand them all out again.
void weft_pool_end_rests(weft_pool *pool);

// If the pool is dry, or resting threads hold much of it, frees the chunks that have been read as
// far as they were written. `awake` is the collector's list.
void weft_pool_reclaim(weft_pool *pool, weft_stream *awake);

// For a thread that finds itself watched. False if it has lost its chunk.
bool weft_stream_wake(weft_pool *pool, weft_stream *stream);
