#ifndef LIB_RUNNING_H
#define LIB_RUNNING_H

/* Other processes, as far as the kernel shows them: not those of other hosts, containers or users.
 */

#include "lib/file.h"

/* Borrowed for the length of a visit. */
struct running_process {
	uint64_t pid;
	struct path current_dir;
	struct span arguments; /* each ended by a NUL, as are the entries of @environment */
	struct span environment;
};

typedef int running_visitor(void *context, const struct running_process *process,
			    struct vcs_error *err);

/* Visits each process called @program or "@program-...", except this one and its ancestors. */
MUST_CHECK int running_each(const char *program, running_visitor *visit, void *context,
			    struct vcs_error *err);

#endif
