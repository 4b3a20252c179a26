// Word of a crash on Windows: a filter for unhandled exceptions, and a handler of abort. A process
// cannot be copied there, and the thread that crashed may have no stack left. So a thread that has
// been waiting takes the steps, with memory of its own, and is left behind if it faults or hangs.
#include "base/error.h"
#include "base/text.h"
#include "base/win32.h"
#include "blackbox/box.h"
#include "blackbox/last_words.h"
#include "record/thread.h"

#include <inttypes.h>
#include <signal.h>

enum { CORONER_PATIENCE_MS = 20000, NAMING_PATIENCE_MS = 10000 };
enum { FILTER_LAYERS = 4, CORONER_STACK_RESERVE = 32 << 10 };

static struct {
    atomic_bool is_watching;
    atomic_flag is_installing;
    LPTOP_LEVEL_EXCEPTION_FILTER next[FILTER_LAYERS];
    unsigned layers; // in use
    void (*next_abort_handler)(int);
    atomic_bool was_survived, ever_survived;

    weft_os_thread thread;
    _Atomic DWORD thread_id;
    HANDLE summons, written, named; // events
    atomic_bool is_dismissed, is_lost;
    CONTEXT context;
    weft_crash_findings findings;
    char *spare_memory; // reserved; what was taken from it stays taken
    atomic_size_t spare_used;
} coroner = {.is_installing = ATOMIC_FLAG_INIT};

#define CORONER_MEMORY_BYTES ((size_t)4 << 30)

// ---- The steps -------------------------------------------------------------------------------

static void *allocate_spare_memory(size_t size) {
    size = (size + 63) & ~(size_t)63;
    const size_t offset = atomic_fetch_add(&coroner.spare_used, size);
    char *memory = coroner.spare_memory + offset;
    return offset + size <= CORONER_MEMORY_BYTES &&
                   VirtualAlloc(memory, size, MEM_COMMIT, PAGE_READWRITE)
               ? memory
               : NULL;
}

static bool is_spare_memory(const void *memory) {
    return (uintptr_t)memory - (uintptr_t)coroner.spare_memory < CORONER_MEMORY_BYTES;
}

static bool read_own_memory(uint64_t address, uint64_t *out) {
    return ReadProcessMemory(GetCurrentProcess(), (const void *)(uintptr_t)address, out,
                             sizeof *out, NULL);
}

static void unwind_crashed_context(weft_crash_findings *findings, CONTEXT context) {
#if defined(_M_X64) || defined(__x86_64__)
    uint64_t unused, instruction = context.Rip;
    for (bool is_first = true; weft_crash_add_call(findings, instruction); is_first = false) {
        DWORD64 base, frame;
        void *data;
        RUNTIME_FUNCTION *function = RtlLookupFunctionEntry(context.Rip, &base, NULL);
        if (!read_own_memory(context.Rsp + 8192, &unused) &&
            !read_own_memory(context.Rsp, &unused)) {
            return;
        }
        if (function) {
            RtlVirtualUnwind(0, base, context.Rip, function, &context, &data, &frame, NULL);
        } else if (is_first && read_own_memory(context.Rsp, &instruction)) { // a leaf
            context.Rip = instruction;
            context.Rsp += sizeof instruction;
        } else {
            return;
        }
        if (!context.Rip) {
            return;
        }
        instruction = context.Rip - 1;
    }
#else
    (void)findings, (void)context;
#endif
}

static void name_calls_by_module(weft_crash_findings *findings) {
    for (size_t i = 0; i < findings->depth; i++) {
        weft_death_call *call = &findings->note.calls[i];
        void *base = NULL;
        wchar_t path[MAX_PATH] = L"";
        *call = (weft_death_call){.function = "[unknown]", .repeats = findings->calls[i].repeats};
        RtlPcToFileHeader((void *)(uintptr_t)findings->calls[i].address, &base);
        if (base && GetModuleFileNameW(base, path, MAX_PATH) && wcsrchr(path, L'\\')) {
            WideCharToMultiByte(CP_UTF8, 0, wcsrchr(path, L'\\') + 1, -1, call->module,
                                sizeof call->module - 1, NULL, NULL);
            snprintf(call->function, sizeof call->function, "[%s+0x%" PRIx64 "]", call->module,
                     findings->calls[i].address - (uintptr_t)base);
        }
        findings->note.call_count = i + 1;
    }
}

// The surest steps come first, and the note is written after each.
static void take_coroners_steps(void) {
    weft_crash_findings *findings = &coroner.findings;
    weft_death_note *note = &findings->note;
    weft_host_abandon(&weft_the_box.scribe.session->recorder, allocate_spare_memory);
    weft_last_words_describe_place(note);
    note->flags |= WEFT_NOTE_STALLED;
    weft_last_words_write_note(note);
    const bool collects = !weft_last_words_collection_was_cut_short();
    note->flags &= ~(uint32_t)WEFT_NOTE_STALLED;
    if (!weft_last_words_write_frames(note, collects, false) &&
        !weft_last_words_write_frames(note, collects, true)) {
        note->flags |= WEFT_NOTE_STALLED;
    }
    weft_last_words_write_note(note);
    unwind_crashed_context(findings, coroner.context);
    name_calls_by_module(findings);
    weft_last_words_write_note(note);
    SetEvent(coroner.written);
    weft_crash_name_calls(findings);
    weft_last_words_write_note(note);
    SetEvent(coroner.named);
}

// With MinGW, a thread's first use of each thread-local calls malloc.
static void touch_thread_locals(void) {
    weft_thread_mute();
    weft_thread_own_slot();
    weft_collector_caller();
    weft_mutex_any_is_held();
    weft_last_error();
}

static void run_coroner(void *argument) {
    (void)argument;
    touch_thread_locals();
    atomic_store(&coroner.thread_id, GetCurrentThreadId());
    while (!atomic_load(&coroner.is_dismissed)) {
        WaitForSingleObject(coroner.summons, INFINITE);
        if (!atomic_load(&coroner.is_dismissed)) {
            take_coroners_steps();
        }
    }
}

// ---- Handling --------------------------------------------------------------------------------

static bool filter_was_left(const void *context) {
    (void)context;
    return weft_crash_was_survived();
}

bool weft_crash_was_survived(void) {
    return atomic_load(&coroner.was_survived);
}

void weft_crash_forgive(void) {
    weft_host_return(is_spare_memory);
}

static void note_exception_code(weft_death_note *note, const EXCEPTION_RECORD *record) {
    enum { MICROSOFT_THROW = (int)0xe06d7363, GCC_THROW = 0x20474343 };
    const DWORD code = record->ExceptionCode;
    note->kind = code == EXCEPTION_STACK_OVERFLOW                      ? WEFT_DEATH_STACK_OVERFLOW
                 : code == (DWORD)MICROSOFT_THROW || code == GCC_THROW ? WEFT_DEATH_EXCEPTION
                                                                       : WEFT_DEATH_FAULT;
    memcpy(note->signal, "0x", 2);
    for (int digit = 0; digit < 8; digit++) {
        note->signal[2 + digit] = "0123456789ABCDEF"[code >> (28 - 4 * digit) & 15];
    }
    if ((code == EXCEPTION_ACCESS_VIOLATION || code == EXCEPTION_IN_PAGE_ERROR) &&
        record->NumberParameters >= 2) {
        note->flags = WEFT_NOTE_HAS_ADDRESS;
        note->address = record->ExceptionInformation[1];
    }
}

// NOLINTBEGIN(bugprone-signal-handler): on Windows, abort calls its handler like any function

// Naming needs the heap, which the thread that crashed may have locked.
static bool await_coroner(void) {
    SetEvent(coroner.summons);
    return WaitForSingleObject(coroner.written, CORONER_PATIENCE_MS) == WAIT_OBJECT_0 &&
           WaitForSingleObject(coroner.named, NAMING_PATIENCE_MS) == WAIT_OBJECT_0;
}

// `record` is NULL for an abort.
static bool record_windows_crash(const EXCEPTION_RECORD *record, const CONTEXT *context) {
    if (GetCurrentThreadId() == atomic_load(&coroner.thread_id)) {
        atomic_store(&coroner.is_lost, true);
        SetEvent(coroner.written);
        SetEvent(coroner.named);
        Sleep(INFINITE);
    }
    if (!atomic_load(&coroner.is_watching) || !weft_last_words_begin(filter_was_left, NULL)) {
        return false;
    }
    weft_death_note *note = &coroner.findings.note;
    atomic_store(&coroner.was_survived, false);
    memset(&coroner.findings, 0, sizeof coroner.findings);
    coroner.context = *context;
    note->os_thread = weft_os_thread_id();
    if (record) {
        note_exception_code(note, record);
    } else {
        note->kind = WEFT_DEATH_ABORT;
        weft_text_copy(note->signal, sizeof note->signal, "SIGABRT");
    }
    weft_last_words_hold_still(note);
    weft_last_words_let_go();
    if (!atomic_load(&coroner.is_lost) && !await_coroner()) {
        atomic_store(&coroner.is_lost, true);
    }
    weft_last_words_end();
    return true;
}

// Once the program's filter has mended a fault, it goes first.
static LONG filter_exception(unsigned layer, EXCEPTION_POINTERS *exception) {
    const EXCEPTION_RECORD *record = exception->ExceptionRecord;
    const bool is_recorded = !atomic_load(&coroner.ever_survived) &&
                             record_windows_crash(record, exception->ContextRecord);
    const LONG outcome =
        coroner.next[layer] ? coroner.next[layer](exception) : EXCEPTION_CONTINUE_SEARCH;
    if (outcome != EXCEPTION_CONTINUE_EXECUTION) {
        record_windows_crash(record, exception->ContextRecord);
    } else if (is_recorded && coroner.findings.note.kind != WEFT_DEATH_EXCEPTION &&
               !atomic_load(&coroner.is_lost)) { // gcc's library goes on, to std::terminate
        weft_crash_forgive();
        atomic_store(&coroner.ever_survived, true);
        atomic_store(&coroner.was_survived, true);
    }
    return outcome;
}

// As on Linux, each time that Weft gets in front again it uses another function.
#define EXCEPTION_FILTER(layer)                                                  \
    static LONG WINAPI filter_exception_##layer(EXCEPTION_POINTERS *exception) { \
        return filter_exception(layer, exception);                               \
    }
EXCEPTION_FILTER(0)
EXCEPTION_FILTER(1)
EXCEPTION_FILTER(2)
EXCEPTION_FILTER(3)
#undef EXCEPTION_FILTER

static const LPTOP_LEVEL_EXCEPTION_FILTER exception_filters[FILTER_LAYERS] = {
    filter_exception_0, filter_exception_1, filter_exception_2, filter_exception_3};

// The C library has already put the default back, and ends the process once this returns.
static void handle_abort(int number) {
    CONTEXT context;
    RtlCaptureContext(&context);
    record_windows_crash(NULL, &context);
    if (coroner.next_abort_handler != SIG_DFL) {
        coroner.next_abort_handler(number);
    }
}

// NOLINTEND(bugprone-signal-handler)

// ---- Installing ------------------------------------------------------------------------------

static unsigned layer_of_filter(LPTOP_LEVEL_EXCEPTION_FILTER filter) {
    unsigned layer = 0;
    while (layer < FILTER_LAYERS && filter != exception_filters[layer]) {
        layer++;
    }
    return layer;
}

// The only way to see the filter is to replace it, so the likeliest goes in meanwhile.
static void get_in_front_of_filter(void) {
    const LPTOP_LEVEL_EXCEPTION_FILTER found =
        SetUnhandledExceptionFilter(exception_filters[coroner.layers ? coroner.layers - 1 : 0]);
    unsigned layer = layer_of_filter(found);
    if (layer == FILTER_LAYERS) {
        for (layer = 0; layer < coroner.layers && coroner.next[layer] != found;) {
            layer++;
        }
        if (layer < FILTER_LAYERS) {
            coroner.next[layer] = found;
        }
    }
    coroner.layers = WEFT_MIN(layer + 1, FILTER_LAYERS);
    const LPTOP_LEVEL_EXCEPTION_FILTER wanted =
        layer < FILTER_LAYERS ? exception_filters[layer] : found;
    const LPTOP_LEVEL_EXCEPTION_FILTER latest = SetUnhandledExceptionFilter(wanted);
    if (layer_of_filter(latest) == FILTER_LAYERS) { // the program was just installing another
        SetUnhandledExceptionFilter(latest);
    }
}

void weft_crash_keep_watching(void) {
    if (atomic_flag_test_and_set(&coroner.is_installing)) {
        return;
    }
    if (atomic_load(&coroner.is_watching)) {
        get_in_front_of_filter();
    }
    atomic_flag_clear(&coroner.is_installing);
}

bool weft_crash_watch(void) {
    if (!coroner.spare_memory) {
        coroner.spare_memory = VirtualAlloc(NULL, CORONER_MEMORY_BYTES, MEM_RESERVE, PAGE_NOACCESS);
        coroner.summons = CreateEventW(NULL, FALSE, FALSE, NULL);
        coroner.written = CreateEventW(NULL, FALSE, FALSE, NULL);
        coroner.named = CreateEventW(NULL, FALSE, FALSE, NULL);
    }
    if (!coroner.spare_memory || !coroner.summons || !coroner.written || !coroner.named) {
        return weft_fail("cannot start the black box: out of memory");
    }
    atomic_store(&coroner.is_dismissed, false);
    if (!weft_os_thread_start(&coroner.thread, run_coroner, NULL, 0)) {
        return false;
    }
    atomic_store(&coroner.is_watching, true);
    weft_crash_keep_watching();
    void (*const found)(int) = signal(SIGABRT, handle_abort);
    if (found == SIG_IGN) {
        signal(SIGABRT, found);
    } else if (found != handle_abort) {
        coroner.next_abort_handler = found;
    }
    return true;
}

void weft_crash_unwatch(void) {
    if (!atomic_exchange(&coroner.is_watching, false)) {
        return;
    }
    while (atomic_flag_test_and_set(&coroner.is_installing) && !weft_os_other_threads_are_gone()) {
        weft_os_sleep_us(1000);
    }
    const LPTOP_LEVEL_EXCEPTION_FILTER found = SetUnhandledExceptionFilter(NULL);
    const unsigned layer = layer_of_filter(found);
    SetUnhandledExceptionFilter(layer < FILTER_LAYERS ? coroner.next[layer] : found);
    coroner.layers = WEFT_MIN(coroner.layers, layer);
    atomic_flag_clear(&coroner.is_installing);
    void (*const handler)(int) = signal(SIGABRT, coroner.next_abort_handler);
    if (handler != handle_abort) {
        signal(SIGABRT, handler);
    }
    atomic_store(&coroner.is_dismissed, true);
    SetEvent(coroner.summons);
    if (!atomic_load(&coroner.is_lost)) {
        weft_os_thread_join(&coroner.thread);
    }
    atomic_store(&coroner.thread_id, 0);
}

// The reserve comes out of the stack, so a small one, such as a fiber's, is left as it is.
void weft_crash_prepare_thread(void) {
    const DWORD host_error = GetLastError();
    MEMORY_BASIC_INFORMATION region = {0};
    ULONG reserve = CORONER_STACK_RESERVE;
    if (VirtualQuery(&region, &region, sizeof region) &&
        (uintptr_t)&region - (uintptr_t)region.AllocationBase > 16 * (size_t)reserve) {
        SetThreadStackGuarantee(&reserve);
    }
    SetLastError(host_error);
}
