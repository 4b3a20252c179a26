// The keys of `weft explain --json`, which scripts depend on.
#include "cli/explain_json.h"

#include "explain/hitches.h"

static void json_cause(weft_json_writer *json, const weft_cause *cause) {
    weft_json_new_line(json);
    weft_json_open(json, NULL, '{');
    weft_json_text(json, "channel", cause->channel);
    weft_json_text(json, "name", cause->name);
    weft_json_text(json, "track", cause->track);
    weft_json_integer(json, "extra_ns", cause->extra_ns);
    weft_json_text(json, "change", weft_change_name(cause->change));
    weft_json_text(json, "bound", weft_bound_name(cause->bound));
    weft_json_count(json, "calls", cause->calls);
    weft_json_count(json, "usual_calls", cause->usual_calls);
    weft_json_integer(json, "preempted_ns", cause->preempted_ns);
    weft_json_integer(json, "asleep_ns", cause->asleep_ns);
    weft_json_text(json, "label", cause->label);
    weft_json_text(json, "path", cause->path);
    weft_json_text(json, "file", cause->file);
    weft_json_count(json, "line", cause->line);
    weft_json_text(json, "lock_file", cause->lock_file);
    weft_json_count(json, "lock_line", cause->lock_line);
    weft_json_text(json, "text", cause->text);
    weft_json_close(json, '}');
}

static void json_critical_path(weft_json_writer *json, const weft_path *path,
                               const weft_snapshot *snapshot) {
    static const char *const keys[] = {"running_ns", "queued_ns", "blocked_ns", "unknown_ns"};
    weft_json_open(json, "critical_path", '{');
    for (int state = 0; state < WEFT_STRETCH_STATES; state++) {
        weft_json_integer(json, keys[state], path->state_ns[state]);
    }
    weft_json_open(json, "stretches", '[');
    for (size_t i = 0; i < path->stretches.count; i++) {
        const weft_path_stretch *stretch = &path->stretches.items[i];
        weft_track_name room;
        weft_json_new_line(json);
        weft_json_open(json, NULL, '{');
        weft_json_integer(json, "begin_ns", stretch->begin);
        weft_json_integer(json, "end_ns", stretch->end);
        weft_json_text(json, "state", weft_stretch_state_name((weft_stretch_state)stretch->state));
        weft_json_text(json, "track", weft_stretch_track_label(snapshot, stretch, &room));
        weft_json_close(json, '}');
    }
    weft_json_close(json, ']');
    weft_json_close(json, '}');
}

void json_findings(weft_json_writer *json, const weft_findings *findings,
                   const weft_snapshot *snapshot) {
    weft_json_count(json, "frame", findings->frame);
    weft_json_integer(json, "begin_ns", findings->begin);
    weft_json_integer(json, "duration_ns", findings->end - findings->begin);
    weft_json_integer(json, "median_ns", findings->median_ns);
    weft_json_text(json, "verdict", weft_verdict_name(findings->verdict));
    weft_json_open(json, "causes", '[');
    for (size_t i = 0; i < findings->cause_count; i++) {
        json_cause(json, &findings->causes[i]);
    }
    weft_json_close(json, ']');
    weft_json_open(json, "notes", '[');
    for (unsigned caveat = 1; caveat <= WEFT_CAVEAT_LAST; caveat <<= 1) {
        if (findings->caveats & caveat) {
            weft_json_text(json, NULL, weft_caveat_text(caveat));
        }
    }
    weft_json_close(json, ']');
    weft_json_open(json, "workers", '{');
    weft_json_count(json, "count", findings->workers.workers);
    weft_json_integer(json, "busy_ns", findings->workers.busy_ns);
    weft_json_count(json, "jobs", findings->workers.jobs);
    weft_json_integer(json, "queued_ns", findings->workers.queued_ns);
    weft_json_integer(json, "max_queued_ns", findings->workers.max_queued_ns);
    weft_json_integer(json, "more_cores_save_ns", findings->path.behind_others_ns);
    weft_json_close(json, '}');
    json_critical_path(json, &findings->path, snapshot);
}

void json_hitch(weft_json_writer *json, const weft_hitch *hitch) {
    weft_json_count(json, "frame", hitch->frame);
    weft_json_integer(json, "begin_ns", hitch->begin_ns);
    weft_json_integer(json, "duration_ns", hitch->duration_ns);
    weft_json_integer(json, "median_ns", hitch->median_ns);
    weft_json_integer(json, "excess_ns", hitch->excess_ns);
    weft_json_text(json, "reason", weft_hitch_reason_name(hitch->reason));
    weft_json_count(json, "slow_frames", hitch->slow_frames);
    weft_json_text(json, "text", hitch->text);
}
