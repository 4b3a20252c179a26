#!/bin/bash
# Hosts that fork, exit without a shutdown, unload Weft, or have large thread-locals.
# shellcheck disable=SC2317 # the functions are called through `check`
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

weft=$prefix/bin/weft
# shellcheck source=endings.sh
source "$checkout/tests/api/endings.sh"

build_with "weft-static lua5.4" "$programs/forker.c" -pthread || bail_out "the host that forks builds"
mv program forker

forks_while_running() {
    run_afresh "$WORK/forker" running && is_whole out/stream.weft 100 && is_whole out/saved.weft 100 &&
        [[ ! -e out/child.weft && ! -e out/child ]]
}
check "a child of fork does nothing, and its parent's files stay whole" forks_while_running

forks_as_a_daemon() {
    run_afresh "$WORK/forker" daemon && is_whole out/before.weft 1 && is_whole out/after.weft 1
}
check "a child can start Weft if its parent was not running it" forks_as_a_daemon

build_with weft "$programs/quitter.c" -pthread && mv program quitter-shared
build_with weft-static "$programs/quitter.c" -pthread && mv program quitter-static

# quits PROGRAM WAY LAST_MESSAGE
quits() {
    run_afresh "$WORK/$1" "$2" && left_whole_files && has_message out/stream.weft "$3"
}
for program in quitter-shared quitter-static; do
    check "$program: returning from main completes every file" quits $program return "said by a destructor"
    check "$program: so does exit on a thread, while others mark" quits $program thread "said by a destructor"
done
check "so does the last thread's end, which the watcher does not outlive" quits quitter-shared last-thread "said by a destructor"
check "so does exit in a visitor" quits quitter-shared visitor "said by a destructor"
check "and with weft_shutdown as an exit handler" quits quitter-shared visitor-shutdown "after the save"
check "so does exit in a sink" quits quitter-shared sink "after the save"
check "so does exit in the allocator, under a lock" quits quitter-shared allocator "after the save"
check "so does exit while a thread is stuck in a callback" quits quitter-shared stuck "said by a destructor"
check "weft_shutdown in a late exit handler gives every block back" quits quitter-shared late-shutdown "after the save"

cc "$programs/plug_in_host.c" -pthread -o lone_host
build_with weft "$programs/plug_in_host.c" -pthread -Wl,--no-as-needed && mv program host_with_weft

# unloads HOST PACKAGE [FLAG]
unloads() {
    build_with "$2" -shared -fPIC "${@:3}" "$programs/plug_in.c" && mv program plug_in.so &&
        run_afresh "$WORK/$1" "$WORK/plug_in.so" first.weft second.weft &&
        is_whole out/first.weft 20 && is_whole out/second.weft 20 && has_message out/first.weft unloading
}
for package in weft weft-static; do
    check "$package: a plug-in is unloaded and loaded again" unloads lone_host $package
    check "$package: and with a shutdown in its destructor" unloads lone_host $package -DSHUTS_DOWN
done
check "a plug-in with the static library and 64 KiB of thread-locals loads" unloads lone_host weft-static -DHEAVY
check "Weft stays loaded after a plug-in, and does not call its allocator" unloads host_with_weft weft -DALLOCATES

serves_in_a_heavy_host() {
    build_with weft "$programs/heavy_host.c" && run_afresh "$WORK/program" && is_whole out/stream.weft 10
}
check "Weft's threads fit large thread-locals, and leave signals alone" serves_in_a_heavy_host
finish
