project('ascops-optim', 'cpp', meson_version: '>=1.3', default_options: ['warning_level=2'])

package = 'ascops_optim'
together = true
subdir('sdk')
