# scikit-build-core sets SKBUILD_SABI_COMPONENT if wheel.py-api asks for the stable ABI.
find_package(Python 3.11 REQUIRED
  COMPONENTS Interpreter Development.Module NumPy ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

verikern_glob_sources(sources)
# It defines NumPy's table of functions, which the other files include as a declaration.
set_source_files_properties(src/module.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# NOMINSIZE: optimising for size would slow small calls, and the loops over the entries of an input.
# STABLE_ABI has no effect without that component.
nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_DOMAIN verikern NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_native PRIVATE Python::NumPy)
if(APPLE AND ZIG_TARGET)
  # Zig's linker makes no bundles, and does not read nanobind's list of the interpreter's symbols.
  set(CMAKE_SHARED_MODULE_CREATE_CXX_FLAGS -shared)
  get_target_property(link_options _native LINK_OPTIONS)
  list(TRANSFORM link_options REPLACE "^-Wl,@.*" -Wl,-undefined,dynamic_lookup)
  set_target_properties(_native PROPERTIES LINK_OPTIONS "${link_options}")
endif()

if(LINUX AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  # `verikern certify` loads this file, so it exports the whole C interface. The dynamic list makes
  # only the allocator preemptible: no other copy of verikern in a process can replace these kernels.
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set(weaken_imports ${CMAKE_CURRENT_SOURCE_DIR}/weaken_imports.py)
  target_link_libraries(_native PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,verikern::verikern>)
  target_link_options(_native PRIVATE LINKER:--version-script=${exports}
    LINKER:--dynamic-list=${PROJECT_SOURCE_DIR}/cmake/allocator_symbols.list)
  set_property(TARGET _native APPEND PROPERTY LINK_DEPENDS ${exports} ${weaken_imports})
  add_custom_command(TARGET _native POST_BUILD VERBATIM
    COMMAND Python::Interpreter ${weaken_imports} $<TARGET_FILE:_native>)
else()
  target_link_libraries(_native PRIVATE verikern::verikern)
endif()

if(NOT SKBUILD)
  # An importable package in the build tree: PYTHONPATH=build/release/python.
  set(package ${PROJECT_BINARY_DIR}/python/verikern)
  set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(MAKE_DIRECTORY ${package})
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/verikern verikern/*.py)
  foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/verikern/${module} ${package}/${module} SYMBOLIC)
  endforeach()
endif()
