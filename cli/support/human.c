#include "cli/support/human.h"

#include <inttypes.h>
#include <stdio.h>

struct human human_count(uint64_t count)
{
	struct human out = { { 0 } };
	char digits[sizeof(out.text)];
	int size = snprintf(digits, sizeof(digits), "%" PRIu64, count);
	char *to = out.text;

	for (int i = 0; i < size; i++) {
		if (i && (size - i) % 3 == 0)
			*to++ = ',';
		*to++ = digits[i];
	}
	return out;
}

struct human human_size(uint64_t bytes)
{
	const char *unit = "KMGTPE";
	double value = (double)bytes / 1024;
	struct human out;

	/* Anything from 1023.95 up would be printed as 1024.0. */
	for (; value >= 1023.95; unit++)
		value /= 1024;
	if (bytes < 1024)
		snprintf(out.text, sizeof(out.text), "%" PRIu64 " B", bytes);
	else
		snprintf(out.text, sizeof(out.text), "%.1f %ciB", value, *unit);
	return out;
}
