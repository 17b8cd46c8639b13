# Builds the package in build/wasm/package, and packs it as build/wasm/verikern-VERSION.tgz.
find_package(Python 3.9 REQUIRED COMPONENTS Interpreter)
find_program(VERIKERN_TSC tsc REQUIRED)
find_program(VERIKERN_NPM npm REQUIRED)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(package ${PROJECT_BINARY_DIR}/package)
file(MAKE_DIRECTORY ${generated})

file(GLOB headers ${PROJECT_SOURCE_DIR}/fast/include/verikern/c/*.h)
add_custom_command(OUTPUT ${generated}/abi.ts ${generated}/exports.txt
  COMMAND Python::Interpreter ${here}/describe_abi.py ${CMAKE_C_COMPILER}
    ${PROJECT_SOURCE_DIR}/fast/include ${generated}/abi.ts ${generated}/exports.txt
  DEPENDS describe_abi.py ${headers})

# Emscripten's default of 64 KiB is less than some kernels' frames.
set(stack_size -sSTACK_SIZE=2MB)

# A bare module, without Emscripten's JavaScript run-time.
add_executable(verikern_wasm host.c ${generated}/exports.txt)
target_link_libraries(verikern_wasm PRIVATE verikern::verikern)
# Linking at -O2 would run wasm-opt, and conda-forge pairs Emscripten 4 with one that is too old.
target_link_options(verikern_wasm PRIVATE -O1 -Wl,--strip-all --no-entry -sSTANDALONE_WASM ${stack_size}
  -sALLOW_MEMORY_GROWTH -sERROR_ON_UNDEFINED_SYMBOLS=0 -sWARN_ON_UNDEFINED_SYMBOLS=0
  -sEXPORTED_FUNCTIONS=@${generated}/exports.txt)
set_target_properties(verikern_wasm PROPERTIES SUFFIX .wasm LINK_DEPENDS ${generated}/exports.txt)

get_directory_property(version DIRECTORY ${PROJECT_SOURCE_DIR}/fast DEFINITION PROJECT_VERSION)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS package.json)
file(READ package.json manifest)
# Textual, because string(JSON) sorts keys, and the order of the conditions in "exports" matters.
string(REPLACE [["name": "verikern",]] "\"name\": \"verikern\",\n  \"version\": \"${version}\","
  manifest "${manifest}")
set(manifest_path ${CMAKE_CURRENT_BINARY_DIR}/manifest/package.json)
file(CONFIGURE OUTPUT ${manifest_path} CONTENT "${manifest}" @ONLY)

file(GLOB sources CONFIGURE_DEPENDS src/*.ts)
add_custom_command(OUTPUT ${package}/index.js
  COMMAND node ${here}/embed.mjs $<TARGET_FILE:verikern_wasm> ${generated}/binary.ts
  COMMAND ${CMAKE_COMMAND} -E copy ${sources} ${here}/tsconfig.json ${generated}
  COMMAND ${VERIKERN_TSC} --project ${generated} --outDir ${package}
  COMMAND ${CMAKE_COMMAND} -E copy ${manifest_path} ${PROJECT_SOURCE_DIR}/LICENSE ${package}
  COMMAND ${VERIKERN_NPM} pack --silent --offline ${package} --pack-destination ${PROJECT_BINARY_DIR}
  DEPENDS verikern_wasm ${generated}/abi.ts ${sources} tsconfig.json ${manifest_path})
add_custom_target(verikern_js ALL DEPENDS ${package}/index.js)

# For the test that the answers are those of a native build.
add_subdirectory(${PROJECT_SOURCE_DIR}/fuzz/c_abi probes EXCLUDE_FROM_ALL)
add_subdirectory(${PROJECT_SOURCE_DIR}/tests/embedding tests EXCLUDE_FROM_ALL)
target_compile_options(verikern_probes PUBLIC -fwasm-exceptions)
target_link_options(print_digests PRIVATE ${stack_size} -sSINGLE_FILE -sALLOW_MEMORY_GROWTH)
