/* Where history starts, and where a shallow clone's ends. */

#include "objects/repo/roots.h"
#include "objects/fsck/checker.h"
#include "objects/repo/refs/store.h"
#include "objects/repo/shallow.h"

/* With a root unknown, no object can be called unreachable. */
static int add_unreadable(struct checker *checker, const struct vcs_error *failure,
			  struct vcs_error *err)
{
	checker->roots_incomplete = true;
	return fsck_add_damage(checker, failure, err);
}

static int on_unreadable_ref(void *checker, UNUSED const char *name, const struct vcs_error *damage,
			     struct vcs_error *err)
{
	return add_unreadable(checker, damage, err);
}

/* The roots that are added next come from "@prefix@name". */
static int begin_source(struct checker *checker, const char *prefix, const char *name,
			struct vcs_error *err)
{
	return string_list_adopt(&checker->root_sources, string_format("%s%s", prefix, name), err);
}

static int add_root(struct checker *checker, enum root_kind kind, const struct vcs_oid *id,
		    struct vcs_error *err)
{
	const struct string_list *sources = &checker->root_sources;
	int rc =
		ARRAY_RESERVE(checker->roots, checker->root_capacity, checker->root_count + 1, err);

	if (!rc)
		checker->roots[checker->root_count++] =
			(struct root){ *id, kind, sources->items[sources->count - 1] };
	return rc;
}

/* A symbolic ref adds no root of its own, but it should lead somewhere. */
static int check_symbolic(struct checker *checker, const struct ref *ref, struct vcs_error *err)
{
	struct fsck_finding finding = { .kind = FSCK_REF, .severity = SEVERITY_WARNING };
	struct vcs_error failure;
	struct vcs_oid id;
	int rc = refs_resolve(&id, checker->repo, ref->name, &failure);

	if (rc != VCS_ENOTFOUND)
		return rc ? fsck_add_damage(checker, &failure, err) : 0;
	/* That is how every branch starts. */
	if (!strcmp(ref->name, "HEAD"))
		return 0;
	return fsck_add_message(checker, finding, err, "%s: points to %s, which does not exist",
				ref->name, ref->target);
}

/* A reftable also holds ORIG_HEAD and its like, which git does not take for roots. */
static int add_ref(struct checker *checker, const char *prefix, const struct ref *ref,
		   struct vcs_error *err)
{
	bool is_branch = !strcmp(ref->name, "HEAD") || string_starts_with(ref->name, "refs/heads/");
	int rc;

	if (ref->target || !(is_branch || string_starts_with(ref->name, "refs/")))
		return 0;
	rc = begin_source(checker, prefix, ref->name, err);
	return rc ? rc : add_root(checker, is_branch ? ROOT_BRANCH : ROOT_REF, &ref->id, err);
}

/* The shared refs, and those of the work tree that we are in. */
static int add_visible_refs(struct checker *checker, struct vcs_error *err)
{
	struct ref_list refs = { 0 };
	struct vcs_error failure;
	struct ref head = { 0 };
	int rc = refs_list_lenient(&refs, checker->repo, on_unreadable_ref, checker, err);

	if (!rc && refs_read(&head, checker->repo, "HEAD", &failure))
		rc = add_unreadable(checker, &failure, err);
	else if (!rc)
		rc = ref_list_add(&refs, &head, err);
	for (size_t i = 0; !rc && i < refs.count; i++)
		rc = refs.refs[i].target ? check_symbolic(checker, &refs.refs[i], err) :
					   add_ref(checker, "", &refs.refs[i], err);
	ref_release(&head);
	ref_list_release(&refs);
	return rc;
}

static int add_logged(void *checker, const struct vcs_oid *id, struct vcs_error *err)
{
	return add_root(checker, ROOT_REFLOG, id, err);
}

static int add_reflog(struct checker *checker, const char *prefix, const struct reflog *log,
		      struct vcs_error *err)
{
	int rc = begin_source(checker, prefix, log->name, err);

	return rc ? rc : reflog_each_root(log, add_logged, checker, err);
}

static int add_ref_store(struct checker *checker, const char *dir, const char *prefix,
			 struct vcs_error *err)
{
	const struct vcs_repo *repo = checker->repo;
	bool refs = strcmp(dir, repo->git_dir) != 0, logs = !checker->options->skip_reflogs;
	struct ref_store store = { 0 };
	struct vcs_error failure;
	int rc = 0;

	if ((refs || logs) && ref_store_read_work_tree(&store, repo, dir, &failure))
		rc = add_unreadable(checker, &failure, err);
	for (size_t i = 0; !rc && refs && i < store.refs.count; i++)
		rc = add_ref(checker, prefix, &store.refs.refs[i], err);
	for (size_t i = 0; !rc && logs && i < store.logs.count; i++)
		rc = add_reflog(checker, prefix, &store.logs.logs[i], err);
	ref_store_release(&store);
	return rc;
}

static int add_index_root(void *context, const struct index_root *root, struct vcs_error *err)
{
	struct checker *checker = context;

	if (root->type == VCS_OBJECT_COMMIT ||
	    (root->intent_to_add && odb_exists(checker->repo->odb, root->id, NULL)))
		return 0;
	return add_root(checker, root->type == VCS_OBJECT_TREE ? ROOT_INDEX_TREE : ROOT_INDEX_BLOB,
			root->id, err);
}

/* Reading it checks its checksum. */
static int add_index(struct checker *checker, const char *dir, const char *prefix,
		     struct vcs_error *err)
{
	struct index index = { 0 };
	struct vcs_error failure;
	struct path path;
	int rc = path_join(&path, dir, "index", err);

	if (rc || !path_exists(path.text))
		return rc;
	rc = begin_source(checker, prefix, "index", err);
	if (!rc && index_read(&index, path.text, checker->repo->hash, &failure))
		rc = add_unreadable(checker, &failure, err);
	else if (!rc)
		rc = index_each_root(&index, add_index_root, checker, err);
	index_release(&index);
	return rc;
}

static int add_work_tree(struct checker *checker, const char *dir, struct vcs_error *err)
{
	const char *common_dir = checker->repo->common_dir;
	struct path prefix = { "" };
	int rc = 0;

	if (strcmp(dir, common_dir) != 0)
		rc = path_format(&prefix, err, "%s/", dir + strlen(common_dir) + 1);
	if (!rc)
		rc = add_ref_store(checker, dir, prefix.text, err);
	return rc ? rc : add_index(checker, dir, prefix.text, err);
}

int fsck_collect_roots(struct checker *checker, struct vcs_error *err)
{
	struct string_list dirs = { 0 };
	struct vcs_error failure;
	int rc = add_visible_refs(checker, err);

	if (!rc && work_tree_git_dirs(&dirs, checker->repo, &failure))
		rc = add_unreadable(checker, &failure, err);
	for (size_t i = 0; !rc && i < dirs.count; i++)
		rc = add_work_tree(checker, dirs.items[i], err);
	if (!rc && shallow_read(&checker->shallow, checker->repo, &failure))
		rc = fsck_add_damage(checker, &failure, err);
	string_list_release(&dirs);
	return rc;
}
