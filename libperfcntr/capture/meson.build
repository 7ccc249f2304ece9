# What a program loads has its own copy of this one.
bracket_source = files('bracket.c')
lib_sources += bracket_source
lib_sources += files('outbox.c', 'peer.c', 'receiver.c', 'render_passes.c',
  'scopes.c', 'slots.c', 'work.c')
