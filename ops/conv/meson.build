project('ascops-conv', 'cpp', meson_version: '>=1.3', default_options: ['warning_level=2'])

package = 'ascops_conv'
float = '{float|half|bfloat16_t}'
narrow = '{half|bfloat16_t}'
# The atomic variant of the gradient is planned for chips alone, so it is not built for CPUs.
kernels = {
  'deformable_offsets': [
    'deformable_offsets<{half, half, half|bfloat16_t, bfloat16_t, bfloat16_t}>',
    'deformable_offsets<float, half, half>',
    f'deformable_offsets<float, @float@, float>',
    f'deformable_offsets_convert<@narrow@, float>',
    f'deformable_offsets_convert<float, @narrow@>',
  ],
  'deformable_offsets_grad': [
    f'deformable_offsets_grad_{offsets|owned_rows}<@float@>',
    'deformable_offsets_grad_clear',
  ],
}
gains_from_avx512 = ['deformable_offsets']
subdir('sdk')
