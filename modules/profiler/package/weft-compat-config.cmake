# find_package(weft-compat) is find_package(weft).
include("${CMAKE_CURRENT_LIST_DIR}/../weft/weft-config.cmake")
