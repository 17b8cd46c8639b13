# A toolchain file for Zig's clang, which brings the C library and a static libc++ of every target:
#
#   pip install ziglang
#   cmake --toolchain cmake/zig.cmake -DZIG_TARGET=x86_64-windows-gnu ...
#
# ZIG_TARGET is ARCHITECTURE-SYSTEM[-ABI], such as x86_64-linux-gnu.2.28 or aarch64-macos.13.0.
# ZIG_EXECUTABLE defaults to `zig` on PATH, or else to that of Python's ziglang package.
if(NOT ZIG_TARGET MATCHES "^(x86_64|aarch64)-(linux|windows|macos)")
  message(FATAL_ERROR "ZIG_TARGET is '${ZIG_TARGET}'; expected x86_64 or aarch64, then -linux, "
    "-windows or -macos, as in x86_64-windows-gnu")
endif()
set(zig_processor ${CMAKE_MATCH_1})
set(zig_system_linux Linux)
set(zig_system_windows Windows)
set(zig_system_macos Darwin)
set(zig_system ${zig_system_${CMAKE_MATCH_2}})
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG_TARGET ZIG_EXECUTABLE)

# A build for the host's own system is not marked as a cross build, so that it may run Python.
string(REGEX REPLACE "^AMD64$" x86_64 zig_host_processor "${CMAKE_HOST_SYSTEM_PROCESSOR}")
string(REGEX REPLACE "^(arm64|ARM64)$" aarch64 zig_host_processor "${zig_host_processor}")
if(NOT "${zig_system} ${zig_processor}" STREQUAL "${CMAKE_HOST_SYSTEM_NAME} ${zig_host_processor}")
  set(CMAKE_SYSTEM_NAME ${zig_system})
  set(CMAKE_SYSTEM_PROCESSOR ${zig_processor})
endif()

if(NOT ZIG_EXECUTABLE)
  find_program(ZIG_PYTHON NAMES ${Python_EXECUTABLE} python3 python NAMES_PER_DIR)
  execute_process(COMMAND ${ZIG_PYTHON} -c "import ziglang; print(*ziglang.__path__, end='')"
    OUTPUT_VARIABLE zig_package_directory ERROR_QUIET)
  find_program(ZIG_EXECUTABLE zig PATHS ${zig_package_directory} REQUIRED)
endif()
set(CMAKE_C_COMPILER ${ZIG_EXECUTABLE} cc)
set(CMAKE_CXX_COMPILER ${ZIG_EXECUTABLE} c++)
set(CMAKE_C_COMPILER_TARGET ${ZIG_TARGET})
set(CMAKE_CXX_COMPILER_TARGET ${ZIG_TARGET})

# CMake admits no arguments in the names of these tools, so each gets a script.
foreach(zig_tool ar ranlib rc)
  set(zig_script_${zig_tool} ${CMAKE_BINARY_DIR}/zig/${zig_tool})
  set(zig_script_text "#!/bin/sh\nexec '${ZIG_EXECUTABLE}' ${zig_tool} \"$@\"\n")
  if(CMAKE_HOST_WIN32)
    string(APPEND zig_script_${zig_tool} .cmd)
    set(zig_script_text "@\"${ZIG_EXECUTABLE}\" ${zig_tool} %*\n")
  endif()
  file(WRITE ${zig_script_${zig_tool}} "${zig_script_text}")
  file(CHMOD ${zig_script_${zig_tool}} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endforeach()
set(CMAKE_AR ${zig_script_ar} CACHE FILEPATH "Archiver")
set(CMAKE_RANLIB ${zig_script_ranlib} CACHE FILEPATH "Archive indexer")
set(CMAKE_RC_COMPILER ${zig_script_rc} CACHE FILEPATH "Resource compiler")

# Unlike clang, Zig defaults to debug information, frame pointers and, at -O0, UBSan.
set(CMAKE_C_FLAGS_INIT "-g0 -fno-sanitize=undefined")
if(NOT zig_system STREQUAL "Darwin")
  string(APPEND CMAKE_C_FLAGS_INIT " -Xclang -mframe-pointer=none")
endif()
# Boost 1.74 does not detect that libc++ has removed std::unary_function.
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -DBOOST_NO_CXX98_FUNCTION_BASE")
if(zig_system STREQUAL "Darwin")
  # With modules, Apple's math.h includes a part of float.h, and libc++'s guard then hides DBL_MAX.
  string(APPEND CMAKE_CXX_FLAGS_INIT " -fno-cxx-modules")
endif()
# Its libc++ has debug information unless the link strips. On Windows that goes to a separate file.
if(NOT zig_system STREQUAL "Windows")
  foreach(zig_kind EXE SHARED MODULE)
    set(CMAKE_${zig_kind}_LINKER_FLAGS_RELEASE_INIT -s)
  endforeach()
endif()
# Zig compiles libc++, for minutes, at the first link with each set of such options. So CMake's own
# tests use Release too.
set(CMAKE_TRY_COMPILE_CONFIGURATION Release)
# Zig's linker driver writes no dependency file.
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)

# The host's libraries are for another C or C++ library. CMAKE_PREFIX_PATH names the target's.
set(CMAKE_SYSTEM_IGNORE_PREFIX_PATH / /usr /usr/local /opt/homebrew)
