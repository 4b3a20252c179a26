// Captures beyond weft_save: in the background, of some frames only, or streamed as the run goes.
// Any thread may call these. Those that return int return 0 on success; see weft_last_error.
// A path that ends in .html or .htm is saved as the web viewer, by weft_save too; see
// <weft/viewer.h>. weft_shutdown or exit finishes a save or a stream that is still running.
#ifndef WEFT_CAPTURE_H
#define WEFT_CAPTURE_H

#include "weft.h"

WEFT_C_BEGIN_

// Saves `frame_count` frames from `first_frame` on, or as many of them as the history has, on a
// thread of Weft's own. A count of 0 means up to this call. One save runs at a time. The file
// appears whole, or not at all. It replaces no file that is read-only, or that Weft has open as a
// capture or a stream in any process.
WEFT_API int weft_capture_save_start(const char *path, uint64_t first_frame, uint64_t frame_count);
WEFT_API bool weft_capture_save_is_running(void);
// Waits for the latest save, and reports how it went, once. With none, it succeeds.
WEFT_API int weft_capture_save_wait(void);

// Writes the history, and then everything recorded after it, on a thread of Weft's own. The file
// is brought up to date twice a second, and opens up to there after a crash. One runs at a time.
// A file that it finds at `path` is kept as NAME.earlier-1.weft, or the next free number. If that
// file is read-only or in use, it stays, and the stream goes to NAME.other-1.weft.
WEFT_API int weft_capture_stream_start(const char *path);
// A sentence that gives both names if the latest stream did either of those, or else NULL. It is
// valid until the next one starts.
WEFT_API const char *weft_capture_stream_notice(void);
// False too once an error, such as a full disk, has ended it. Stopping then gives the cause.
WEFT_API bool weft_capture_stream_is_running(void);
// Ends the stream at this call, and reports how it went, once. With none, it succeeds.
WEFT_API int weft_capture_stream_stop(void);

// Stores a fact such as ("level", "caverns") in captures until weft_shutdown. A key has up to 31
// bytes, and a value is cut to 255. There is room for 64, of which Weft sets six.
WEFT_API int weft_capture_set_detail(const char *key, const char *value);

WEFT_C_END_

#if !WEFT_ENABLED
// These do nothing, and succeed.
WEFT_ZERO_(notice, const char *)
#define weft_capture_save_start(...) WEFT_SKIP_AS_(int, weft_capture_save_start(__VA_ARGS__))
#define weft_capture_save_is_running() WEFT_SKIP_AS_(bool, weft_capture_save_is_running())
#define weft_capture_save_wait() WEFT_SKIP_AS_(int, weft_capture_save_wait())
#define weft_capture_stream_start(...) WEFT_SKIP_AS_(int, weft_capture_stream_start(__VA_ARGS__))
#define weft_capture_stream_notice() WEFT_SKIP_AS_(notice, weft_capture_stream_notice())
#define weft_capture_stream_is_running() WEFT_SKIP_AS_(bool, weft_capture_stream_is_running())
#define weft_capture_stream_stop() WEFT_SKIP_AS_(int, weft_capture_stream_stop())
#define weft_capture_set_detail(...) WEFT_SKIP_AS_(int, weft_capture_set_detail(__VA_ARGS__))
#endif

#endif
