# Builds and installs a package of kernels. The package links this folder as `sdk`, and sets:
#   package   the name of its folder under src/
#   kernels   optionally, instantiations for each folder, besides those that its kernel.cpp names
#   together  optionally, true if no two kernels declare the same name, so that they can share a file

py = import('python').find_installation(pure: false)
cpp = meson.get_compiler('cpp')
sources = meson.project_source_root() / 'src' / package
sdk_include = include_directories('include')

find = 'import glob, sys; print(*sorted(glob.glob("*/kernel.cpp", root_dir=sys.argv[1])))'
fs = import('fs')
exports = {}
faster = []
foreach file : run_command(py, '-Sc', find, sources, check: true).stdout().split()
  folder = fs.parent(file)
  # Reading it here also has the build set up anew, and so find new folders, when it changes.
  if '// Build for AVX-512 too' in fs.read(sources / file)
    faster += folder
  endif
  listed = get_variable('kernels', {}).get(folder, [])
  exports += {
    folder: custom_target(
      input: sources / file,
      output: folder.underscorify() + '.cpp',
      command: [py, files('instantiate.py'), '@INPUT@', '@OUTPUT@', listed],
    ),
  }
endforeach

# One module for each instruction set, so the linker cannot mix their inline functions.
isa_args = {'portable': []}
fallback = ['-DASCOPS_FALLBACK']
native = {'portable': exports.keys()}  # The folders that pay on this machine, for each set.
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mf16c', '-mbmi2']
  avx512 = ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl']
  isa_args += {
    'portable': fallback,
    'avx2': avx2 + cpp.get_supported_arguments('-mtune=haswell'),
    'avx512': avx2 + avx512 + cpp.get_supported_arguments('-mtune=skylake-avx512', '-mprefer-vector-width=512'),
  }
  if meson.is_cross_build() or cpp.has_define('__AVX2__', args: '-march=native')
    native = {'avx2': exports.keys()}
  endif
  if not meson.is_cross_build() and cpp.has_define('__AVX512VL__', args: '-march=native')
    native += faster == [] ? {} : {'avx512': faster}
  endif
elif host_machine.cpu_family() == 'aarch64'
  isa_args += {'portable': fallback, 'neon': []}
  native = {'neon': exports.keys()}
endif

# Results follow IEEE 754: no contraction and no reassociation. Dropping traps and errno only
# lets loops with selections and square roots vectorise.
kernel_args = [
  '-ffp-contract=off',
  '-fno-trapping-math',
  '-fno-math-errno',
  '-fno-strict-aliasing',
  '-fno-exceptions',
  '-fno-rtti',
] + cpp.get_supported_arguments('-Wno-psabi')

# The kernels are vectors already, and these passes take an eighth of the time to gain them nothing.
idle_passes = []
if cpp.get_id() == 'gcc'
  idle_passes = [
    '-fno-code-hoisting',
    '-fno-cse-follow-jumps',
    '-fno-gcse',
    '-fno-gcse-after-reload',
    '-fno-ipa-icf',
    '-fno-predictive-commoning',
    '-fno-rerun-cse-after-loop',
    '-fno-split-loops',
    '-fno-split-paths',
    '-fno-tree-partial-pre',
  ] + (host_machine.cpu_family() == 'x86_64' ? ['-fno-schedule-insns2'] : [])
endif

# Kernels in one file compile the engine's loops once. Three files keep two cores busy. A build
# folder that is kept, as an editable install's is, gains more from rebuilding one kernel alone.
together = get_variable('together', false) and fs.name(meson.project_build_root()).startswith('.mesonpy-')

foreach isa, args : isa_args
  if isa in get_option('isas') or ('native' in get_option('isas') and isa in native)
    folders = isa in get_option('isas') ? exports.keys() : native[isa]
    built = []
    foreach folder : folders
      built += exports[folder]
    endforeach
    # In a file and not in flags, so that a new folder does not compile the others again.
    listing = configuration_data()
    listing.set_quoted('ASCOPS_FOLDERS', ' '.join(folders))
    listing.set_quoted('ASCOPS_PREFERRED', ' '.join(isa == 'avx512' ? faster : folders))
    configure_file(output: f'folders_@isa@.h', configuration: listing)
    about = [
      '-DASCOPS_ISA_' + isa.to_upper(),
      '-DASCOPS_MODULE=_kernels_' + isa,
      f'-DASCOPS_LISTING="folders_@isa@.h"',
    ]
    options = ['cpp_std=c++17'] + (args == fallback ? ['optimization=2'] : [])
    if together
      options += ['unity=on', 'unity_size=@0@'.format(built.length() < 4 ? 2 : built.length() / 3 + 1)]
    endif
    py.extension_module(
      '_kernels_' + isa,
      ['module.cpp', built],
      cpp_args: kernel_args + idle_passes + args + about,
      include_directories: sdk_include,
      gnu_symbol_visibility: 'inlineshidden',
      limited_api: '3.11',
      override_options: options,
      subdir: package,
      install: true,
    )
  endif
endforeach

# The kernel sources ship too: the checker compiles them.
install_subdir(sources, install_dir: py.get_install_dir())
meson.add_dist_script(py, files('vendor.py'))
