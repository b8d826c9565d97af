#include "lib/recode.h"

#include <errno.h>
#include <iconv.h>

/* More than any one character takes, with the escapes around it. */
#define MIN_ROOM 32

/* With no @in, it appends what returns a stateful encoding to its first state. */
static bool convert_all(struct buffer *out, iconv_t converter, char **in, size_t *left)
{
	for (;;) {
		size_t room = *left + MIN_ROOM, result;
		char *end = (char *)buffer_extend(out, room);

		if (!end)
			return false;
		result = iconv(converter, in, left, &end, &room);
		out->size -= room;
		if (result != (size_t)-1 || errno != E2BIG)
			return result != (size_t)-1;
	}
}

bool recode(struct buffer *out, struct span text, const char *from, const char *to)
{
	iconv_t converter = iconv_open(to, from);
	char *in = (char *)text.data;
	bool done;

	buffer_clear(out);
	if ((intptr_t)converter == -1)
		return false;
	done = convert_all(out, converter, &in, &text.size) &&
	       convert_all(out, converter, NULL, &text.size);
	iconv_close(converter);
	return done;
}
