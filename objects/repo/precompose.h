#ifndef OBJECTS_REPO_PRECOMPOSE_H
#define OBJECTS_REPO_PRECOMPOSE_H

/*
 * core.precomposeUnicode. macOS may list a file as "a" and an accent where git records one letter,
 * and opens it by either name. As in git, the system's iconv composes names, so the setting has no
 * effect on a system that lacks the encoding UTF-8-MAC.
 */

#include "objects/repo/config/config.h"

/* Whether composing would change @name, whatever the config says. */
bool name_is_decomposed(const char *name);
/* Replaces *@name, which is for free(), if @config asks for that. @config may be NULL. */
MUST_CHECK int precompose(char **name, const struct config *config, struct vcs_error *err);
MUST_CHECK int precompose_all(struct string_list *names, const struct config *config,
			      struct vcs_error *err);

#endif
