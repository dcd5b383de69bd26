# Installed in <prefix>/share/cmake/opforge, where CMake looks. The real file is in the package.

execute_process(
  COMMAND "${CMAKE_CURRENT_LIST_DIR}/../../../bin/opforge" path cmake
  OUTPUT_VARIABLE _opforge_cmake
  OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)
include("${_opforge_cmake}/opforgeConfigVersion.cmake")
