// Finding a file or folder whose name was typed in other letters' case, as Windows would.
#pragma once

#include "base/file.h"

// Unless `path` exists, gives its last `parts` names the case that they have on the disk, where
// there is such an entry. False, with the error set, if a name could be either of two.
bool weft_path_take_case(char path[WEFT_PATH_SIZE], int parts);
