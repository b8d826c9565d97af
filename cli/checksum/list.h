#ifndef CLI_CHECKSUM_LIST_H
#define CLI_CHECKSUM_LIST_H

/*
 * Checksum lists as coreutils writes them: "DIGEST  NAME", "DIGEST *NAME" or "TAG (NAME) = DIGEST".
 * A backslash before a line says that its name is escaped. No I/O.
 */

#include "lib/buffer.h"
#include "lib/hash/hash.h"

struct checksum {
	const struct vcs_hash *algorithm;
	size_t size;
	uint8_t digest[HASH_MAX_DIGEST_SIZE];
};

struct list_style {
	bool tag;
	bool binary;
	bool zero; /* lines end with NUL, and nothing is escaped */
};

void list_append_line(struct buffer *out, const struct list_style *style,
		      const struct checksum *sum, const char *name);
/* "NAME: VERDICT", as --check prints it. */
void list_append_verdict(struct buffer *out, const char *name, const char *verdict);

/* Set the first three fields and zero the rest. */
struct list_reader {
	struct span rest;
	const struct vcs_hash *algorithm; /* of lines without a tag */
	bool zero;
	size_t line_number;
	uint8_t terminator;
};

struct list_line {
	const char *problem; /* why it is malformed; if NULL, the rest is set */
	struct checksum sum;
	struct span name; /* not empty, and without NUL */
	bool escaped;
};

/* Takes the next line that is neither blank nor a comment; false at the end. */
bool list_next(struct list_line *out, struct list_reader *reader);
/* Appends the file name that a well-formed @line stands for. */
void list_append_name(struct buffer *out, const struct list_line *line);

#endif
