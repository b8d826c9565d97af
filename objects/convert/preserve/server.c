/* What a server needs that is not copied but made or checked anew. */

#include "objects/convert/preserve/preserve.h"

#include "lib/dir_tree.h"
#include "lib/owner.h"
#include "objects/convert/preserve/relocate.h"
#include "objects/repo/hashed_files.h"
#include "objects/repo/server_info.h"
#include "objects/revision/revision.h"

/* Only packed refs come peeled. */
static int list_peeled_refs(struct ref_list *out, struct vcs_repo *repo, struct vcs_error *err)
{
	struct revision_parser parser = { .repo = repo };
	int rc = refs_list(out, repo, err);

	for (size_t i = 0; !rc && i < out->count; i++) {
		struct ref *ref = &out->refs[i];
		struct vcs_oid id = ref->id;

		if (ref->target || !oid_is_zero(&ref->peeled))
			continue;
		rc = revision_peel(&id, &parser, VCS_OBJECT_NONE, err);
		if (!rc && !oid_equal(&id, &ref->id))
			ref->peeled = id;
	}
	revision_parser_release(&parser);
	return rc;
}

int preserve_server_info(const char *model_dir, struct vcs_repo *target, struct vcs_error *err)
{
	static const char *const lists[] = { REF_LIST, PACK_LIST };
	const char *dir = target->common_dir;
	struct ref_list refs = { 0 };
	int rc = dir_has(model_dir, REF_LIST) ? list_peeled_refs(&refs, target, err) : 0;

	if (!rc)
		rc = server_info_write(dir, model_dir, &refs, target->hash, err);
	for (size_t i = 0; !rc && i < ARRAY_SIZE(lists); i++) {
		struct path path, model;

		rc = path_join(&path, dir, lists[i], err);
		if (!rc)
			rc = path_join(&model, model_dir, lists[i], err);
		if (!rc && path_exists(model.text))
			rc = owner_imitate(path.text, model.text, err);
	}
	ref_list_release(&refs);
	return rc;
}

static bool depends_on_place(const struct config *config)
{
	for (size_t i = 0; i < config->count; i++)
		if (string_starts_with(config->entries[i].key, "includeif.gitdir"))
			return true;
	return false;
}

static int is_read_by(bool *out, const struct vcs_repo *target, const struct vcs_repo *source,
		      const char *origin, struct vcs_error *err)
{
	const struct relocation move = { source->common_dir, target->common_dir, NULL };
	const struct string_list *origins = &target->config->origins;
	struct buffer moved = { 0 };
	struct stat wanted, info;
	int rc = relocate_path(&moved, &move, "", origin, err);

	*out = false;
	for (size_t i = 0; !rc && !*out && i < origins->count; i++)
		*out = !stat(buffer_string(&moved), &wanted) && !stat(origins->items[i], &info) &&
		       is_same_file(&wanted, &info);
	buffer_release(&moved);
	return rc;
}

int preserve_check_includes(struct convert_report *report, const struct vcs_repo *source,
			    const char *destination, struct vcs_error *err)
{
	const struct config *config = source->config;
	struct vcs_repo *target = NULL;
	const char *last = NULL;
	int rc = depends_on_place(config) ? repo_open(&target, destination, err) : 0;

	for (size_t i = 0; !rc && target && i < config->count; i++) {
		const struct config_entry *entry = &config->entries[i];
		bool is_read;

		if (!entry->line || entry->scope == CONFIG_WORKTREE || entry->origin == last)
			continue;
		last = entry->origin;
		rc = is_read_by(&is_read, target, source, last, err);
		if (!rc && !is_read)
			rc = report_warn(report, err,
					 "the settings in %s apply to the source but not to %s; "
					 "change the includeIf \"gitdir:\" that names the file",
					 last, target->common_dir);
	}
	repo_free(target);
	return rc;
}
