// The watcher as the black box needs it.
#pragma once

#include "session/session.h"

// Unless it is running, this starts it, to look only at frames that seem to hang. To the program it
// is then not running, and weft_watch_start takes over. The session is held.
void weft_watch_hangs(weft_session *session);
void weft_watch_hangs_no_more(void);
