# Boost's headers, threads and the C++ run-time library. Sets `versions` and `cxx_runtime`.
string(STRIP "Highway ${hwy_VERSION}" versions)

# This is set for every selection of families, so that a compiler cache can share their objects.
if(NOT EMSCRIPTEN)
  target_compile_definitions(${target} PRIVATE BOOST_ALL_NO_LIB)
endif()
if(needs_boost)
  if(NOT VERIKERN_BOOST_INCLUDE_DIR AND NOT EMSCRIPTEN)
    find_package(Boost 1.74 QUIET)
  endif()
  if(NOT VERIKERN_BOOST_INCLUDE_DIR AND TARGET Boost::headers)
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:Boost::headers>)
  else()
    # The headers serve any processor, so a cross build can use the build machine's.
    find_path(VERIKERN_BOOST_INCLUDE_DIR boost/version.hpp PATHS /usr/local/include /usr/include
      PATH_SUFFIXES include NO_CMAKE_FIND_ROOT_PATH DOC "The directory that holds boost/")
    if(NOT EXISTS ${VERIKERN_BOOST_INCLUDE_DIR}/boost/version.hpp)
      message(FATAL_ERROR "The families decision, random, cluster and lcd need the headers of "
        "Boost 1.74 or later. Install them, set VERIKERN_BOOST_INCLUDE_DIR to the directory that "
        "holds boost/, or limit VERIKERN_FAMILIES to sums and assignment.")
    endif()
    verikern_include_isolated(${VERIKERN_BOOST_INCLUDE_DIR} boost)
    file(STRINGS ${VERIKERN_BOOST_INCLUDE_DIR}/boost/version.hpp line
      REGEX "^#define BOOST_LIB_VERSION")
    string(REGEX MATCH "([0-9]+)_([0-9]+)" line "${line}")
    set(Boost_VERSION ${CMAKE_MATCH_1}.${CMAKE_MATCH_2}.0)
    # Boost 1.74 does not detect that libc++ has removed std::unary_function.
    target_compile_definitions(${target} PRIVATE BOOST_NO_CXX98_FUNCTION_BASE)
  endif()
  string(APPEND versions ", Boost ${Boost_VERSION}")
endif()

if(EMSCRIPTEN)
  # Failures are exceptions inside the library.
  target_compile_options(${target} PRIVATE -fwasm-exceptions -msimd128)
  target_link_options(${target} INTERFACE -fwasm-exceptions)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  return()
endif()

find_package(Threads REQUIRED)
target_link_libraries(${target} PRIVATE Threads::Threads)

# A program written in C is linked without the C++ run-time library.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM cxx_runtime "" ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
foreach(library IN LISTS cxx_runtime)
  target_link_libraries(${target} INTERFACE $<$<LINK_LANGUAGE:C>:${library}>)
endforeach()
