# Weft as a part of another CMake project, through FetchContent or add_subdirectory. It gives the
# targets of an installed Weft, and builds only those that the project links.
# premake5.lua is what builds Weft's own programs and tests.
cmake_minimum_required(VERSION 3.18)
project(weft C)
include(modules/profiler/package/from-source.cmake)
