// The game's tests use the same helpers as the engine's.
#include "tests/engine/support/support.c" // NOLINT(bugprone-suspicious-include)
