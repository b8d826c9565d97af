#ifndef LIB_CLAIM_H
#define LIB_CLAIM_H

/*
 * Tells the temporary files of a killed process from those of a live one. Their owner holds a
 * flock() on them, which the kernel drops however it ends. Their names carry a mark, since git
 * takes no such lock, and the mark names the host, since a flock() may not reach others.
 */

#include "lib/file.h"

struct claim_mark {
	char text[sizeof("vcs-01234567")];
};

struct claim_mark claim_mark(void);

/* Claims the file just created as @path. False if it was taken for abandoned before that. */
bool claim_take(int fd, const char *path);

/* Removes the marked file @path if its owner is dead, and @alias, if given and a link to it. */
void claim_clear(const char *path, const char *alias);
/* The same for each file "tmp*MARK-*" in @dir. What cannot be removed stays. */
void claim_clear_dir(const char *dir);

#endif
