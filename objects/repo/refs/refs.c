#include "objects/repo/refs/refs.h"

#include "objects/repo/refs/backend.h"
#include "objects/repo/refs/name.h"
#include "objects/repo/refs/reftable/reftable.h"

int refs_work_tree_dir(struct path *out, const struct vcs_repo *repo, const char *git_dir,
		       struct vcs_error *err)
{
	if (!repo->refs_dir)
		return path_format(out, err, "%s", git_dir);
	if (!strcmp(git_dir, repo->common_dir))
		return path_format(out, err, "%s", repo->refs_dir);
	return path_format(out, err, "%s/worktrees%s", repo->refs_dir, strrchr(git_dir, '/'));
}

int refs_dir_of(struct path *out, const char **name, const struct vcs_repo *repo,
		struct vcs_error *err)
{
	struct span work_tree;
	const char *ref;

	if (refname_split_worktree(&work_tree, &ref, *name)) {
		*name = ref;
		work_tree.size -= work_tree.size != 0; /* its slash */
		return path_format(out, err, "%s%s%.*s",
				   refname_is_pseudoref(ref) ? repo->common_dir :
							       refs_common_dir(repo),
				   work_tree.size ? "/" : "", SPAN_ARG(work_tree));
	}
	if (refname_is_pseudoref(*name))
		return path_format(out, err, "%s", repo->git_dir);
	return refs_work_tree_dir(
		out, repo, refname_is_per_worktree(*name) ? repo->git_dir : repo->common_dir, err);
}

/* As in git: a chain may hold this many refs, the one with the id included. */
#define MAX_SYMREF_CHAIN 5

const struct ref_backend *ref_backend_of(enum ref_format format)
{
	return format == REF_FORMAT_REFTABLE ? &reftable_backend : &files_backend;
}

/* Other files of the git directory, such as "config", are no refs. */
static bool can_name_ref(const char *name)
{
	const char *ref;
	struct span dir;

	return refname_is_storable(name) ||
	       (refname_is_valid(span_of_string(name)) && refname_split_worktree(&dir, &ref, name));
}

int refs_read(struct ref *out, const struct vcs_repo *repo, const char *name, struct vcs_error *err)
{
	int rc;

	*out = (struct ref){ 0 };
	rc = can_name_ref(name) ? ref_backend_of(repo->ref_format)->read(out, repo, name, err) :
				  VCS_ENOTFOUND;
	if (!rc) {
		out->name = strdup(name);
		rc = out->name ? 0 : error_no_memory(err);
	}
	if (rc == VCS_ENOTFOUND)
		error_write(err, rc, "there is no ref %s", name);
	if (rc)
		ref_release(out);
	return rc;
}

/* *@link is the last symbolic ref on the way, if any; @last is what that one names. */
static int follow(struct ref *last, struct ref *link, const struct vcs_repo *repo, const char *name,
		  struct vcs_error *err)
{
	for (unsigned length = 0; length < MAX_SYMREF_CHAIN; length++) {
		struct ref next;
		int rc = refs_read(&next, repo, link->target ? link->target : name, err);

		if (rc || !next.target) {
			*last = next;
			return rc;
		}
		ref_release(link);
		*link = next;
	}
	return error_set(err, VCS_ELIMIT,
			 "%s: symbolic refs form a loop, or a chain of more than %d", name,
			 MAX_SYMREF_CHAIN);
}

int refs_resolve(struct vcs_oid *out, const struct vcs_repo *repo, const char *name,
		 struct vcs_error *err)
{
	struct ref last = { 0 }, link = { 0 };
	int rc = follow(&last, &link, repo, name, err);

	if (rc == VCS_ENOTFOUND && link.target)
		error_write(err, rc, "%s points to %s, which does not exist yet", name,
			    link.target);
	*out = last.id;
	ref_release(&last);
	ref_release(&link);
	return rc;
}

int refs_resolve_name(char **out, const struct vcs_repo *repo, const char *name,
		      struct vcs_error *err)
{
	struct ref last = { 0 }, link = { 0 };
	int rc = follow(&last, &link, repo, name, err);

	*out = NULL;
	if (!rc || (rc == VCS_ENOTFOUND && link.target)) {
		*out = strdup(link.target ? link.target : name);
		rc = *out ? 0 : error_no_memory(err);
	}
	ref_release(&last);
	ref_release(&link);
	return rc;
}

int ref_listing_report(const struct ref_listing *listing, const char *name,
		       const struct vcs_error *damage, struct vcs_error *err)
{
	if (listing->on_damage && damage->code != VCS_ENOMEM)
		return listing->on_damage(listing->context, name, damage, err);
	return error_set(err, damage->code, "%s", damage->message);
}

int refs_list_lenient(struct ref_list *out, const struct vcs_repo *repo,
		      ref_damage_visitor *on_damage, void *context, struct vcs_error *err)
{
	const struct ref_listing listing = { repo, on_damage, context };
	int rc;

	ref_list_release(out);
	rc = ref_backend_of(repo->ref_format)->list(out, &listing, err);
	if (rc)
		ref_list_release(out);
	return rc;
}

int refs_list(struct ref_list *out, const struct vcs_repo *repo, struct vcs_error *err)
{
	return refs_list_lenient(out, repo, NULL, NULL, err);
}

static int check_storable(const struct ref *ref, struct vcs_error *err)
{
	if (!refname_is_storable(ref->name))
		return error_set(err, VCS_EINVALID, "'%s' is not a valid ref name", ref->name);
	if (ref->target ? !refname_is_valid(span_of_string(ref->target)) : oid_is_zero(&ref->id))
		return error_set(err, VCS_EINVALID, "the ref %s would name nothing", ref->name);
	return 0;
}

/* Sorted, with valid names and values. */
static int ref_list_check_storable(const struct ref_list *refs, struct vcs_error *err)
{
	int rc = 0;

	if (!ref_list_is_sorted(refs))
		rc = error_set(err, VCS_EINVALID,
			       "the refs to store are unsorted or repeat a name");
	for (size_t i = 0; !rc && i < refs->count; i++)
		rc = check_storable(&refs->refs[i], err);
	return rc;
}

int refs_write_initial(const struct vcs_repo *repo, const struct ref_list *refs,
		       struct vcs_error *err)
{
	int rc = ref_list_check_storable(refs, err);

	return rc ? rc : ref_backend_of(repo->ref_format)->write_initial(repo, refs, err);
}

int ref_store_read(struct ref_store *out, const char *dir, const struct vcs_repo *repo,
		   struct vcs_error *err)
{
	int rc;

	ref_store_release(out);
	rc = ref_backend_of(repo->ref_format)->read_store(out, dir, repo, err);
	if (rc)
		ref_store_release(out);
	ref_list_sort(&out->refs);
	reflog_list_sort(&out->logs);
	return rc;
}

int ref_store_read_work_tree(struct ref_store *out, const struct vcs_repo *repo,
			     const char *git_dir, struct vcs_error *err)
{
	struct path dir;
	int rc = refs_work_tree_dir(&dir, repo, git_dir, err);

	return rc ? rc : ref_store_read(out, dir.text, repo, err);
}

static int check_logs(const struct reflog_list *list, struct vcs_error *err)
{
	for (size_t i = 0; i < list->count; i++) {
		const char *name = list->logs[i].name;

		if (!refname_is_storable(name) || (i && strcmp(list->logs[i - 1].name, name) >= 0))
			return error_set(err, VCS_EINVALID,
					 "the reflog '%s' is misnamed, repeated or out of order",
					 name);
	}
	return 0;
}

int ref_store_write(const char *dir, bool is_common, const struct ref_store *store,
		    enum ref_format format, const struct vcs_hash *hash, struct vcs_error *err)
{
	int rc = ref_list_check_storable(&store->refs, err);

	if (!rc)
		rc = check_logs(&store->logs, err);
	return rc ? rc : ref_backend_of(format)->write_store(dir, is_common, store, hash, err);
}

void ref_store_release(struct ref_store *store)
{
	ref_list_release(&store->refs);
	reflog_list_release(&store->logs);
}
