#ifndef OBJECTS_MIGRATE_PLAN_MODULES_FILE_H
#define OBJECTS_MIGRATE_PLAN_MODULES_FILE_H

/* One version of .gitmodules, for looking submodules up by path. */

#include "lib/text.h"

/* Zero-initialise. */
struct modules_file {
	struct module_entry *entries; /* by path */
	size_t count;
	size_t capacity;
};

/* Takes what comes before any error of syntax. */
MUST_CHECK int modules_file_parse(struct modules_file *out, struct span text,
				  struct vcs_error *err);
/* NULL if it gives none for @path, or one that git would refuse. */
const char *modules_file_url(const struct modules_file *file, const char *path);
bool modules_file_has_below(const struct modules_file *file, const char *dir);
void modules_file_release(struct modules_file *file);

#endif
