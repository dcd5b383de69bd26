# opforge_add_library(<name> SCHEMAS <file>... [SOURCES <file>...] [DEPS <target>...]
#                     [NO_BUILTIN_OPS])
#
# Builds the op set <name> as a shared library of that target name. Linking it registers the ops.
# The sets that its `uses` names are linked: built-in or installed ones, and earlier targets.
#
#   SCHEMAS         its YAML files
#   SOURCES         the C++ sources of its kernels and C++ rules
#   DEPS            other op sets made by this function, whose definitions it may use, and libraries
#   NO_BUILTIN_OPS  links a built-in set that it uses only if its code needs that
#
# The Python package is <name>.generated/python/<name> in the current binary directory. The target's
# property OPFORGE_PYTHON_PATH is the folder to put on PYTHONPATH.

cmake_policy(VERSION 3.20)

# The items of the JSON array at a key.
function(_opforge_json_list result json key)
  string(JSON count LENGTH "${json}" ${key})
  set(items "")
  foreach(index RANGE ${count})
    if(index LESS count)
      string(JSON item GET "${json}" ${key} ${index})
      list(APPEND items "${item}")
    endif()
  endforeach()
  set(${result} "${items}" PARENT_SCOPE)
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

  # An edit may change `uses`, and with it what is linked.
  foreach(file IN LISTS schemas)
    if(EXISTS "${file}")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    endif()
  endforeach()
  execute_process(
    COMMAND "${OPFORGE_EXECUTABLE}" generate --plan ${schemas} --name ${name}
    OUTPUT_VARIABLE plan
    COMMAND_ERROR_IS_FATAL ANY)
  foreach(key IN ITEMS outputs link_flags uses)
    _opforge_json_list(${key} "${plan}" ${key})
  endforeach()
  set(out "${CMAKE_CURRENT_BINARY_DIR}/${name}.generated")
  list(TRANSFORM outputs PREPEND "${out}/")

  # A set of this project comes before an installed one of the same name.
  set(deps ${arg_DEPS})
  foreach(used IN LISTS uses)
    if(TARGET ${used})
      list(APPEND deps ${used})
    endif()
  endforeach()
  set(libraries "")
  set(if_needed "")
  set(includes "")
  set(options "")
  string(JSON count LENGTH "${plan}" installed)
  foreach(index RANGE ${count})
    if(index LESS count)
      string(JSON used MEMBER "${plan}" installed ${index})
      string(JSON library GET "${plan}" installed ${used} library)
      string(JSON include GET "${plan}" installed ${used} include)
      string(JSON folder GET "${plan}" installed ${used} search)
      if(NOT TARGET opforge::${used} AND NOT TARGET ${used})
        list(APPEND libraries "${library}")
        list(APPEND includes "${include}")
        list(APPEND options "--search=${folder}")
      elseif(TARGET opforge::${used} AND arg_NO_BUILTIN_OPS)
        list(APPEND if_needed "${library}")
      elseif(TARGET opforge::${used})
        list(APPEND libraries opforge::${used})
      endif()
    endif()
  endforeach()

  # A set comes after those that it sees.
  set(seen "")
  foreach(dep IN LISTS deps)
    if(TARGET ${dep})
      get_property(more TARGET ${dep} PROPERTY OPFORGE_SETS)
      list(APPEND seen ${more})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES seen)
  set(stamps "")
  foreach(dep IN LISTS seen)
    get_property(folder TARGET ${dep} PROPERTY OPFORGE_PYTHON_PATH)
    cmake_path(GET folder PARENT_PATH parent)
    list(APPEND options "--dep=${folder}/${dep}")
    list(APPEND stamps ${dep}_generate "${parent}.stamp")
  endforeach()

  # The generator leaves unchanged files alone, so only the shards of an edit are recompiled.
  add_custom_command(
    OUTPUT "${out}.stamp"
    BYPRODUCTS ${outputs}
    COMMAND "${OPFORGE_EXECUTABLE}" generate ${schemas} --name ${name} -o "${out}" ${options}
    COMMAND "${CMAKE_COMMAND}" -E touch "${out}.stamp"
    DEPENDS ${schemas} ${stamps} "${OPFORGE_EXECUTABLE}"
    COMMENT "Generating the op set ${name}"
    VERBATIM)
  add_custom_target(${name}_generate DEPENDS "${out}.stamp")

  add_library(${name} SHARED ${outputs} ${arg_SOURCES})
  add_dependencies(${name} ${name}_generate)
  target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${out}/cpp>" ${includes})
  target_link_libraries(${name} PUBLIC ${deps} ${libraries} opforge::runtime)
  target_link_libraries(${name} PRIVATE -Wl,--push-state,--as-needed ${if_needed} -Wl,--pop-state)
  target_link_options(${name} PRIVATE ${link_flags} PUBLIC "LINKER:--no-as-needed")
  string(JSON library GET "${plan}" library)
  string(REGEX REPLACE "^lib(.*)\\.so$" "\\1" library "${library}")
  list(APPEND seen ${name})
  set_target_properties(${name} PROPERTIES
    OUTPUT_NAME ${library}
    # The generator expression stops multi-configuration generators from adding a subfolder.
    LIBRARY_OUTPUT_DIRECTORY "$<1:${out}/python/${name}>"
    OPFORGE_PYTHON_PATH "${out}/python"
    OPFORGE_SETS "${seen}")
endfunction()
