# Stands in for FindPython, which must run the interpreter that it reports. The headers and import
# libraries are the target's, from TARGET_PYTHON_PREFIX, and the interpreter is the host's.
file(GLOB python_header
  ${TARGET_PYTHON_PREFIX}/include/Python.h ${TARGET_PYTHON_PREFIX}/include/python3*/Python.h)
cmake_path(GET python_header PARENT_PATH Python_INCLUDE_DIRS)
file(STRINGS ${Python_INCLUDE_DIRS}/patchlevel.h line REGEX "^#define PY_VERSION ")
string(REGEX MATCH "[0-9.]+" python_version "${line}")
file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/python-config.cmake "")
file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/python-config-version.cmake
  "set(PACKAGE_VERSION ${python_version})\nset(PACKAGE_VERSION_COMPATIBLE TRUE)\n")

# The extension uses the stable ABI, as the wheels do.
set(Python_INTERPRETER_ID Python)
set(Python_SOSABI abi3)
add_executable(Python::Interpreter IMPORTED)
set_target_properties(Python::Interpreter PROPERTIES IMPORTED_LOCATION ${Python_EXECUTABLE})
foreach(name Module SABIModule NumPy)
  add_library(Python::${name} INTERFACE IMPORTED)
endforeach()
target_include_directories(Python::NumPy
  INTERFACE ${TARGET_PYTHON_PREFIX}/packages/numpy/_core/include)
if(WIN32)
  set(Python_SOSABI "")
  target_link_libraries(Python::SABIModule INTERFACE ${TARGET_PYTHON_PREFIX}/libs/python3.lib)
endif()
