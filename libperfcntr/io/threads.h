/* SPDX-License-Identifier: MIT */
/* Threads of our own, and a pool of them whose jobs are collected in the order they were queued. */
#ifndef IO_THREADS_H
#define IO_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* More would only wait for the caller's thread, which takes each row in turn. */
#define POOL_MAX_THREADS 3
#define POOL_JOBS_PER_THREAD 3
#define POOL_MAX_JOBS (POOL_JOBS_PER_THREAD * (POOL_MAX_THREADS + 1))

/* As pthread_create(), but the program's signals stay with the program's own threads. */
int thread_start(pthread_t *thread, void *(*run)(void *data), void *data);

/* How many threads a pool would start. */
size_t pool_spare_cpus(void);

/*
 * Jobs are numbered round a ring of @num_jobs, and the user keeps the data of each. From
 * pool_queue() to pool_collect(), that data belongs to whichever thread runs the job.
 */
struct pool {
	void (*run)(struct pool *pool, size_t job);
	size_t num_jobs;
	size_t next; /* the job that pool_queue() will queue */
	size_t num_pending; /* queued, and not yet collected */
	pthread_t threads[POOL_MAX_THREADS];
	size_t num_threads;

	pthread_mutex_t lock; /* of what follows */
	pthread_cond_t queued, finished;
	size_t first_waiting, num_waiting;
	bool done[POOL_MAX_JOBS];
	bool ending;
};

/* If no thread can be started, pool_collect() does all of the work. */
void pool_start(struct pool *pool, void (*run)(struct pool *pool, size_t job));

/* The pool must not be full. */
void pool_queue(struct pool *pool);

/* Returns the oldest pending job once it is done, and runs waiting ones until then. */
size_t pool_collect(struct pool *pool);

/* Jobs that have not begun are dropped. */
void pool_stop(struct pool *pool);

static inline bool pool_is_full(const struct pool *pool)
{
	return pool->num_pending == pool->num_jobs;
}

#endif
