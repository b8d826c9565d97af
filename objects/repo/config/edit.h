#ifndef OBJECTS_REPO_CONFIG_EDIT_H
#define OBJECTS_REPO_CONFIG_EDIT_H

/*
 * Changes one key in the @text of a config file and leaves every other byte, comments included,
 * as it is. @origin names the file in messages. After a failure @text is unchanged.
 */

#include "lib/buffer.h"

/* Replaces the last entry for @key, which is the one that counts, or else adds one. */
MUST_CHECK int config_text_set(struct buffer *text, const char *origin, const char *key,
			       const char *value, struct vcs_error *err);
/* Adds an entry for @key after those that it has. */
MUST_CHECK int config_text_add(struct buffer *text, const char *origin, const char *key,
			       const char *value, struct vcs_error *err);
/* Removes every entry for @key; there may be none. */
MUST_CHECK int config_text_unset(struct buffer *text, const char *origin, const char *key,
				 struct vcs_error *err);

/* Appends to the empty @out what @value is to become. */
typedef int config_value_mapper(struct buffer *out, void *context, const char *key,
				const char *value, struct vcs_error *err);
/* Passes every value through @map. */
MUST_CHECK int config_text_map(struct buffer *text, const char *origin, config_value_mapper *map,
			       void *context, struct vcs_error *err);

#endif
