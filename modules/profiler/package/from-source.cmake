# The targets behind the CMakeLists.txt at the top. The folders come from weft.lua, and each
# optional library is used if it is there.
set(modules "${PROJECT_SOURCE_DIR}/modules")
set(profiler "${modules}/profiler")
set(generated "${PROJECT_BINARY_DIR}/gen")
file(MAKE_DIRECTORY "${generated}")
find_program(WEFT_SHELL sh REQUIRED)
find_package(Threads REQUIRED)
add_library(weft-settings INTERFACE)

# Adds the sources in each folder that are for this system. `search` is GLOB or GLOB_RECURSE.
function(weft_sources target search)
  foreach(folder ${ARGN})
    file(${search} sources CONFIGURE_DEPENDS "${folder}/*.c")
    if(WIN32)
      list(FILTER sources EXCLUDE REGEX "_(posix|linux)\\.c$")
    else()
      list(FILTER sources EXCLUDE REGEX "_win32\\.c$")
    endif()
    target_sources(${target} PRIVATE ${sources})
  endforeach()
endfunction()

# Keeps what a script prints. An unchanged file is left alone, so that nothing is built again.
function(weft_generate name script)
  execute_process(COMMAND "${WEFT_SHELL}" "${PROJECT_SOURCE_DIR}/scripts/${script}" ${ARGN}
    OUTPUT_FILE "${generated}/${name}.new" RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "Weft's scripts/${script} failed")
  endif()
  configure_file("${generated}/${name}.new" "${generated}/${name}" COPYONLY)
endfunction()

# Weft is optimised in a project that names no build type, and takes no part in its warnings.
function(weft_library target kind)
  add_library(${target} ${kind} EXCLUDE_FROM_ALL)
  target_link_libraries(${target} PRIVATE weft-settings)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
  target_include_directories(${target} PRIVATE "${modules}" "${profiler}" "${generated}")
  target_include_directories(${target} SYSTEM PUBLIC "${profiler}/include")
  if(WIN32)
    target_compile_definitions(${target} PRIVATE _WIN32_WINNT=0x0A00 _CRT_SECURE_NO_WARNINGS)
  else()
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  endif()
  if(MSVC)
    target_compile_options(${target} PRIVATE /experimental:c11atomics /GT /utf-8)
  else()
    target_compile_options(${target} PRIVATE -w -ffunction-sections -fdata-sections
      $<$<CONFIG:>:-O2>)
  endif()
endfunction()

# It is imported, as in an installed Weft. With an alias, a library that links Weft could not be
# exported by install(EXPORT).
function(weft_public_name name target)
  add_library(${name} INTERFACE IMPORTED GLOBAL)
  set_target_properties(${name} PROPERTIES INTERFACE_LINK_LIBRARIES ${target})
endfunction()

# Defines WEFT_WITH_<NAME> if the header is there, and the library too if one is named.
function(weft_option name loss header)
  find_path(WEFT_${name}_INCLUDE "${header}")
  set(library "")
  if(ARGN)
    find_library(WEFT_${name}_LIBRARY ${ARGN})
    set(library "${WEFT_${name}_LIBRARY}")
  endif()
  if(NOT WEFT_${name}_INCLUDE OR (ARGN AND NOT library))
    message(STATUS "Weft: there is no ${header}, so ${loss}")
    return()
  endif()
  target_compile_definitions(weft-settings INTERFACE WEFT_WITH_${name})
  target_include_directories(weft-settings INTERFACE "${WEFT_${name}_INCLUDE}")
  target_link_libraries(weft-settings INTERFACE ${library})
endfunction()

# Adds the folders of one of weft.lua's lists, with those below them.
function(weft_folders target list)
  file(READ "${profiler}/weft.lua" description)
  string(REGEX MATCH "weft\\.${list} =[^}]*" names "${description}")
  string(REGEX MATCHALL "\"[^\"]+\"" names "${names}")
  string(REPLACE "\"" "" names "${names}")
  foreach(name ${names})
    weft_sources(${target} GLOB_RECURSE "${profiler}/${name}")
  endforeach()
endfunction()

# ---- The library -------------------------------------------------------------------------------

weft_generate(viewer.html bundle-page.sh)
weft_generate(viewer_embedded.c embed.sh "weft_viewer_page=${generated}/viewer.html")
target_compile_definitions(weft-settings INTERFACE WEFT_WITH_VIEWER)
weft_option(ZSTD "captures are not compressed" zstd.h zstd)
if(NOT WIN32)
  weft_option(ZLIB "the data in HTML files is not compressed" zlib.h z)
  weft_option(LIBDW "call stacks name only exported functions" elfutils/libdwfl.h)
  weft_option(MICROHTTPD "the viewer cannot be served" microhttpd.h)
endif()

function(weft_whole_library target kind)
  weft_library(${target} ${kind})
  weft_folders(${target} core)
  weft_folders(${target} viewer)
  weft_sources(${target} GLOB "${profiler}/compat")
  target_sources(${target} PRIVATE "${generated}/viewer_embedded.c")
  target_link_libraries(${target} PUBLIC Threads::Threads ${CMAKE_DL_LIBS}
    $<$<NOT:$<PLATFORM_ID:Windows>>:m>)
endfunction()

weft_whole_library(weft-static STATIC)
weft_public_name(weft::static weft-static)
target_link_options(weft-static INTERFACE $<$<NOT:$<PLATFORM_ID:Windows>>:-Wl,--gc-sections>)

# With shared libraries in the project, all of them must find the same Weft.
if(BUILD_SHARED_LIBS)
  weft_whole_library(weft-shared SHARED)
  set_target_properties(weft-shared PROPERTIES OUTPUT_NAME weft DEFINE_SYMBOL WEFT_BUILD_SHARED)
  weft_public_name(weft::weft weft-shared)
else()
  weft_public_name(weft::weft weft-static)
endif()

# ---- Other profilers' marks --------------------------------------------------------------------

function(weft_compat_library target weft)
  weft_library(${target} STATIC)
  weft_sources(${target} GLOB "${profiler}/compat/hooks")
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET default)
  target_include_directories(${target} SYSTEM INTERFACE "${generated}/compat"
    "${generated}/compat/tracy")
  target_compile_definitions(${target} INTERFACE TRACY_ENABLE)
  target_link_options(${target} INTERFACE
    $<IF:$<BOOL:${MSVC}>,/include:weft_jolt_hooks_,LINKER:--undefined=weft_jolt_hooks_>)
  target_link_libraries(${target} PUBLIC ${weft})
endfunction()

find_file(WEFT_X11_COLORS rgb.txt PATHS /usr/share/X11 DOC "The names of colours")
if(WEFT_X11_COLORS)
  set(ENV{X11_COLORS} "${WEFT_X11_COLORS}")
  weft_generate(compat-headers.log compat-headers.sh "${generated}/staged")
  file(GLOB_RECURSE headers RELATIVE "${generated}/staged" "${generated}/staged/*")
  foreach(header ${headers})
    configure_file("${generated}/staged/${header}" "${generated}/compat/${header}" COPYONLY)
  endforeach()
  weft_generate(compat/weft_colors.h color-names.sh)
  weft_compat_library(weft-compat weft::weft)
  weft_compat_library(weft-compat-static weft::static)
  weft_public_name(weft::compat weft-compat)
  weft_public_name(weft::compat-static weft-compat-static)
else()
  message(STATUS "Weft: WEFT_X11_COLORS was not found, so there is no weft-compat. Set it to "
    "X11's rgb.txt, or on Debian install x11-common")
endif()

# ---- The kit -----------------------------------------------------------------------------------

find_path(WEFT_LUA_INCLUDE lua.h PATH_SUFFIXES lua5.4 lua54 lua)
find_library(WEFT_LUA_LIBRARY NAMES lua5.4 lua54 lua)
if(WEFT_LUA_INCLUDE)
  weft_folders(weft-static scripting)
  target_include_directories(weft-static PRIVATE "${WEFT_LUA_INCLUDE}")
endif()

find_path(WEFT_STB_INCLUDE stb/stb_truetype.h)
find_file(WEFT_FONT JetBrainsMono-Regular.ttf PATHS /usr/share/fonts
  PATH_SUFFIXES truetype/jetbrains-mono jetbrains-mono-fonts TTF DOC "The kit's built-in font")
foreach(need WEFT_LUA_INCLUDE WEFT_LUA_LIBRARY WEFT_STB_INCLUDE WEFT_FONT)
  if(NOT ${need})
    message(STATUS "Weft: ${need} was not found, so there is no weft-kit. Set it, or on Debian "
      "install liblua5.4-dev, libstb-dev and fonts-jetbrains-mono")
    return()
  endif()
endforeach()

weft_library(weft-kit STATIC)
weft_public_name(weft::kit weft-kit)
weft_sources(weft-kit GLOB "${profiler}/kit" "${modules}/console" "${modules}/font")
weft_generate(font_embedded.c embed.sh "weft_built_in_font=${WEFT_FONT}")
target_sources(weft-kit PRIVATE "${generated}/font_embedded.c")
target_include_directories(weft-kit PRIVATE "${WEFT_LUA_INCLUDE}" "${WEFT_STB_INCLUDE}")
target_link_libraries(weft-kit PUBLIC weft-static "${WEFT_LUA_LIBRARY}")

function(weft_leave_out pattern lack)
  message(STATUS "Weft: there is no ${lack}, so the kit does without ${pattern}")
  get_target_property(sources weft-kit SOURCES)
  list(FILTER sources EXCLUDE REGEX "/${pattern}[^/]*$")
  set_target_properties(weft-kit PROPERTIES SOURCES "${sources}")
endfunction()

# A back end is built against the project's own target if it has one, and else against the system's
# headers. With neither, it is left out. The project links the library itself.
function(weft_back_end name pattern header)
  foreach(target ${ARGN})
    if(TARGET ${target})
      target_include_directories(weft-kit PRIVATE
        $<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>)
      return()
    endif()
  endforeach()
  find_path(WEFT_${name}_INCLUDE "${header}" PATH_SUFFIXES ${name})
  if(WEFT_${name}_INCLUDE)
    target_include_directories(weft-kit PRIVATE "${WEFT_${name}_INCLUDE}")
  else()
    weft_leave_out(${pattern} ${header})
  endif()
endfunction()

weft_back_end(SDL2 kit_sdl SDL.h SDL2::SDL2 SDL2::SDL2-static)
weft_back_end(GLFW kit_glfw GLFW/glfw3.h glfw)
find_program(WEFT_GLSLANG glslangValidator NO_CMAKE_PATH NO_CMAKE_SYSTEM_PATH) # as the script does
if(WEFT_GLSLANG)
  weft_generate(kit_vulkan_spirv.h spirv-arrays.sh "${profiler}/kit/kit_vulkan.frag"
    "${profiler}/kit/kit_vulkan.vert")
  weft_back_end(VULKAN kit_vulkan vulkan/vulkan_core.h Vulkan::Headers Vulkan::Vulkan)
else()
  weft_leave_out(kit_vulkan glslangValidator)
endif()
