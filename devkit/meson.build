project('ascops-devkit', 'cpp', meson_version: '>=1.3', default_options: ['warning_level=2'])

package = 'ascops_devkit'
kernels = {'bench': ['copy_bytes']}
subdir('src/ascops_devkit/sdk')
subdir('src/ascops_devkit/checker')
