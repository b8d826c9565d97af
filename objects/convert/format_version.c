#include "objects/convert/format_version.h"

#include <inttypes.h>

int format_version_take(uint64_t *out, struct span *in, const char *tag, uint64_t known,
			const char *path, struct vcs_error *err)
{
	if (!cursor_skip_prefix(in, tag) || !cursor_take_decimal(out, in))
		*out = 0;
	if (*out <= known)
		return 0;
	return error_set(err, VCS_EUNSUPPORTED,
			 "%s has format version %" PRIu64 "; use a newer vcs", path, *out);
}
