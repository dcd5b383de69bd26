# opforge_add_library(<name> SCHEMAS <file>... [SOURCES <file>...] [DEPS <target>...]
#                     [NO_BUILTIN_OPS])
#
# Builds the op set <name> as a shared library of that target name. Linking it registers the ops.
#
#   SCHEMAS         its YAML files
#   SOURCES         the C++ sources of its kernels and C++ rules
#   DEPS            other op sets made by this function, whose definitions it may use, and libraries
#   NO_BUILTIN_OPS  does not link the built-in set; it must then use no built-in struct or op
#
# The Python package is <name>.generated/python/<name> in the current binary directory. The target's
# property OPFORGE_PYTHON_PATH is the folder to put on PYTHONPATH.

cmake_policy(VERSION 3.20)

# Each path below the deepest folder that holds them all, without its extension.
function(_opforge_stems result)
  cmake_path(GET ARGV1 PARENT_PATH root)
  foreach(file IN LISTS ARGN)
    cmake_path(IS_PREFIX root "${file}" inside)
    while(NOT inside)
      cmake_path(GET root PARENT_PATH root)
      cmake_path(IS_PREFIX root "${file}" inside)
    endwhile()
  endforeach()
  set(stems "")
  foreach(file IN LISTS ARGN)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${root}")
    cmake_path(REMOVE_EXTENSION file LAST_ONLY)
    list(APPEND stems "${file}")
  endforeach()
  set(${result} "${stems}" PARENT_SCOPE)
endfunction()

function(opforge_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "NO_BUILTIN_OPS" "" "SCHEMAS;SOURCES;DEPS")
  if(NOT arg_SCHEMAS OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: opforge_add_library(<name> SCHEMAS <file>... "
                        "[SOURCES <file>...] [DEPS <target>...] [NO_BUILTIN_OPS])")
  endif()
  if(NOT OPFORGE_EXECUTABLE)
    message(FATAL_ERROR "The opforge command was not found. Set OPFORGE_EXECUTABLE.")
  endif()

  set(schemas "")
  foreach(file IN LISTS arg_SCHEMAS)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    list(APPEND schemas "${file}")
  endforeach()

  # Entries of the form <set>=<file>, as --dep takes them. A set comes after those that it sees.
  set(seen "")
  foreach(dep IN LISTS arg_DEPS)
    if(TARGET ${dep})
      get_property(more TARGET ${dep} PROPERTY OPFORGE_SCHEMAS)
      list(APPEND seen ${more})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES seen)
  list(TRANSFORM seen PREPEND "--dep=" OUTPUT_VARIABLE dep_arguments)
  list(TRANSFORM seen REPLACE "^[A-Za-z0-9_]+=(.*)$" "\\1" OUTPUT_VARIABLE dep_schemas)
  list(TRANSFORM schemas PREPEND "${name}=" OUTPUT_VARIABLE own)
  list(APPEND seen ${own})

  set(out "${CMAKE_CURRENT_BINARY_DIR}/${name}.generated")
  set(generated "${out}/cpp/${name}/op_set.cc")
  _opforge_stems(stems ${schemas})
  foreach(stem IN LISTS stems)
    foreach(suffix IN ITEMS .decl.h .h .cc)
      list(APPEND generated "${out}/cpp/${name}/${stem}${suffix}")
    endforeach()
  endforeach()

  # The generator leaves unchanged files alone, so only the shards of an edit are recompiled.
  add_custom_command(
    OUTPUT "${out}.stamp"
    BYPRODUCTS ${generated}
    COMMAND "${OPFORGE_EXECUTABLE}" generate ${schemas} --name ${name} -o "${out}" ${dep_arguments}
    COMMAND "${CMAKE_COMMAND}" -E touch "${out}.stamp"
    DEPENDS ${schemas} ${dep_schemas} "${OPFORGE_EXECUTABLE}"
    COMMENT "Generating the op set ${name}"
    VERBATIM)
  add_custom_target(${name}_generate DEPENDS "${out}.stamp")

  add_library(${name} SHARED ${generated} ${arg_SOURCES})
  add_dependencies(${name} ${name}_generate)
  target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${out}/cpp>")
  target_link_libraries(${name} PUBLIC ${arg_DEPS} opforge::runtime)
  if(NOT arg_NO_BUILTIN_OPS)
    target_link_libraries(${name} PUBLIC opforge::relay)
  endif()
  target_link_options(${name}
    PRIVATE "LINKER:-z,defs" "LINKER:-Bsymbolic-functions"
    INTERFACE "LINKER:--no-as-needed")
  set_target_properties(${name} PROPERTIES
    OUTPUT_NAME ${name}_ops
    # The generator expression stops multi-configuration generators from adding a subfolder.
    LIBRARY_OUTPUT_DIRECTORY "$<1:${out}/python/${name}>"
    OPFORGE_PYTHON_PATH "${out}/python"
    OPFORGE_SCHEMAS "${seen}")
endfunction()
