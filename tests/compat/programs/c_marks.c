// The C marks of Tracy, MicroProfile and Remotery in one file. All three end each of four frames.
#include <Remotery.h>
#include <microprofile.h>
#include <tracy/TracyC.h>

// clang-format off
rmt_PropertyDefine_Group(Game, "the game")
rmt_PropertyDefine_S32(Hits, 10, FrameReset, "hits in this frame", &Game)
enum { FRAMES = 4 };
// clang-format on

static void solve(int frame) {
    TracyCZoneNC(step, "step", 0xff0000, true);
    TracyCZone(whole, true);
    TracyCZoneN(never, "never", frame < 0);
    TracyCZoneEnd(never);
    TracyCZoneName(whole, "island 1", 8);
    TracyCZoneTextF(whole, "frame %d", frame / 4);
    TracyCZoneValue(step, 42);
    TracyCZoneEnd(whole);
    (void)frame;
    TracyCZoneEnd(step) // it brings its own semicolon
}

#ifdef TRACY_ENABLE
// As bindings do, in the forms from before release 0.14 and after.
static void call_functions(void) {
    static const struct ___tracy_source_location_data place = {NULL, "script", "a.lua", 3, 0};
    static char block[2];
    const TracyCZoneCtx outer = ___tracy_emit_zone_begin(&place, 1);
    ___tracy_emit_zone_end(___tracy_emit_zone_begin_alloc(
        ___tracy_alloc_srcloc_name(4, "a.lua", 5, "f", 1, "made up", 4), 1));
    ___tracy_emit_zone_end(
        ___tracy_emit_zone_begin_alloc(___tracy_alloc_srcloc(5, "a.lua", 5, "g()", 1, 0xff), 1));
    ___tracy_emit_memory_alloc_named(&block[0], 5, 0, "old and new");
    ___tracy_emit_memory_alloc_named(&block[1], 6, "old and new");
    ___tracy_emit_memory_free_named(&block[0], "old and new");
    ___tracy_emit_memory_free_named(&block[1], 0, "old and new");
    ___tracy_emit_zone_end(outer);
}

static void time_pass(const char *name, uint16_t query, int64_t begin, int64_t end) {
    const struct ___tracy_source_location_data place = {name, "draw", "a.c", 1, 0};
    const uint16_t next = (uint16_t)(query + 1);
    ___tracy_emit_gpu_zone_begin(
        (struct ___tracy_gpu_zone_begin_data){(uintptr_t)&place, query, 3});
    ___tracy_emit_gpu_zone_end_serial((struct ___tracy_gpu_zone_end_data){next, 3});
    ___tracy_emit_gpu_time((struct ___tracy_gpu_time_data){end, next, 3});
    ___tracy_emit_gpu_time((struct ___tracy_gpu_time_data){begin, query, 3});
}

// A tick is 2 ns. The zone that is recorded second runs first.
static void time_own_queries(uint16_t frame) {
    if (!frame) {
        ___tracy_emit_gpu_new_context((struct ___tracy_gpu_new_context_data){0, 2, 3, 0, 0});
        ___tracy_emit_gpu_context_name((struct ___tracy_gpu_context_name_data){3, "own GPU", 7});
    }
    const int64_t start = 1000 * (frame + 1);
    time_pass("pass", (uint16_t)(4 * frame), start + 200, start + 700);
    time_pass("sooner", (uint16_t)(4 * frame + 2), start, start + 100);
}

static void use_lock(void) {
    TracyCLockCtx queue;
    TracyCLockAnnounce(queue);
    TracyCLockBeforeLock(queue);
    TracyCLockAfterLock(queue);
    TracyCLockAfterUnlock(queue);
    TracyCLockTerminate(queue);
}
#endif

int main(int count, char **arguments) {
    const char *group = count > 9 ? arguments[0] : "engine";
    TracyCSetThreadName("C main");
    for (uint16_t frame = 0; frame < (uint16_t)FRAMES; frame++) {
        MICROPROFILE_ENTERI(group, "tick", MP_RED);
        rmt_BeginCPUSample(Old);
        rmt_BeginCPUSample(New, RMTSF_Aggregate);
        solve(frame);
        rmt_PropertyAdd_S32(Hits, frame);
        rmt_EndCPUSample();
        rmt_EndCPUSample();
        MICROPROFILE_LEAVE();
#ifdef TRACY_ENABLE
        call_functions();
        time_own_queries(frame);
        use_lock();
#endif
        TracyCPlotI("frame", frame);
        rmt_PropertySnapshotAll();
        rmt_PropertyFrameResetAll();
        TracyCFrameMark;
        MicroProfileFlip(0);
        rmt_MarkFrame();
    }
    TracyCMessageL("done");
    MicroProfileShutdown();
    (void)group;
    return 0;
}
