foreach name : ['claims', 'streams']
  executable('guest-' + name, name + '.c', dependencies: cmocka)
endforeach
executable('guest-sampling-cost', 'sampling_cost.c', dependencies: cmocka)
