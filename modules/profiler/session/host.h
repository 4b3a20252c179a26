// The host's allocator, clock and sink. Weft calls them through these guards, because they may be
// gone before the session is: exit runs the host's destructors, and main's stack is dead by then.
#pragma once

#include "record/recorder.h"

// Calls `host`, which must keep its address, with the thread's marks ignored. A mark can run a
// collection, which takes locks that whoever is allocating may hold.
weft_allocator weft_muted_allocator(weft_allocator *host);
// The same for a copy of the allocator that weft_init was given, until the host is let go of.
weft_allocator weft_host_allocator(weft_allocator *host);

// Puts guards in place of the clock and the sink, for a session that is about to be made.
void weft_host_meet(weft_config *config);

// Whether one of the callbacks that are still in use, or its context, is in that module.
bool weft_host_relies_on_module_at(uintptr_t address);

// From here on the clock stands at `recorder`'s latest event, the sink hears nothing, memory comes
// from malloc, and what is due back to the host's allocator is put aside.
void weft_host_let_go(const weft_recorder *recorder);
// Call it once the session is freed. It releases what was put aside, if the allocator is known to
// work, and otherwise forgets it.
void weft_host_part(bool allocator_works);

// For a crashed process, in which the host's heap may be corrupt or locked. The clock
// stands as above, memory comes from `allocate`, and none is released.
void weft_host_abandon(const weft_recorder *recorder, void *(*allocate)(size_t size));
// Undoes that, for a process that has survived. What `allocate` gave is still never released.
void weft_host_return(bool (*is_from_crash)(const void *memory));
// If this thread crashed inside the allocator, this goes back to where Weft called it, and carries
// on from there without it. Otherwise it returns.
void weft_host_leave_allocator(void);
