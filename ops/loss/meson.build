project('ascops-loss', 'cpp', meson_version: '>=1.3', default_options: ['warning_level=2'])

# Labels are looked up faster one by one than by x86's gather instructions.
no_gather = meson.get_compiler('cpp').first_supported_argument(
  '-mno-gather',
  '-mtune-ctrl=^use_gather,^use_gather_2parts,^use_gather_4parts',  # Its name in older g++.
)
# An exponential is a long chain of steps. g++ interleaves those of several vectors only if asked.
interleave = meson.get_compiler('cpp').get_supported_arguments('-fschedule-insns', '-fsched-pressure')
add_project_arguments(no_gather, interleave, language: 'cpp')

package = 'ascops_loss'
together = true
subdir('sdk')
