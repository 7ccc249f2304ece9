foreach name : ['claims', 'streams']
  executable('guest-' + name, name + '.c', dependencies: cmocka)
endforeach
