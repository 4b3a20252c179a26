// A signal may interrupt the host's own lua_sethook, and the host may set a hook while a trip is
// set. So each of a hook's three parts is put back only if it is still the trip's.
#include "lua/trip.h"

// Lua 5.3 and 5.4 then leave a count of 1, and pass over the event that it ends in.
static bool has_yielded_in_hook(lua_State *thread) {
    weft_lua_frame frame;
    if (weft_lua_has_old_api() || lua_status(thread) != LUA_YIELD ||
        !weft_lua_frame_at(thread, 0, &frame)) {
        return false;
    }
    weft_lua_frame_describe(thread, "S", &frame);
    return frame.what[0] != 'C';
}

void weft_lua_trip_set(weft_lua_trip *trip, lua_State *thread, lua_Hook hook, int mask) {
    const lua_Hook own_hook = lua_gethook(thread);
    const int own_mask = lua_gethookmask(thread);
    if (own_hook == hook && own_mask) {
        return;
    }
    *trip = (weft_lua_trip){.hook = own_hook == hook ? NULL : own_hook,
                            .mask = own_mask,
                            .count = lua_gethookcount(thread),
                            .countdown = *weft_lua_countdown(thread),
                            .set_mask = own_mask | mask | LUA_MASKCOUNT};
    if (trip->countdown == 1 && has_yielded_in_hook(thread)) {
        trip->countdown = trip->count;
    }
    lua_sethook(thread, hook, trip->set_mask, 1);
}

int weft_lua_mask_of(const lua_Debug *event) {
    if (event->event <= LUA_HOOKCOUNT) {
        return 1 << event->event;
    }
    return weft_lua_has_old_api() ? LUA_MASKRET : LUA_MASKCALL; // of a tail call
}

lua_Hook weft_lua_trip_clear(weft_lua_trip *trip, lua_State *thread, const lua_Debug *event) {
    const int mask =
        lua_gethookmask(thread) == trip->set_mask ? trip->mask : lua_gethookmask(thread);
    const int count = lua_gethookcount(thread) == 1 ? trip->count : lua_gethookcount(thread);
    const int happened = event ? weft_lua_mask_of(event) : 0;
    const int countdown = trip->countdown - (happened == LUA_MASKCOUNT);
    trip->set_mask = 0;
    lua_sethook(thread, trip->hook, mask, count);
    if (countdown > 0 && countdown < count) {
        *weft_lua_countdown(thread) = countdown;
    }
    const bool is_wanted = (mask & happened) && (happened != LUA_MASKCOUNT || countdown <= 0);
    return is_wanted ? trip->hook : NULL;
}
