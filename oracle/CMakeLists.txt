find_package(nlohmann_json REQUIRED)

# Routes VERIKERN_CALL to a build chosen at run time. The C++ interface is inline, so every file of
# a program that holds claims must be compiled with this.
add_library(verikern_routed INTERFACE)
target_precompile_headers(verikern_routed INTERFACE harness/entry_point.hpp)
target_link_libraries(verikern_routed INTERFACE
  verikern_reference verikern::verikern nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

verikern_glob_sources(sources)
list(FILTER sources EXCLUDE REGEX "/harness/metadata\\.cpp$")
set(harness_sources ${sources})
list(FILTER harness_sources INCLUDE REGEX "/oracle/harness/[^/]*$")
list(REMOVE_ITEM sources ${harness_sources})

# What runs claims, without any claim.
add_library(verikern_harness STATIC ${harness_sources})
target_link_libraries(verikern_harness PUBLIC verikern_routed)
verikern_batch_sources(verikern_harness all .)
verikern_precompile_unbatched(verikern_harness <format>)

# An object library, because nothing names the objects that register the claims.
add_library(verikern_oracle OBJECT ${sources})
target_link_libraries(verikern_oracle PUBLIC verikern_harness)
verikern_batch_sources(verikern_oracle
  assignment "^assignment/" cluster "^(cluster|core)/" decision "^decision/" others .)
verikern_precompile_unbatched(verikern_oracle <format> <boost/multiprecision/gmp.hpp>)

# What a report says of the source. Made at every build, and rewritten only when it changes.
set(provenance ${CMAKE_CURRENT_BINARY_DIR}/generated/provenance.hpp)
add_custom_target(verikern_provenance
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${provenance}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/harness/provenance.cmake
  BYPRODUCTS ${provenance}
  COMMENT "Noting the revision")
# A library of its own, so that a commit relinks only the command.
add_library(verikern_metadata STATIC harness/metadata.cpp)
add_dependencies(verikern_metadata verikern_provenance)
target_include_directories(verikern_metadata PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(verikern_metadata PUBLIC verikern_harness)
