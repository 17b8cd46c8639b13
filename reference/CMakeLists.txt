find_package(Boost 1.74 REQUIRED)
find_library(VERIKERN_GMP gmp REQUIRED)
find_library(VERIKERN_MPFR mpfr REQUIRED)

verikern_glob_sources(sources)
add_library(verikern_reference STATIC ${sources})
verikern_batch_sources(verikern_reference all .)
verikern_precompile_unbatched(verikern_reference <boost/multiprecision/gmp.hpp>)
# The public types of fast/ but not its library: the reference cannot call what it is held against.
target_include_directories(verikern_reference PUBLIC
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/fast/include)
target_link_libraries(verikern_reference PUBLIC Boost::headers ${VERIKERN_MPFR} ${VERIKERN_GMP})
