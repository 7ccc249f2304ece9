foreach name : ['claims', 'perf_refusals', 'sampling_cost', 'streams']
  executable('guest-' + name.replace('_', '-'), name + '.c', dependencies: cmocka)
endforeach
