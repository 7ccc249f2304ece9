// SPDX-License-Identifier: MIT
/* Any bytes as msm's stream. The first sets a record's width, the second a read's size. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/msm/decoder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds)
{
	if (!holds)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static int ends[2];
	struct perfcntr_decoder decoder;
	struct perfcntr_decoded decoded;
	size_t sent = 2, taken = 2;
	u64 now = NSEC_PER_SEC, last = 0;

	if (size < 2)
		return 0;
	require(ends[0] || !pipe2(ends, O_NONBLOCK));
	require(!perfcntr_decoder_init(&decoder, data[0] % 8 + 1, 512, now));
	while (sent < size) {
		size_t chunk = min(size - sent, data[1] + 1U);

		require(write(ends[1], data + sent, chunk) == (ssize_t)chunk);
		sent += chunk;
		now += NSEC_PER_MSEC;
		require(!perfcntr_decoder_fill(&decoder, ends[0]));
		while (perfcntr_decoder_next(&decoder, now, &decoded)) {
			require(!memcmp(decoded.record, data + taken, decoder.record_size));
			require(decoded.time_ns > last && (decoded.record->seqno || decoded.gap));
			taken += decoder.record_size;
			last = decoded.time_ns;
		}
		require(sent - taken < decoder.record_size);
	}
	perfcntr_decoder_destroy(&decoder);
	return 0;
}
