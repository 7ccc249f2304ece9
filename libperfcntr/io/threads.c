// SPDX-License-Identifier: MIT
#include <sched.h>
#include <signal.h>

#include "base/internal.h"
#include "threads.h"

int thread_start(pthread_t *thread, void *(*run)(void *data), void *data)
{
	sigset_t all, mask;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &mask);
	err = pthread_create(thread, NULL, run, data);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	return err;
}

size_t pool_spare_cpus(void)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return 0;
	return min(CPU_COUNT(&cpus) - 1, POOL_MAX_THREADS);
}

/* Runs the first waiting job, or if there is none, waits for @event. Both drop the lock meanwhile. */
static void run_or_wait(struct pool *pool, pthread_cond_t *event)
{
	size_t job = pool->first_waiting;

	if (!pool->num_waiting) {
		pthread_cond_wait(event, &pool->lock);
		return;
	}
	pool->first_waiting = (job + 1) % pool->num_jobs;
	pool->num_waiting--;
	pthread_mutex_unlock(&pool->lock);
	pool->run(pool, job);
	pthread_mutex_lock(&pool->lock);
	pool->done[job] = true;
	pthread_cond_signal(&pool->finished);
}

static void *work(void *data)
{
	struct pool *pool = data;

	pthread_mutex_lock(&pool->lock);
	while (!pool->ending)
		run_or_wait(pool, &pool->queued);
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

void pool_start(struct pool *pool, void (*run)(struct pool *pool, size_t job))
{
	size_t wanted = pool_spare_cpus();

	*pool = (struct pool){
		.run = run,
		.num_jobs = POOL_JOBS_PER_THREAD * (wanted + 1),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.queued = PTHREAD_COND_INITIALIZER,
		.finished = PTHREAD_COND_INITIALIZER,
	};
	while (pool->num_threads < wanted &&
	       !thread_start(&pool->threads[pool->num_threads], work, pool))
		pool->num_threads++;
}

void pool_queue(struct pool *pool)
{
	pool->next = (pool->next + 1) % pool->num_jobs;
	pool->num_pending++;
	pthread_mutex_lock(&pool->lock);
	pool->num_waiting++;
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_signal(&pool->queued);
}

size_t pool_collect(struct pool *pool)
{
	size_t job = (pool->next + pool->num_jobs - pool->num_pending--) % pool->num_jobs;

	pthread_mutex_lock(&pool->lock);
	while (!pool->done[job])
		run_or_wait(pool, &pool->finished);
	pool->done[job] = false;
	pthread_mutex_unlock(&pool->lock);
	return job;
}

void pool_stop(struct pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	pool->ending = true;
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_broadcast(&pool->queued);
	for (size_t i = 0; i < pool->num_threads; i++)
		pthread_join(pool->threads[i], NULL);
}
