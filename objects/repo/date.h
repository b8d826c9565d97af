#ifndef OBJECTS_REPO_DATE_H
#define OBJECTS_REPO_DATE_H

#include <stdbool.h>
#include <stdint.h>

struct date {
	int64_t time; /* seconds since 1970 */
	int zone;     /* minutes east of UTC */
};

struct date date_now(void);
/* git's raw form, ISO 8601 or RFC 2822. Without a zone it is local time. */
bool date_parse(struct date *out, const char *text);

#endif
