# shellcheck shell=bash disable=SC2034
# What each program in programs/ records, worked out from its source. A frame set's first mark only
# begins a frame of it.

TRACY="frames 3
zone tracy/job x1
zone tracy/job part x1
zone tracy/work x1
zone tracy/game::Physics::step x3
zone tracy/load x3
zone tracy/a.png x3
zone tracy/parse x3
zone tracy/level 0 x2
zone tracy/level 1 x1
zone tracy/renamed twice x3
zone tracy/first 1 x3
zone tracy/second x3
zone tracy/by class x3
zone tracy/sized x3
label tracy/load bytes x3
value tracy/load 9007199254740993 x3
label tracy/parse 50% of a.png x3
label tracy/level 0 too late x2
label tracy/level 1 too late x1
plot speed x2 from 0.5 to 2.5
plot bytes x3 from 1024 to 1024
set simulation x2
info 100% literal x1
info coloured x1
warning low x1
instant level 7 x1
instant level 7 (end) x1
lock bodies x3 shared 0 failed 0
lock asset table x3 shared 3 failed 0
lock spin x3 shared 0 failed 3
pool early 1 in, 0 out, 24 live
pool heap 3 in, 1 out, 103 live
pool arena 2 in, 2 out, 0 live"

IN_C="frames 4
zone engine/tick x4
zone remotery/Old x4
zone remotery/New x4
zone tracy/step x4
zone tracy/solve x4
zone tracy/island 1 x4
zone tracy/script x4
zone tracy/made x4
zone tracy/g x4
gpu gpu/pass x4
gpu gpu/sooner x4
label tracy/solve frame 0 x4
value tracy/step 42 x4
plot frame x4 from 0 to 3
plot Hits x4 from 10 to 13
counter Hits in remotery/New 6
set MicroProfileFlip x3
set main x3
info done x1
lock queue x4 shared 0 failed 0
pool old and new 8 in, 8 out, 0 live"

MICROPROFILE="frames 4
zone sections/menu x4
zone microprofile/by text x4
zone render/draw x4
zone render/even x2
zone render/odd x2
zone game/outer x4
zone render/sort x4
zone game/by token x4
label render/draw pass even x2
label render/draw pass odd x2
counter triangles in render/draw 400
plot bodies x4 from 5 to 20
plot memory/main x4 from 1000 to 4000
plot input/events x4 from 3 to 12
instant load 2 x1
instant load 2 (end) x1"

REMOTERY="frames 3
zone remotery/Update x3
zone remotery/Think x3
zone remotery/enemy 0 x2
zone remotery/enemy 1 x1
zone remotery/aim x3
counter Shots in remotery/aim 6
plot Shots x3 from 2 to 6
plot Health x3 from 0 to 0.5
info 50% done x1"

CARBONITE="frames 3
zone carb/send x3
zone carb/update x3
zone physics/island 0 x2
zone physics/island 1 x1
zone physics/100% solved x3
zone physics/shared line x3
zone render/shared line x3
zone carb/receive x3
gpu gpu/frame x3
gpu render/pass 1 x3
plot pairs tested x3 from 0 to 4
flow request from carb/send to carb/receive x3
instant saved x3
set GPU frame x2
lock queue x3 shared 0 failed 0
lock table x3 shared 3 failed 0
pool heap 1 in, 0 out, 64 live
pool pool 2 1 in, 1 out, 0 live"

# physics LETTER...: what physics_host records of libraries with those names.
physics() {
    echo "frames $((2 * $#))
zone remotery/Game x$((2 * $#))
zone tracy/library x$((2 * $#))
zone jolt/job 0 x$((4 * $#))
zone jolt/job 1 x$((4 * $#))
zone jolt/solve x$((8 * $#))"
    printf 'zone jolt/void JPH::System%s::Update(float) x2\n' "$@"
}
