# Prints the judgements of judge.jq, then their rates. Ends with status 1 if a rate misses its limit.

def left($width): tostring | . + " " * ([$width - length, 1] | max);
def right($width): tostring | " " * ([$width - length, 1] | max) + .;
def count(condition): map(select(condition)) | length;
def percent($part; $whole): "\(1000 * $part / $whole | round / 10)%";
def title:
  (if .aside then "kept aside" else "open" end) + ", "
  + (if .watched then "with" else "without" end) + " the watcher";

def line:
  (.name + (if .watched then " +watch" else "" end) | left(46))
  + (if .void then "void" elif .first then "first" else "MISS" end | left(6))
  + ([ (select(.first | not) | .said),
       (select(.void | not) | .false[] | "FALSE: \(.)"),
       (select(.first and .lacks != []) | "lacks: \(.lacks | join(", "))"),
       (select(.disturbed) | "the machine was busy")
     ] | join("; "));

def row($name):
  (map(.details) | add) as $details
  | "  " + ($name | left(16)) + (length | right(5)) + (count(.first) | right(7))
  + (count(.false != []) | right(7))
  + ("\($details - (map(.lacks | length) | add)) of \($details)" | right(12));

def passes: 10 * count(.first) >= 9 * length and 50 * count(.false != []) <= length;

map(select(.void | not)) as $counted
| ($counted | group_by([.aside, .watched])) as $groups
| (sort_by([.aside, .kind, .name, .watched])[] | line),
  ( $groups[]
    | "", (.[0] | title), "  kind             runs  first  false     details",
      (group_by(.kind)[] | row(.[0].kind)), row("all"),
      "  first in \(percent(count(.first); length)), false in \(percent(count(.false != []); length))"
  ),
  "",
  "\(count(.disturbed)) of \(length) runs were disturbed by other work; \(count(.void)) of them are void.",
  ( $counted
    | if length == 0 then "Nothing was judged.\n" | halt_error(2)
      elif group_by(.watched) | all(passes) then "Passed: at least 90% first, and at most 2% false."
      else "Failed: under 90% first, or over 2% false.\n" | halt_error(1) end )
