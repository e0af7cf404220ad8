project('ascops-loss', 'cpp', meson_version: '>=1.3', default_options: ['warning_level=2'])

package = 'ascops_loss'
float = '{float|half|bfloat16_t}'
kernels = {
  'ctc_loss_v2': [f'ctc_loss_v2<@float@, {int32_t|int64_t}>'],
  'ctc_loss_v2_grad': [f'ctc_loss_v2_grad<@float@, {int32_t|int64_t}>'],
  'nll_loss': [f'nll_loss_{positions|blocks|finish}<@float@>'],
  'nll_loss_grad': ['nll_loss_grad_clear', f'nll_loss_grad_scatter<@float@>'],
  'sparse_softmax_cross_entropy_with_logits': [
    f'cross_entropy_{short_rows|long_rows|sum_segments|finish_segments}<@float@>',
  ],
}
subdir('sdk')
