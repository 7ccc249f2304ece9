/* SPDX-License-Identifier: MIT */
/* cmocka, with the headers that it needs first. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define assert_ok(call) assert_int_equal(call, 0)
#define assert_error_has(text)                                                        \
	do {                                                                          \
		if (!strstr(perfcntr_last_error(), text))                             \
			fail_msg("\"%s\" lacks \"%s\"", perfcntr_last_error(), text); \
	} while (0)

#endif
