#ifndef OBJECTS_REVISION_ANCESTRY_H
#define OBJECTS_REVISION_ANCESTRY_H

/* Tells for many pairs of commits whether one contains the other, reading each commit once. */

#include "objects/format/oid_set.h"
#include "objects/store/odb.h"

struct ancestry_question {
	struct vcs_oid tip;
	struct vcs_oid ancestor;
	bool *answer;
};

/* The parents of the @shallow commits do not count. */
MUST_CHECK int ancestry_answer(const struct ancestry_question *questions, size_t count,
			       struct odb_reader *reader, const struct oid_set *shallow,
			       struct vcs_error *err);

#endif
