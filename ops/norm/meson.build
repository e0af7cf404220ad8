project('ascops-norm', 'cpp', meson_version: '>=1.3', default_options: ['warning_level=2'])

package = 'ascops_norm'
float = '{float|half|bfloat16_t}'
with_gamma = '{float, float|half, half|half, float|bfloat16_t, bfloat16_t|bfloat16_t, float}'
kernels = {
  'add_rms_norm': [
    f'add_rms_norm_{short_rows|whole_rows|scale_segments}<@with_gamma@>',
    f'add_rms_norm_sum_segments<@float@>',
  ],
  'bn_infer': [f'bn_infer_{channels_first|stepped_planes|channels_last}<@float@>'],
  'cast': [f'cast<@float@, @float@>'],
  'rms_norm': [
    f'rms_norm_{short_rows|whole_rows|scale_segments}<@with_gamma@>',
    f'rms_norm_sum_segments<@float@>',
  ],
  'rms_norm_grad': [
    f'rms_norm_grad_{short_rows|whole_rows|sum_segments|finish_segments}<@with_gamma@>',
    'rms_norm_grad_merge_{dgamma|sums}',
  ],
}
subdir('sdk')
