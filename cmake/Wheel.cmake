# Links and installs a wheel: verikern, or with VERIKERN_CHECKING the checker's, verikern-certify.
# Nothing here changes how a source file is compiled, so a wheel has the objects that the tests run.
set(VERIKERN_SYSROOT "" CACHE PATH "Link the wheel against the older glibc in this directory")

string(REPLACE "-" "_" package ${SKBUILD_PROJECT_NAME})
set(binaries "")
if(VERIKERN_PYTHON)
  list(APPEND binaries _native)
  install(TARGETS _native LIBRARY DESTINATION ${package} COMPONENT python)
  install(FILES bindings/python/_verikern_launcher.py DESTINATION . COMPONENT python)
endif()
if(VERIKERN_CLI)
  list(APPEND binaries verikern_command)
  install(TARGETS verikern_command DESTINATION ${package}/bin COMPONENT python)
endif()
if(TARGET csv)
  # Built here, where the system has none. It stays a shared library, which a user can replace.
  install(TARGETS csv RUNTIME DESTINATION ${package}/bin COMPONENT python
    LIBRARY DESTINATION ${package}/bin COMPONENT python)
  set_target_properties(verikern_command PROPERTIES
    INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
endif()

if(VERIKERN_SYSROOT)
  add_library(verikern_single_threaded OBJECT cmake/single_threaded.c)
endif()
if(LINUX)
  foreach(binary IN LISTS binaries)
    # No manylinux tag admits so new a C++ run-time library, so a wheel carries a private copy. Its
    # std::format needs two conversions that an older libgcc_s lacks. The unwinder stays shared.
    target_link_options(${binary} PRIVATE
      -static-libstdc++ LINKER:--undefined=__extendhfsf2,--undefined=__extendbfsf2 -lgcc)
    if(VERIKERN_SYSROOT)
      # A function that the older glibc lacks is a link error in the command. The system's shared
      # libraries have dependencies outside the sysroot; auditwheel checks those.
      target_link_libraries(${binary} PRIVATE verikern_single_threaded)
      target_link_options(${binary} PRIVATE
        --sysroot=${VERIKERN_SYSROOT} -pthread LINKER:--allow-shlib-undefined)
    endif()
  endforeach()
  if(VERIKERN_CLI)
    target_link_options(verikern_command PRIVATE LINKER:--exclude-libs,libstdc++.a
      LINKER:--dynamic-list=${CMAKE_CURRENT_LIST_DIR}/allocator_symbols.list)
  endif()
endif()

# The versions of the third-party code that is compiled in, by the keys of
# scripts/packager/components.toml. The notices and the SBOM are made from them.
set(components "{}")
macro(verikern_record_component key directory version_variable)
  get_directory_property(version DIRECTORY ${directory} DEFINITION ${version_variable})
  string(JSON components SET "${components}" ${key} "\"${version}\"")
endmacro()
verikern_record_component(highway fast hwy_VERSION)
verikern_record_component(boost fast Boost_VERSION)
if(VERIKERN_CLI)
  verikern_record_component(cli11 cli CLI11_VERSION)
  verikern_record_component(nlohmann-json cli nlohmann_json_VERSION)
endif()
if(VERIKERN_PYTHON)
  verikern_record_component(nanobind bindings/python nanobind_VERSION)
  verikern_record_component(numpy bindings/python Python_NumPy_VERSION)
  file(STRINGS ${NB_DIR}/ext/robin_map/include/tsl/robin_growth_policy.h robin_map_version
    REGEX "^#define TSL_RH_VERSION_")
  string(REGEX MATCHALL "[0-9]+" robin_map_version "${robin_map_version}")
  list(JOIN robin_map_version . robin_map_version)
  verikern_record_component(robin-map . robin_map_version)
endif()
if(ZIG_TARGET)
  verikern_record_component(zig-runtime . CMAKE_CXX_COMPILER_VERSION)
  if(WIN32)
    verikern_record_component(mingw-w64 . unknown_version)
  endif()
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  verikern_record_component(gcc-runtime . CMAKE_CXX_COMPILER_VERSION)
endif()
file(WRITE ${PROJECT_BINARY_DIR}/compiled_components.json "${components}\n")
install(FILES ${PROJECT_BINARY_DIR}/compiled_components.json
  DESTINATION ${SKBUILD_METADATA_DIR} COMPONENT python)
