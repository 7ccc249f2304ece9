cli_sources = files('check.c', 'diff.c', 'eval.c', 'plan.c', 'run.c', 'stat.c', 'top.c')
cli_sources += files('launch.c', 'main.c', 'measure.c', 'memory.c', 'message.c', 'options.c',
  'output.c', 'budget.c', 'preload.c', 'selection.c', 'shell.c', 'display/progress.c')
cli_sources += files('expose.c')
cli_sources += files('explain.c', 'display/verdict.c')
subdir('doctor')
subdir('list')

ncurses = dependency('ncursesw', required: get_option('ncurses'))
if ncurses.found()
  cli_sources += files('display/top_draw.c', 'display/top_keys.c', 'display/top_view.c')
endif

# It carries its own copy of the libraries, so that one file is enough on a phone or in a guest.
executable('perfcntr-cli', cli_sources,
  c_args: ['-DHAVE_NCURSES=@0@'.format(ncurses.found().to_int()),
    '-DLIBDIR="@0@"'.format(get_option('libdir'))],
  dependencies: [perfcntr_io_static_dep, ncurses],
  install: true)
