project(
  'ascops-core',
  'cpp',
  meson_version: '>=1.3',
  default_options: ['cpp_std=c++17', 'warning_level=2'],
)

py = import('python').find_installation(pure: false)
numpy_include = run_command(py, '-c', 'import numpy; print(numpy.get_include())', check: true)

py.extension_module(
  '_native',
  [
    'native/arrays.cpp',
    'native/borrow.cpp',
    'native/caller.cpp',
    'native/module.cpp',
    'native/pool.cpp',
    'native/program.cpp',
    'native/ranges.cpp',
    'native/recordings.cpp',
    'native/shortcut.cpp',
    'native/signature.cpp',
    'native/torch.cpp',
  ],
  # Python ends a daemon thread by unwinding it, without the GIL. With no exceptions, that runs none
  # of our destructors.
  override_options: ['cpp_eh=none'],
  # include_directories() would refuse a virtual environment inside this folder.
  cpp_args: ['-fno-plt', '-isystem' + numpy_include.stdout().strip()],
  dependencies: [dependency('threads'), dependency('dl')],
  gnu_symbol_visibility: 'inlineshidden',
  limited_api: '3.11',
  subdir: 'ascops',
  install: true,
)
install_subdir('src/ascops', install_dir: py.get_install_dir())
