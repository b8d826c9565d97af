#include "objects/convert/refs/names.h"

#include <ctype.h>

#include "objects/revision/notes/notes_tree.h"

#define NAMESPACE_PREFIX "refs/namespaces/"

struct span ref_span_in_namespace(struct span name)
{
	struct span rest = name, namespace;

	while (cursor_skip_prefix(&rest, NAMESPACE_PREFIX) &&
	       cursor_take_until(&namespace, &rest, '/'))
		name = rest;
	return name;
}

const char *ref_name_in_namespace(const char *name)
{
	return (const char *)ref_span_in_namespace(span_of_string(name)).data;
}

bool ref_name_holds_notes(const char *name)
{
	return string_starts_with(ref_name_in_namespace(name), NOTES_PREFIX);
}

bool replace_ref_target(struct vcs_oid *out, const char *name, const struct vcs_hash *hash)
{
	struct span digits = span_of_string(ref_name_in_namespace(name));

	return cursor_skip_prefix(&digits, REPLACE_PREFIX) && oid_parse(out, digits, hash);
}

char *replace_ref_renamed(const char *name, const struct vcs_oid *old_id,
			  const struct vcs_oid *new_id, const struct vcs_hash *hash)
{
	const struct vcs_oid padded = oid_padded(old_id, hash);
	const char *digits = strrchr(name, '/') + 1;
	struct oid_hex hex = oid_hex(new_id ? new_id : &padded, hash);

	/* git warns at every command of an id that is too short, so pad if that can be undone. */
	if (!new_id && !oid_equal(&padded, old_id))
		return strdup(name);
	if (strpbrk(digits, "ABCDEF") && !strpbrk(digits, "abcdef"))
		for (char *digit = hex.text; *digit; digit++)
			*digit = (char)toupper(*digit);
	return string_format("%.*s%s", (int)(digits - name), name, hex.text);
}
