# What find_package(opforge) reads. It defines:
#
#   opforge::runtime       the runtime, with no op and no Python
#   opforge::<name>        each built-in op set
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

file(GLOB _opforge_libraries RELATIVE "${_opforge_root}/lib" "${_opforge_root}/lib/lib*_ops.so")
foreach(_opforge_library IN LISTS _opforge_libraries)
  string(REGEX REPLACE "^lib(.*)_ops\\.so$" "\\1" _opforge_set "${_opforge_library}")
  add_library(opforge::${_opforge_set} SHARED IMPORTED)
  set_target_properties(opforge::${_opforge_set} PROPERTIES
    IMPORTED_LOCATION "${_opforge_root}/lib/${_opforge_library}"
    IMPORTED_SONAME ${_opforge_library}
    INTERFACE_LINK_LIBRARIES opforge::runtime
    # Loading a set registers it, so it must stay even in a program that names none of its symbols.
    INTERFACE_LINK_OPTIONS "LINKER:--no-as-needed")
endforeach()

unset(_opforge_libraries)
unset(_opforge_set)
unset(_opforge_root)
include("${CMAKE_CURRENT_LIST_DIR}/opforgeAddLibrary.cmake")
