#ifndef OBJECTS_FORMAT_SIGNATURE_H
#define OBJECTS_FORMAT_SIGNATURE_H

/*
 * Where a tag keeps its signatures: the one made over its own hash ends the body, and those made
 * over other hashes are headers.
 */

#include "lib/buffer.h"
#include "lib/hash/hash.h"

/* The offset of the last line that opens a PGP, SSH or X.509 block; @tag.size if none does. */
size_t tag_signature_offset(struct span tag);

/*
 * Replaces @out with @tag, its signatures placed as under @to rather than @from. False if that
 * changes nothing or could not be undone byte for byte. @tag may lack its first lines.
 * The caller checks both buffers.
 */
bool tag_move_signatures(struct buffer *out, struct buffer *scratch, struct span tag,
			 const struct vcs_hash *from, const struct vcs_hash *to);

/* Whether @commit has a header with a signature that was made over its form under @hash. */
bool commit_is_signed_under(struct span commit, const struct vcs_hash *hash);

#endif
