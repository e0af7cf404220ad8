project('ascops-random', 'cpp', meson_version: '>=1.3', default_options: ['warning_level=2'])

package = 'ascops_random'
together = true

# Without these, g++ undoes the interleaving of two blocks in float64.cpp. Results are the same.
add_project_arguments(
  meson.get_compiler('cpp').get_supported_arguments('-fno-tree-ter', '-fschedule-insns', '-fsched-pressure'),
  language: 'cpp',
)
subdir('sdk')

py.extension_module(
  'float64',
  sources / '_functions/float64.cpp',
  cpp_args: kernel_args,
  include_directories: sdk_include,
  gnu_symbol_visibility: 'inlineshidden',
  limited_api: '3.11',
  override_options: ['cpp_std=c++17'],
  subdir: package / '_functions',
  install: true,
)
