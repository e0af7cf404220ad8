project('ascops-norm', 'cpp', meson_version: '>=1.3', default_options: ['warning_level=2'])

package = 'ascops_norm'
together = true
subdir('sdk')
