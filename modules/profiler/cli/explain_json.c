// The keys of `weft explain --json`, which scripts depend on.
#include "cli/explain_json.h"

#include "explain/hitches.h"

static void json_cause(json_writer *json, const weft_cause *cause) {
    json_new_line(json);
    json_open(json, NULL, '{');
    json_text(json, "channel", cause->channel);
    json_text(json, "name", cause->name);
    json_text(json, "track", cause->track);
    json_integer(json, "extra_ns", cause->extra_ns);
    json_text(json, "change", weft_change_name(cause->change));
    json_text(json, "bound", weft_bound_name(cause->bound));
    json_count(json, "calls", cause->calls);
    json_count(json, "usual_calls", cause->usual_calls);
    json_integer(json, "preempted_ns", cause->preempted_ns);
    json_integer(json, "asleep_ns", cause->asleep_ns);
    json_text(json, "label", cause->label);
    json_text(json, "path", cause->path);
    json_text(json, "file", cause->file);
    json_count(json, "line", cause->line);
    json_text(json, "lock_file", cause->lock_file);
    json_count(json, "lock_line", cause->lock_line);
    json_text(json, "text", cause->text);
    json_close(json, '}');
}

static void json_critical_path(json_writer *json, const weft_path *path,
                               const weft_snapshot *snapshot) {
    static const char *const keys[] = {"running_ns", "queued_ns", "blocked_ns", "unknown_ns"};
    json_open(json, "critical_path", '{');
    for (int state = 0; state < WEFT_STRETCH_STATES; state++) {
        json_integer(json, keys[state], path->state_ns[state]);
    }
    json_open(json, "stretches", '[');
    for (size_t i = 0; i < path->stretches.count; i++) {
        const weft_path_stretch *stretch = &path->stretches.items[i];
        weft_track_name room;
        json_new_line(json);
        json_open(json, NULL, '{');
        json_integer(json, "begin_ns", stretch->begin);
        json_integer(json, "end_ns", stretch->end);
        json_text(json, "state", weft_stretch_state_name((weft_stretch_state)stretch->state));
        json_text(json, "track", weft_stretch_track_label(snapshot, stretch, &room));
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

void json_findings(json_writer *json, const weft_findings *findings,
                   const weft_snapshot *snapshot) {
    json_count(json, "frame", findings->frame);
    json_integer(json, "begin_ns", findings->begin);
    json_integer(json, "duration_ns", findings->end - findings->begin);
    json_integer(json, "median_ns", findings->median_ns);
    json_text(json, "verdict", weft_verdict_name(findings->verdict));
    json_open(json, "causes", '[');
    for (size_t i = 0; i < findings->cause_count; i++) {
        json_cause(json, &findings->causes[i]);
    }
    json_close(json, ']');
    json_open(json, "notes", '[');
    for (unsigned caveat = 1; caveat <= WEFT_CAVEAT_LAST; caveat <<= 1) {
        if (findings->caveats & caveat) {
            json_text(json, NULL, weft_caveat_text(caveat));
        }
    }
    json_close(json, ']');
    json_open(json, "workers", '{');
    json_count(json, "count", findings->workers.workers);
    json_integer(json, "busy_ns", findings->workers.busy_ns);
    json_count(json, "jobs", findings->workers.jobs);
    json_integer(json, "queued_ns", findings->workers.queued_ns);
    json_integer(json, "max_queued_ns", findings->workers.max_queued_ns);
    json_integer(json, "more_cores_save_ns", findings->path.behind_others_ns);
    json_close(json, '}');
    json_critical_path(json, &findings->path, snapshot);
}

void json_hitch(json_writer *json, const weft_hitch *hitch) {
    json_count(json, "frame", hitch->frame);
    json_integer(json, "begin_ns", hitch->begin_ns);
    json_integer(json, "duration_ns", hitch->duration_ns);
    json_integer(json, "median_ns", hitch->median_ns);
    json_integer(json, "excess_ns", hitch->excess_ns);
    json_text(json, "reason", weft_hitch_reason_name(hitch->reason));
    json_count(json, "slow_frames", hitch->slow_frames);
    json_text(json, "text", hitch->text);
}
