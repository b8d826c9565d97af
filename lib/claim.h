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
/* The same, but waits for whoever is looking at it. */
bool claim_wait(int fd, const char *path);
/* Claims @path if nobody else does: a descriptor to close, or -1. */
int claim_abandoned(const char *path);

/* Removes each file or tree "tmp*MARK-*" in @dir whose owner is dead, as far as it can. */
void claim_clear_dir(const char *dir);

#endif
