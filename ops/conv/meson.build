project('ascops-conv', 'cpp', meson_version: '>=1.3', default_options: ['warning_level=2'])

package = 'ascops_conv'
together = true
subdir('sdk')
