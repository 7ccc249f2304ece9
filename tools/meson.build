foreach dir : ['cli', 'vklayer']
  if fs.exists(dir / 'meson.build')
    subdir(dir)
  endif
endforeach
