# What find_package(opforge) reads. It defines:
#
#   opforge::runtime       the runtime, with no op and no Python
#   opforge::relay         the built-in op set
#   opforge_add_library()  see opforgeAddLibrary.cmake
#   OPFORGE_EXECUTABLE     the `opforge` command

if(TARGET opforge::runtime)
  return()
endif()

get_filename_component(_opforge_root "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)

# The command that was installed with this package: in a prefix, or by `pip install --target`.
find_program(OPFORGE_EXECUTABLE opforge
  HINTS "${_opforge_root}/../../../../bin" "${_opforge_root}/../bin"
  DOC "The opforge command")

add_library(opforge::runtime SHARED IMPORTED)
set_target_properties(opforge::runtime PROPERTIES
  IMPORTED_LOCATION "${_opforge_root}/lib/libopforge.so"
  IMPORTED_SONAME libopforge.so
  INTERFACE_COMPILE_FEATURES cxx_std_20
  INTERFACE_INCLUDE_DIRECTORIES "${_opforge_root}/include"
  INTERFACE_LINK_DIRECTORIES "${_opforge_root}/lib"
  INTERFACE_LINK_LIBRARIES "${_opforge_root}/lib/dependencies.ld")

add_library(opforge::relay SHARED IMPORTED)
set_target_properties(opforge::relay PROPERTIES
  IMPORTED_LOCATION "${_opforge_root}/lib/librelay_ops.so"
  IMPORTED_SONAME librelay_ops.so
  INTERFACE_LINK_LIBRARIES opforge::runtime
  # Loading a set registers it, so it must stay even in a program that names none of its symbols.
  INTERFACE_LINK_OPTIONS "LINKER:--no-as-needed")

unset(_opforge_root)
include("${CMAKE_CURRENT_LIST_DIR}/opforgeAddLibrary.cmake")
