/* SPDX-License-Identifier: MIT */
/* Finding what a call of a function that we export would have reached without us. */
#ifndef CAPTURE_BINDING_H
#define CAPTURE_BINDING_H

/* One thread's latest answer for one function. Each plugin may bring its own GL library. */
struct binding {
	void *target;
	int caller;
	unsigned long long unloads;
};

/* Remembers in @global an answer that holds for every caller. Returns NULL if there is none. */
void *binding_find(void **global, struct binding *latest, const char *name, const void *call_site);

#endif
