# An object library, because nothing names the objects that register the probes.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(verikern_probes OBJECT ${sources})
if(COMMAND verikern_batch_sources)  # tests/embedding/host adds this directory alone
  verikern_batch_sources(verikern_probes all .)
endif()
target_include_directories(verikern_probes PUBLIC ../..)
target_link_libraries(verikern_probes PUBLIC ${VERIKERN_PREFIX}verikern::verikern)
