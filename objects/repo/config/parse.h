#ifndef OBJECTS_REPO_CONFIG_PARSE_H
#define OBJECTS_REPO_CONFIG_PARSE_H

/* The syntax of config files and keys. */

#include "lib/buffer.h"

enum config_item_kind {
	CONFIG_ITEM_END,
	CONFIG_ITEM_SECTION,
	CONFIG_ITEM_ENTRY,
};

/* Its strings last until the next item is read. */
struct config_item {
	enum config_item_kind kind;
	const char *key;   /* of a section, the part before the name: "remote.origin." */
	const char *value; /* NULL for a bare name */
	size_t line;
	size_t begin; /* offsets in the text, without the blanks and the comment around it */
	size_t end;
};

/* Set the first two fields and zero the rest. */
struct config_parser {
	struct span text;
	const char *origin; /* for messages */
	size_t offset;
	size_t newlines; /* before @offset */
	size_t section_size;
	struct buffer key;
	struct buffer value;
};

/* Bad syntax is VCS_EINVALID, with the line. */
MUST_CHECK int config_parser_next(struct config_item *out, struct config_parser *parser,
				  struct vcs_error *err);
void config_parser_release(struct config_parser *parser);

/* Appends @key with its section and name in lower case; VCS_EINVALID if it is malformed. */
MUST_CHECK int config_key_normalise(struct buffer *out, const char *key, struct vcs_error *err);
/* Whether the normalised key @normal is @key, whose section and name may be in any case. */
bool config_key_is(const char *normal, const char *key);

#endif
