executable('backend-measure', 'measure.c', dependencies: perfcntr_static_dep)
