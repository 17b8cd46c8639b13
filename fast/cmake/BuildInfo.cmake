# Writes the header from which verikern_build_info learns the compiler and its flags.
set(flags "${CMAKE_CXX_FLAGS} ")
foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
  string(TOUPPER ${config} upper)
  string(APPEND flags "$<$<CONFIG:${config}>:${CMAKE_CXX_FLAGS_${upper}} >")
endforeach()
string(STRIP "${flags}" flags)
string(APPEND flags "$<JOIN:$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>, >")

list(JOIN families " " family_names)
set(directory ${CMAKE_CURRENT_BINARY_DIR}/generated/$<CONFIG>)
file(GENERATE OUTPUT ${directory}/build_settings.hpp CONTENT
"constexpr char kVersion[] = \"${PROJECT_VERSION}\";
constexpr char kCompiler[] = \"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\";
constexpr char kFlags[] = R\"flags(${flags})flags\";
constexpr char kPlatform[] = \"${CMAKE_SYSTEM_NAME} ${CMAKE_SYSTEM_PROCESSOR}${VERIKERN_PLATFORM_SUFFIX}\";
constexpr char kDependencies[] = \"${versions}\";
constexpr char kFamilies[] = \"${family_names}\";
" CONDITION $<COMPILE_LANGUAGE:CXX>)
set_source_files_properties(c_api/build_info.cpp PROPERTIES INCLUDE_DIRECTORIES ${directory})
