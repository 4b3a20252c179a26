// Private to script/: the state that its files share.
#pragma once

#include "console/sandbox.h"
#include "engine/script/script.h"

struct script {
    weft_sandbox sandbox;
    weft_shell *shell;
};

// Makes the shell, which logs to the engine's log and calls Lua under the limits.
void script_open_shell(script *script);
