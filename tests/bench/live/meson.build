executable('bench-live', 'live.c', dependencies: perfcntr_static_dep)
