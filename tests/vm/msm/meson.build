executable('msm-client', 'client.c', dependencies: perfcntr_private_dep)
executable('msm-job', 'job.c', dependencies: perfcntr_private_dep)
executable('msm-support', 'support.c', '../../../kernel/msm/support.c',
  dependencies: perfcntr_private_dep)
