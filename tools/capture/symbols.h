/* SPDX-License-Identifier: MIT */
/* Finding the functions that we stand in for, and standing in where a program looks one up. */
#ifndef CAPTURE_SYMBOLS_H
#define CAPTURE_SYMBOLS_H

typedef void *(*lookup_fn)(void *handle, const char *name);

/* The C library's own, past every hook. */
lookup_fn libc_dlsym(void);

/* The definition that would be used without ours; or NULL. */
void *symbol_next(const char *name);

/* The same, or else that of a GL library, even one that was loaded privately. */
void *symbol_of_gl(const char *name);

/* The same, or else what GetProcAddress gives: libraries need not export an extension. */
void *symbol_find_gl(const char *name);

/* Keeps the library that holds @address loaded, even if the program closes it. Returns it. */
void *symbol_keep(void *address);

/* The same for a function that a plugin is linked to. Our own calls then go to its EGL or GLX. */
void symbol_adopt(const char *name, void *address);

/* Each library defines it: what to give a program that looked up @name and would get @found. */
void *gl_stand_in(const char *name, void *found);

#endif
