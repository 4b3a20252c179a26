# Judges answers of `weft explain --json`. In the input, each is followed by its scenario's truth.

def items: (. // "") | split("|");
def among($list): . as $item | any($list[]; . == $item);
def has_text($part): (. // "") | contains($part);
def zone: "\(.channel)/\(.name)";

inputs
| input as $t
| def is_cause: zone == $t.cause and ($t.track == null or .track == $t.track);
  . as $answer
| (.causes // []) as $causes
| ([$t.cause, $t.second] | map(values)) as $roots
| ($t.waits | items) as $waits
| ($roots + $waits + ($t.around | items)) as $involved
| (first($causes[] | select(is_cause)) // {}) as $root
| (($t.frame_ns // 0) - ($t.median_ns // 0)) as $excess

# The machine took a core away for long enough to change what is true.
| ($t.lost_ns // 0) as $lost
| (if $t.cause == null then $lost > $t.median_ns / 8 and $excess > $t.median_ns / 20
   else $t.state != "preempted" and $lost > ([$excess / 3, 3e6] | max) end)
  as $disturbed

| (if $t.cause == null then .verdict != "found"
   else (.verdict == "found" or ($t.period and .period))
     and ($causes[:$roots | length] | any(is_cause) and (map(zone) | sort) == ($roots | sort))
   end) as $first

| [ (select(.verdict == "found") | $causes[0] | zone | select(among($involved) | not)
      | "blames \(.)"),

    # What a cause says of a thread counts if it comes first, or is at least a quarter of the first.
    ($causes[] | select(.extra_ns * 4 >= $causes[0].extra_ns)
      | zone as $zone
      | (if is_cause then $t.state
         elif $zone == $t.second then $t.second_state
         elif $zone | among($waits) then "asleep"
         else null end) as $real
      | if $real == "asleep" and (.bound == "cpu" or .state == "working") then
          "\($zone) slept, and is called working"
        elif $real == "preempted" and (.bound == "cpu" or .state == "working") then
          "\($zone) was preempted, and is called working"
        elif $real != null and $real != "asleep" and (.bound == "asleep" or .state == "asleep") then
          "\($zone) did not sleep, and is called asleep"
        elif $real == "working" and ($disturbed | not)
          and (.bound == "preempted" or .state == "preempted") then
          "\($zone) worked, and is called preempted"
        else empty end),

    (($t.noise | items) + ($t.game_noise | items) | .[] | . as $noise
      | select(any($answer.summary, $causes[].changed; has_text($noise)))
      | "names \($noise)")
  ] as $false

# Each is a thing that a full answer gives, and whether this one does.
| [ ($t.state | values | [., $root.state == .]),
    ($t.named | items[] | . as $name
      | [., any($answer.summary, $root.changed, $root.label, $root.text; has_text($name))]),
    ($t.faults | values | ["faults", ($root.faults // 0) >= .]),
    (select($t.watched) | ("call", "call_file", "function") as $key | $t[$key] | values | . as $part
      | ["\($key) \(.)", ($root[$key] | has_text($part))]),
    ($t.period | values | [., $answer.period.kind == .]),
    ($t.first_frame | values | ["since \(.)", (($answer.period.first_frame // -9) - . | fabs) <= 1]),
    ($t.every | values | ["every \(.)", $answer.period.every == .]),
    (select($t.period == null and .period and ($disturbed | not)) | ["no period", false])
  ] as $details

| { name: $t.name, kind: $t.kind, aside: ($t.aside // false), watched: ($t.watched // false),
    # An innocent frame that the machine made slow is innocent no more.
    void: ($disturbed and $t.cause == null),
    disturbed: $disturbed, first: $first, false: $false,
    details: ($details | length), lacks: [$details[] | select(.[1] | not) | .[0]],
    said: "\(.verdict): \($causes[:2] | map("\(zone) on \(.track)") | join(", "))" }
