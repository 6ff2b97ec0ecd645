# find_package(Lanework) gives:
#
#   Lanework::offload    Link this to each target that has device code, or links some.
#   Lanework::simulator  The program lanework-sim.
#   lanework_add_test(NAME <name> [OPTIONS <for the simulator>...] COMMAND <target> [<argument>...])
#                        Adds the test <name>.<architecture> for each simulated architecture.

set(LANEWORK_ARCHITECTURES sm_90 CACHE STRING "The GPUs to compile for, such as sm_90;gfx90a")
get_filename_component(Lanework_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

foreach(_lanework_language IN ITEMS C CXX)
  set(_lanework_compiler
      "${CMAKE_${_lanework_language}_COMPILER_ID} ${CMAKE_${_lanework_language}_COMPILER_VERSION}")
  if(CMAKE_${_lanework_language}_COMPILER_LOADED AND NOT _lanework_compiler MATCHES "^Clang 22\\.")
    set(Lanework_FOUND FALSE)
    set(Lanework_NOT_FOUND_MESSAGE "Lanework needs clang 22, not ${_lanework_compiler}. \
Configure a new build folder with CC=clang-22 CXX=clang++-22.")
    return()
  endif()
endforeach()
if(NOT LANEWORK_ARCHITECTURES)
  set(Lanework_FOUND FALSE)
  set(Lanework_NOT_FOUND_MESSAGE "LANEWORK_ARCHITECTURES names no GPU. Set it, as to sm_90;gfx90a.")
  return()
endif()

if(NOT TARGET Lanework::offload)
  list(TRANSFORM LANEWORK_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE _lanework_gpus)
  set(_lanework_clang "--config=${Lanework_PREFIX}/clang.cfg" -fopenmp ${_lanework_gpus})
  set(_lanework_flang "--config=${Lanework_PREFIX}/flang.cfg" -fopenmp ${_lanework_gpus})
  add_library(Lanework::offload INTERFACE IMPORTED)
  set_target_properties(Lanework::offload PROPERTIES
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:C,CXX>:${_lanework_clang}>;\
$<$<COMPILE_LANG_AND_ID:Fortran,LLVMFlang>:${_lanework_flang}>"
    INTERFACE_LINK_OPTIONS "$<$<LINK_LANGUAGE:C,CXX>:${_lanework_clang}>;\
$<$<LINK_LANG_AND_ID:Fortran,LLVMFlang>:${_lanework_flang}>")

  add_executable(Lanework::simulator IMPORTED)
  set_target_properties(Lanework::simulator PROPERTIES
    IMPORTED_LOCATION "${Lanework_PREFIX}/bin/lanework-sim")
endif()

function(lanework_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 test "" NAME "OPTIONS;COMMAND")
  if(NOT DEFINED test_NAME OR NOT DEFINED test_COMMAND OR DEFINED test_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR
      "Usage: lanework_add_test(NAME <name> [OPTIONS <option>...] COMMAND <target> [<argument>...])")
  endif()
  list(POP_FRONT test_COMMAND program)
  if(TARGET "${program}")
    set(program "$<TARGET_FILE:${program}>")
  endif()
  foreach(gpu IN LISTS LANEWORK_ARCHITECTURES)
    # Features, as in sm_90a or gfx90a:xnack-, are no part of the simulator's names.
    if(gpu MATCHES "^(sm_[0-9]+|gfx90a|gfx1100)")
      add_test(NAME "${test_NAME}.${CMAKE_MATCH_1}" COMMAND Lanework::simulator
        --arch ${CMAKE_MATCH_1} ${test_OPTIONS} "${program}" ${test_COMMAND})
    else()
      message(STATUS "Lanework: no test ${test_NAME}.${gpu}, as the simulator lacks that GPU")
    endif()
  endforeach()
endfunction()
