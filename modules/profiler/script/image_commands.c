// The command for frame images.
#include "script/prof.h"

#include <weft/image.h>

enum { IMAGES_LONGEST_INTERVAL = 1000000 };

static int set_image_interval(lua_State *lua) {
    const lua_Integer every =
        lua_isboolean(lua, 1) ? lua_toboolean(lua, 1) : luaL_optinteger(lua, 1, 1);
    luaL_argcheck(lua, every >= 0 && every <= IMAGES_LONGEST_INTERVAL, 1,
                  "it must be true, false, or a number of frames up to 1000000");
    weft_image_set_interval((unsigned)every);
    return 0;
}

const weft_command weft_image_commands[] = {
    {{"prof.images", "([every])",
      "Keeps a small image of each frame, or of one in so many.\nThey show on hovering the frame "
      "strip or a hitch, and go into captures. With false or 0, no more are taken.",
      "prof.images(4)"},
     set_image_interval,
     NULL},
    {{0}, NULL, NULL},
};
