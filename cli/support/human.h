#ifndef CLI_SUPPORT_HUMAN_H
#define CLI_SUPPORT_HUMAN_H

/* Numbers for people, returned by value: `printf("%s", human_size(bytes).text)`. */

#include <stdint.h>

struct human {
	char text[32];
};

/* "1,234,567" */
struct human human_count(uint64_t count);
/* "512 B", "1.5 MiB" */
struct human human_size(uint64_t bytes);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
