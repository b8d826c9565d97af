#ifndef OBJECTS_CONVERT_UPDATE_RECORD_H
#define OBJECTS_CONVERT_UPDATE_RECORD_H

/*
 * What a repository remembers of the conversions into it from one hash, in "vcs/update-from-ALG":
 * the ref filters, and the last value that was written to each ref.
 */

#include "objects/convert/options.h"
#include "objects/repo/refs/refs.h"

/* Zero-initialise. The ref lists are sorted. */
struct update_record {
	struct string_list includes;
	struct string_list excludes;
	struct ref_list written;
	struct ref_list pending; /* what an update was about to write; it may have been killed */
	struct timespec saved;	 /* zero unless the last update finished */
};

/* Leaves @out empty if there is no record. */
MUST_CHECK int update_record_read(struct update_record *out, const struct vcs_repo *target,
				  const struct vcs_hash *from, struct vcs_error *err);
/*
 * Stores the filters of @options and the sorted lists; @pending may be NULL. Nobody else may be
 * converting into @target. It is synced, unless it is as it was.
 */
MUST_CHECK int update_record_write(const struct vcs_repo *target, const struct vcs_hash *from,
				   const struct convert_options *options,
				   const struct ref_list *written, const struct ref_list *pending,
				   struct vcs_error *err);
void update_record_release(struct update_record *record);

#endif
