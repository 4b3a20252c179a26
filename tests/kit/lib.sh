# shellcheck shell=bash
# For the kit's examples, each of which is built against an installed Weft.
# shellcheck source=examples.sh
source "$(dirname "${BASH_SOURCE[0]}")/examples.sh"
# shellcheck source=../api/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../api/lib.sh"
