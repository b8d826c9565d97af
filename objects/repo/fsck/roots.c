/* Where history starts, and where a shallow clone's ends. */

#include "objects/repo/fsck/checker.h"
#include "objects/repo/shallow.h"

/* With a root unknown, no object can be called unreachable. */
static int add_unreadable(struct checker *checker, const struct vcs_error *failure,
			  struct vcs_error *err)
{
	checker->roots_incomplete = true;
	return fsck_add_damage(checker, failure, err);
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

static int add_head(struct checker *checker, struct vcs_error *err)
{
	struct vcs_error failure;
	struct ref head = { 0 };
	int rc;

	if (refs_read(&head, checker->repo, "HEAD", &failure))
		rc = add_unreadable(checker, &failure, err);
	else
		rc = ref_list_add(&checker->roots, &head, err);
	ref_release(&head);
	return rc;
}

int fsck_collect_roots(struct checker *checker, struct vcs_error *err)
{
	struct ref_list *roots = &checker->roots;
	struct vcs_error failure;
	int rc = 0;

	if (refs_list(roots, checker->repo, &failure))
		rc = add_unreadable(checker, &failure, err);
	if (!rc)
		rc = add_head(checker, err);
	for (size_t i = 0; !rc && i < roots->count; i++)
		if (roots->refs[i].target)
			rc = check_symbolic(checker, &roots->refs[i], err);
	if (!rc && shallow_read(&checker->shallow, checker->repo, &failure))
		rc = fsck_add_damage(checker, &failure, err);
	return rc;
}
