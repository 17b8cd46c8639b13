# What the library needs on Windows and macOS.
if(WIN32 AND (MSVC OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang"))
  # Visual C++ has no 128-bit integers. GCC spills AVX vectors to a stack that it cannot align to 32
  # bytes there (its bug 54412), and the program crashes.
  message(FATAL_ERROR "On Windows verikern needs clang with the MinGW-w64 ABI, such as Zig's, but "
    "${CMAKE_CXX_COMPILER} is not. A DLL built so serves programs from any compiler.")
endif()

if(WIN32 OR APPLE)
  # Seal.cmake works on ELF alone. libc++ puts a tag in the names of its inline functions, so
  # without that tag a host's copies, which may be built with -ffast-math, cannot replace ours.
  target_compile_definitions(${target} PRIVATE _LIBCPP_NO_ABI_TAG)
endif()

if(WIN32 OR (ZIG_TARGET MATCHES "^x86_64"))
  set_source_files_properties(arith/math_replacements.cpp
    PROPERTIES COMPILE_DEFINITIONS VERIKERN_REPLACE_MATH_FUNCTIONS)
endif()
