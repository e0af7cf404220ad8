py.extension_module(
  '_runtime',
  files(
    'runtime/arrays.cpp',
    'runtime/buffers.cpp',
    'runtime/cache.cpp',
    'runtime/calls.cpp',
    'runtime/chips.cpp',
    'runtime/copies.cpp',
    'runtime/events.cpp',
    'runtime/fiber.cpp',
    'runtime/launch.cpp',
    'runtime/memory.cpp',
    'runtime/module.cpp',
    'runtime/order.cpp',
    'runtime/registers/arithmetic.cpp',
    'runtime/registers/lanes.cpp',
    'runtime/registers/memory.cpp',
    'runtime/registers/order.cpp',
    'runtime/registers/unit.cpp',
    'runtime/scalars.cpp',
    'runtime/threads.cpp',
    'runtime/timeline.cpp',
    'runtime/traps.cpp',
    'runtime/vector.cpp',
  ),
  # Source lines come from frame pointers. Fibers jump between stacks, which both of the other
  # protections take for an attack.
  cpp_args: ['-fno-omit-frame-pointer', '-U_FORTIFY_SOURCE', '-ftree-vectorize']
  + cpp.get_supported_arguments('-fcf-protection=none', '-fvect-cost-model=dynamic', '-Wno-psabi'),
  include_directories: '../sdk/include',
  dependencies: dependency('dl'),
  gnu_symbol_visibility: 'inlineshidden',
  limited_api: '3.11',
  # As one file it builds several times faster.
  override_options: ['cpp_std=c++17', 'optimization=2', 'unity=on', 'unity_size=64'],
  subdir: package / 'checker',
  install: true,
)
