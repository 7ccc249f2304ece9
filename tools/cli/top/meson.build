ncurses = dependency('ncursesw', required: get_option('ncurses'))
cli_args += '-DHAVE_NCURSES=@0@'.format(ncurses.found().to_int())
cli_sources += files('top.c')
if ncurses.found()
  cli_sources += files('draw.c', 'keys.c', 'view.c')
  cli_deps += ncurses
endif
