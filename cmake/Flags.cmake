# Language, warnings and linker for every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

# For commands that call the compiler themselves.
if(CMAKE_CROSSCOMPILING)
  set(cross_options --target=${CMAKE_CXX_COMPILER_TARGET} --sysroot=${CMAKE_SYSROOT})
endif()

# `cmake --compile-no-warning-as-error` lifts this, for a compiler with newer warnings.
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
add_compile_options(-Wall -Wextra -Wimplicit-fallthrough -Wnon-virtual-dtor -Wundef -Wformat=2
                    -Wno-missing-designated-field-initializers)

# Most of the time to compile or lint a file would go into headers, so each target precompiles these
# and those of our own that most of its files include. CMake would silence warnings in all of them.
set(CMAKE_PCH_PROLOGUE "")
set(standard_headers <algorithm> <array> <atomic> <bit> <cstring> <deque> <functional> <map>
                     <memory> <mutex> <optional> <span> <string> <string_view> <unordered_map>
                     <utility> <variant> <vector>)

# dpkg gives an upgraded header an old date. Ninja then keeps a precompiled header that Clang refuses.
# So each also includes a file that changes with the installed packages.
file(TIMESTAMP /var/lib/dpkg/status packages_changed)  # Empty where there is no dpkg.
file(CONFIGURE OUTPUT installed_packages.h CONTENT "// As of ${packages_changed}\n")
list(APPEND standard_headers ${PROJECT_BINARY_DIR}/installed_packages.h)

add_link_options(-fuse-ld=lld LINKER:--gc-sections LINKER:--as-needed)
# Before glibc 2.34 these are libraries of their own.
link_libraries(pthread dl)

if(GANTRY_SANITIZE)
  # A caller in C may pass any number for an enumeration, and the routine has to read it to refuse it.
  # Clang defines such a read unless it is given -fstrict-enums.
  add_compile_options(-fsanitize=${GANTRY_SANITIZE} -fno-sanitize=enum -fno-sanitize-recover=all -O1)
  add_link_options(-fsanitize=${GANTRY_SANITIZE})
else()
  # The runtime's objects are bitcode, so every link generates their code. This keeps relinks short.
  add_link_options(LINKER:--thinlto-cache-dir=${PROJECT_BINARY_DIR}/lto-cache)
endif()

# For code that is loaded into users' programs.
set(runtime_options -fno-exceptions -fno-rtti -fvisibility=hidden -fvisibility-inlines-hidden
                    -ftls-model=initial-exec -ffunction-sections -fdata-sections)
if(NOT GANTRY_SANITIZE)
  # An entry point only translates and calls down, so its fast path is inlined across files.
  list(APPEND runtime_options -flto=thin)
  # A sanitizer has to intercept the C++ library, and its own names come from the program.
  set(self_contained -static-libstdc++ -static-libgcc LINKER:-z,defs)
endif()
if(GANTRY_SANITIZE)
  # A fiber ends without returning, which would leave its frames' red zones on the stack.
  set(fiber_options "SHELL:-mllvm -asan-stack=0")
endif()
