#ifndef OBJECTS_REPO_OTHER_HASH_H
#define OBJECTS_REPO_OTHER_HASH_H

/*
 * Tells what was written under another hash from damage. It may be the only record of a push or a
 * commit that spanned a conversion, so no message may advise removing it.
 */

#include "objects/format/oid_set.h"

/* Follows "holds no HASH id" or the like. */
#define OTHER_HASH_ADVICE \
	", but one of another hash, as when a program writes during a conversion; keep the file, and run `vcs fsck`"

bool starts_with_other_id(struct span text, const struct vcs_hash *own);
bool ends_with_other_checksum(struct span file, const struct vcs_hash *own);

#endif
