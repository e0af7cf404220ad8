project('ascops-loss', 'cpp', meson_version: '>=1.3', default_options: ['warning_level=2'])

# Labels are looked up faster one by one than by x86's gather instructions.
no_gather = meson.get_compiler('cpp').first_supported_argument(
  '-mno-gather',
  '-mtune-ctrl=^use_gather,^use_gather_2parts,^use_gather_4parts',  # Its name in older g++.
)
add_project_arguments(no_gather, language: 'cpp')

package = 'ascops_loss'
float = '{float|half|bfloat16_t}'
kernels = {
  'ctc_loss_v2': [f'ctc_loss_v2<@float@, {int32_t|int64_t}>'],
  'ctc_loss_v2_grad': [f'ctc_loss_v2_grad<@float@, {int32_t|int64_t}>'],
  'nll_loss': [f'nll_loss_{positions|blocks|finish}<@float@>'],
  'nll_loss_grad': ['nll_loss_grad_clear', f'nll_loss_grad_{short_rows|scatter}<@float@>'],
  'sparse_softmax_cross_entropy_with_logits': [
    f'cross_entropy_{narrow_rows|short_rows|long_rows|sum_segments|finish_segments}<@float@>',
  ],
}
gains_from_avx512 = ['ctc_loss_v2', 'ctc_loss_v2_grad', 'sparse_softmax_cross_entropy_with_logits']
subdir('sdk')
