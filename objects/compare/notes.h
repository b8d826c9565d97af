#ifndef OBJECTS_COMPARE_NOTES_H
#define OBJECTS_COMPARE_NOTES_H

/* A conversion adds a commit that re-keys notes, and the way back drops it. */

#include "objects/compare/walk.h"

struct compare_notes {
	const char *ref;
	struct vcs_oid tips[2];
	struct vcs_oid bases[2]; /* below such commits: the two that must be partners */
};

/* Sets the bases from the tips. */
MUST_CHECK int compare_notes_find_bases(struct compare_notes *notes, struct comparison *comparison,
					struct vcs_error *err);
/* After the walk. Checks that each note is still on its object, and that nothing else changed. */
MUST_CHECK int compare_notes_check(const struct compare_notes *notes, struct comparison *comparison,
				   struct vcs_error *err);

#endif
