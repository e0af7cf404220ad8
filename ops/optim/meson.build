project('ascops-optim', 'cpp', meson_version: '>=1.3', default_options: ['warning_level=2'])

package = 'ascops_optim'
float = '{float|half|bfloat16_t}'
with_state = '{float, float|half, half|half, float|bfloat16_t, bfloat16_t|bfloat16_t, float}'
kernels = {
  '_shared': [f'came_factors<@float@>', 'merge_sums'],
  'apply_came_part1': [f'apply_came_part1<@float@>'],
  'apply_came_part2': [f'apply_came_part2<@float@>'],
  'apply_came_part3': [f'apply_came_part3<@float@>'],
  'apply_came_part4': [f'apply_came_part4<@with_state@>'],
  'came': [f'came_vector_{moment|update}<@float@>'],
  'inplace_apply_keras_momentum': [f'inplace_apply_keras_momentum<@float@>'],
  'inplace_apply_rms_prop': [f'inplace_apply_rms_prop<@float@>'],
  'rms_prop': [f'rms_prop<@float@>'],
}
gains_from_avx512 = ['apply_came_part1', 'apply_came_part3']
subdir('sdk')
