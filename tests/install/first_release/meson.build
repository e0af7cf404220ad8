project('ascops-signals', 'cpp', meson_version: '>=1.3', default_options: ['warning_level=2'])

package = 'ascops_signals'
kernels = {}
kernels += {'baseline': ['baseline_kernel<{float|half|bfloat16_t}>']}
subdir('sdk')
