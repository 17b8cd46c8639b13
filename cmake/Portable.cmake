# Takes the dependencies from the directory that scripts/gather-dependencies writes, for a target
# whose system has none of them.
cmake_path(ABSOLUTE_PATH VERIKERN_PORTABLE_DIRECTORY OUTPUT_VARIABLE portable)
if(NOT EXISTS ${portable}/complete)
  message(FATAL_ERROR "VERIKERN_PORTABLE_DIRECTORY is ${portable}, which has no dependencies. "
    "Run scripts/gather-dependencies.")
endif()

list(PREPEND CMAKE_PREFIX_PATH ${portable})
set(VERIKERN_BOOST_INCLUDE_DIR ${portable}/include)
if(NOT FETCHCONTENT_SOURCE_DIR_VERIKERN_HIGHWAY)
  set(FETCHCONTENT_SOURCE_DIR_VERIKERN_HIGHWAY ${portable}/highway)
endif()

if(VERIKERN_CLI)
  # A shared library, because its licence, the LGPL, lets a user replace it.
  add_library(csv SHARED ${portable}/libcsv/libcsv.c)
  # It defines SIZE_MAX for itself.
  target_compile_options(csv PRIVATE -w)
  if(WIN32)
    # Without a list the linker would export the C library's start-up code too, such as atexit.
    file(READ ${portable}/libcsv/csv.h csv_header)
    string(REGEX MATCHALL "csv_[a-z0-9_]+\\(" csv_exports "${csv_header}")
    string(REPLACE "(" "\n" csv_exports ${csv_exports})
    file(CONFIGURE OUTPUT csv.def CONTENT "EXPORTS\n${csv_exports}")
    target_sources(csv PRIVATE ${PROJECT_BINARY_DIR}/csv.def)
  endif()
  set(VERIKERN_CSV_LIBRARY csv)
  set(VERIKERN_CSV_INCLUDE_DIR ${portable}/libcsv)
  if(VERIKERN_INSTALL)
    install(TARGETS csv)
  endif()
endif()
