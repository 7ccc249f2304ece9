/* SPDX-License-Identifier: MIT */
#ifndef IO_THREAD_H
#define IO_THREAD_H

#include <pthread.h>
#include <signal.h>

/* As pthread_create(), but the program's signals stay with the program's own threads. */
static inline int thread_start(pthread_t *thread, void *(*run)(void *data), void *data)
{
	sigset_t all, mask;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &mask);
	err = pthread_create(thread, NULL, run, data);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	return err;
}

#endif
