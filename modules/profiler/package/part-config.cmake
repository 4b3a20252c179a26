# find_package(weft-kit) and find_package(weft-compat) are find_package(weft).
include("${CMAKE_CURRENT_LIST_DIR}/../weft/weft-config.cmake")
