// A Lua function, for package.loadlib, that plugs SDL's virtual gamepad into the running game.
#include <SDL.h>
#include <lauxlib.h>

// set_button(name, down), with SDL's names: "a", "dpup", "leftstick". The first call plugs it in.
int set_button(lua_State *lua) {
    static SDL_Joystick *pad;
    if (!pad) {
        pad = SDL_JoystickOpen(SDL_JoystickAttachVirtual(SDL_JOYSTICK_TYPE_GAMECONTROLLER, 0,
                                                         SDL_CONTROLLER_BUTTON_MAX, 0));
    }
    const int button = SDL_GameControllerGetButtonFromString(luaL_checkstring(lua, 1));
    if (SDL_JoystickSetVirtualButton(pad, button, (Uint8)lua_toboolean(lua, 2)) != 0) {
        return luaL_error(lua, "%s", SDL_GetError());
    }
    return 0;
}
