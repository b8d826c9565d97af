#include "objects/repo/backups.h"

#include "objects/repo/format.h"

int backups_find(struct string_list *out, const char *git_dir, const char *below,
		 const char *folder, const struct vcs_hash *hash, struct vcs_error *err)
{
	struct string_list numbered = { 0 };
	struct path top;
	int rc = path_format(&top, err, "%.*s", (int)(below - git_dir), git_dir);

	if (!rc)
		rc = dir_add_numbered(&numbered, top.text, folder, err);
	for (size_t i = 0; !rc && i < numbered.count; i++) {
		struct repo_format format;
		struct path kept;
		int fault;

		rc = path_format(&kept, err, "%s/%s%s", top.text, numbered.items[i], below);
		if (rc || !path_is_directory(kept.text))
			continue;
		fault = repo_format_read(&format, kept.text, kept.text, NULL);
		if (fault == VCS_ENOMEM)
			rc = error_no_memory(err);
		else if (!fault && format.hash == hash)
			rc = string_list_add(out, kept.text, err);
	}
	string_list_release(&numbered);
	return rc;
}
