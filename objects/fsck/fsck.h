#ifndef OBJECTS_FSCK_FSCK_H
#define OBJECTS_FSCK_FSCK_H

/* Checks a whole repository: files, hashes, syntax and connectivity. It only reads. */

#include "lib/parallel.h"
#include "objects/format/syntax/syntax.h"
#include "objects/repo/repo.h"

/* In the order of the report. */
enum fsck_kind {
	FSCK_DAMAGE,	  /* a file or a stored object; @message names it */
	FSCK_REF,	  /* likewise */
	FSCK_SYNTAX,	  /* @object has the problem called @check */
	FSCK_BAD_LINK,	  /* @object has a link that is malformed or to the wrong type */
	FSCK_BROKEN_LINK, /* from @object to the absent @target; one for each target */
	FSCK_MISSING,	  /* a root reaches @object, and it is absent or damaged */
	FSCK_UNREACHABLE, /* no root reaches @object */
	FSCK_DANGLING,	  /* and nothing at all links to it */
};

struct fsck_object {
	struct vcs_oid id; /* zero, and without a type, where a finding has none */
	enum vcs_object_type type;
};

struct fsck_finding {
	enum fsck_kind kind;
	enum severity severity; /* SEVERITY_IGNORE for what is no fault */
	struct fsck_object object;
	struct fsck_object target;
	const char *check;
	char *message;
};

/* Zero-initialise. The findings and their order do not depend on the threads. */
struct fsck_report {
	struct fsck_finding *findings;
	size_t count;
	size_t capacity;
	size_t errors;
	size_t warnings;
	uint64_t objects; /* stored copies */
};

struct fsck_options {
	unsigned threads;
	const struct progress *progress;
	bool strict;
	bool connectivity_only; /* read no blobs; check no hashes, checksums or syntax */
	bool skip_detection;	/* use plain SHA-1 */
	bool skip_reflogs;	/* take no roots from them */
	bool dangling;
	bool unreachable; /* instead of only the dangling ones */
};

/* Faults of the repository go into @report. A failure means that the check could not finish. */
MUST_CHECK int fsck_run(struct fsck_report *report, struct vcs_repo *repo,
			const struct fsck_options *options, struct vcs_error *err);
/* Makes @damage the one finding of the empty @report, for a fault that rules a check out. */
MUST_CHECK int fsck_report_only(struct fsck_report *report, const struct vcs_error *damage,
				struct vcs_error *err);
void fsck_report_release(struct fsck_report *report);

#endif
